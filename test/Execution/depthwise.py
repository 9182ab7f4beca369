# RUN: %python %s %t.mlir
# RUN: %{run-everywhere} %t.mlir @%t.mlir.flags
"""Depthwise convolutions at sizes that divide no tile, against the evaluator."""

import sys

from contractions import Function

f = Function()
f.conv([1, 2, 5, 5], [2, 1, 3, 3])
f.conv([2, 37, 9, 11], [37, 1, 3, 3], pads=[1, 1, 1, 1], zero_points=[[]])
f.conv([1, 131, 12, 9], [131, 1, 5, 5], strides=[2, 2], pads=[2, 2, 2, 2])
f.conv([1, 17, 9, 9], [17, 1, 3, 2], ("i8", "ui8"), dilations=[2, 3], zero_points=[[17]])
f.conv([1, 33, 4, 5], [33, 1, 1, 1])
f.conv([1, 9, 40], [9, 1, 4], pads=[3, 0])
f.conv([1, 5, 7, 7], [15, 1, 3, 3], zero_points=[[15]])  # Three filters for each channel.
f.conv([("?", 2), 24, ("?", 67), ("?", 5)], [24, 1, 3, 3], pads=[1, 1, 1, 1])
f.conv([1, 70, 9, 20], [70, 1, 2, 7], strides=[1, 3], dilations=[1, 2], pads=[0, 5, 0, 4])
f.conv([1, 20, 6, 17], [20, 1, 3, 1], strides=[2, 4], pads=[1, 1, 1, 1])
f.conv([1, 20, 6, 17], [20, 1, 1, 9], strides=[2, 4], zero_points=[[]])
f.conv([1, 19, 5, 6], [19, 1, 3, 3], ("bf16", "bf16"), pads=[1, 1, 1, 1])
f.conv([1, 35, 8, 7], [35, 1, 3, 3], ("f32", "f32"), pads=[1, 1, 1, 1])
f.write(sys.argv[1])
