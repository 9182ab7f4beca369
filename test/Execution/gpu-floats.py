# RUN: %python %s %t
"""Contractions of each float type on each chip, whether or not it has an instruction for it."""

from Inputs.gpu import CHIPS, Function

f = Function()
for element in ["f32", "f16", "bf16", "f8E4M3FN", "f8E5M2", "f8E4M3FNUZ", "f8E5M2FNUZ"]:
    f.matmul([("?", 19), 176], [176, 21], (element, element))
f.conv([1, 6, 5, 6], [18, 3, 3, 3], ("f16", "f16"), pads=[1, 1, 1, 1])
f.verify(*CHIPS)

f = Function()
f.conv([2, 5, 9, 8], [19, 5, 3, 3], ("f32", "f32"), strides=[2, 1], pads=[1, 1, 1, 1])
f.conv([1, 6, 9], [10, 6, 2], ("bf16", "bf16"), dilations=[2], constant=False)
for element in ["f8E4M3FN", "f8E5M2FNUZ"]:
    f.conv([1, 6, 5, 4], [7, 6, 2, 2], (element, element), pads=[1, 0, 0, 1])
f.matmul([("?", 2), 5, 7], [("?", 2), 7, 18], ("f16", "f16"), constant=False)
f.matmul([5, ("?", 7)], [("?", 7), 3], ("f8E5M2", "f8E5M2"), constant=False)
f.matmul([5, 7], [7, 11], ("f64", "f64"))
f.verify("gfx942", "gfx1201")
