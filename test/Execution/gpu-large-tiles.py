# RUN: %python %s %t
"""Contractions with enough results that a block has several waves, and a wave several tiles."""

from Inputs.gpu import CHIPS, Function

f = Function()
f.matmul([1501, 272], [272, 500], ("i8", "i8"))
f.conv([3, 8, 45, 41], [136, 8, 3, 3], pads=[1, 1, 1, 1], zero_points=[[]])
f.verify(*CHIPS)

f = Function()
f.matmul([1403, 72], [72, 390], ("f16", "f16"))
f.verify("gfx950", "gfx1100")

f = Function()
f.matmul([1403, 40], [40, 390], ("f32", "f32"))
f.verify("gfx90a", "gfx1201")
