# RUN: %python %s %t.mlir
# RUN: %{run-everywhere} %t.mlir @%t.mlir.flags
"""Convolutions at sizes that divide no tile, against the evaluator."""

import sys

from contractions import Function

f = Function()
f.conv([1, 3, 23, 19], [10, 3, 7, 7], strides=[2, 2], pads=[3, 3, 3, 3], zero_points=[[]])
f.conv([2, 8, 9, 11], [67, 8, 3, 3])
f.conv([1, 20, 7, 7], [33, 20, 3, 3], pads=[1, 0, 2, 1], zero_points=[[33]])
f.conv([1, 5, 12, 13], [7, 5, 2, 3], dilations=[3, 2], strides=[1, 3], pads=[0, 2, 1, 0])
f.conv([3, 12, 5, 7], [18, 12, 1, 1])
f.conv([2, 12, 9, 8], [18, 12, 1, 1], strides=[2, 3])
f.conv([1, 7, 5, 5], [9, 7, 1, 1], pads=[1, 1, 1, 1], zero_points=[[]])
f.conv([1, 6, 9, 9], [5, 6, 1, 3], strides=[2, 1])
f.conv([1, 64, 30, 30], [40, 64, 3, 3], pads=[1, 1, 1, 1])  # Many tasks.
f.conv([2, 6, 29], [17, 6, 5], strides=[2], pads=[4, 0])
f.conv([1, 3, 5, 6, 7], [9, 3, 2, 3, 2], pads=[1, 0, 1, 0, 1, 1])
f.conv([1, 15, 6, 7], [21, 5, 3, 3], pads=[1, 1, 1, 1], zero_points=[[21]])
f.conv([2, 12, 4, 5], [40, 6, 1, 1], ("i8", "ui8"))
f.conv([("?", 3), 5, ("?", 70), ("?", 6)], [19, 5, 3, 3], strides=[2, 1], pads=[1, 1, 1, 1])
f.conv([("?", 2), 8, ("?", 9), ("?", 10)], [9, 8, 2, 2], strides=[2, 2])
f.conv([("?", 0), 8, 3, 3], [9, 8, 1, 1])
f.conv([1, 4, 6, 6], [6, 2, 3, 3], constant=False, zero_points=[[6]], pads=[1, 1, 0, 0])
f.conv([1, 32, 6, 7], [24, 16, 3, 3], pads=[1, 1, 1, 1], zero_points=[[24]])
f.conv([2, 13, 9, 8], [18, 13, 1, 1], strides=[2, 3], pads=[2, 1, 3, 4], zero_points=[[]])
f.conv([1, 16, 2, 1], [5, 16, 3, 3], dilations=[1, 2], pads=[5, 4, 4, 5], zero_points=[[]])
f.conv([1, 17, 5, 5], [9, 17, 2, 2], pads=[1, 0, 0, 1], zero_points=[[]])
f.conv([1, 7, 6, 5], [19, 7, 3, 3], ("bf16", "bf16"), pads=[1, 1, 1, 1])
f.conv([2, 5, 9, 8], [19, 5, 3, 3], ("f32", "f32"), pads=[1, 1, 1, 1])
f.conv([1, 6, 9, 8], [10, 6, 2, 2], ("f32", "f32"), dilations=[2, 2], constant=False)
f.write(sys.argv[1])
