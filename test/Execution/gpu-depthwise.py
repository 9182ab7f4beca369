# RUN: %python %s %t
"""Depthwise convolutions on GPUs, with strips that hang over the end, against the evaluator."""

from Inputs.gpu import Function

f = Function()
f.conv([2, 37, 5, 11], [37, 1, 3, 3], pads=[1, 1, 1, 1], zero_points=[[]])
f.conv([1, 8, 12, 9], [8, 1, 5, 5], ("i8", "i8"), strides=[2, 2], pads=[2, 2, 2, 2])
f.conv([1, 6, 9, 9], [6, 1, 3, 2], ("i8", "ui8"), dilations=[2, 3], zero_points=[[6]])
f.conv([1, 9, 40], [9, 1, 17], pads=[3, 0])  # Too many taps to unroll.
f.conv([1, 4, 8, 7], [4, 1, 3, 3], ("f16", "f16"), pads=[1, 1, 1, 1])
f.conv([1, 4, 7], [4, 1, 3], ("f8E4M3FNUZ", "f8E4M3FNUZ"))
f.verify("gfx942")

f = Function()
f.conv([1, 4, 3, 4, 5], [4, 1, 2, 2, 3], ("ui8", "ui8"), strides=[1, 2, 1])
f.conv([1, 5, 7, 7], [15, 1, 3, 3], zero_points=[[15]])  # Three filters for each channel.
f.conv([("?", 2), 12, ("?", 7), ("?", 5)], [12, 1, 3, 3], pads=[1, 1, 1, 1])
f.conv([("?", 0), 4, 5], [4, 1, 1])
f.conv([1, 35, 8, 7], [35, 1, 3, 3], ("f32", "f32"), pads=[1, 1, 1, 1], constant=False)
f.conv([1, 6, 9], [6, 1, 4], ("bf16", "bf16"), strides=[3])
f.verify("gfx1100")

# Two products less the weights' correction, which LLVM must not take for a dot product.
f = Function()
for stride in [1, 2]:
    for length in [4, 5, ("?", 10)]:
        f.conv([("?", 1), 16, length], [16, 1, 2], ("i8", "i8"), [[]], strides=[stride])
f.verify("gfx942", "gfx1030", "gfx1100")
