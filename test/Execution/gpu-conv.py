# RUN: %python %s %t
"""Integer convolutions on each chip, at sizes that divide no tile, against the evaluator."""

from Inputs.gpu import CHIPS, Function

f = Function()
f.conv([1, 3, 13, 11], [10, 3, 5, 5], strides=[2, 2], pads=[3, 3, 3, 3], zero_points=[[]])
f.conv([2, 16, 5, 6], [67, 16, 3, 3], ("i8", "i8"), pads=[1, 0, 2, 1])
f.conv([2, 12, 4, 5], [40, 6, 1, 1], ("i8", "ui8"))
f.conv([("?", 2), 4, ("?", 9), ("?", 6)], [19, 4, 3, 2], strides=[2, 1], pads=[1, 1, 1, 1])
f.verify(*CHIPS)

# These differ only in how inputs are addressed.
f = Function()
f.conv([1, 5, 12, 13], [7, 5, 2, 3], dilations=[3, 2], strides=[1, 3], pads=[0, 2, 1, 0])
f.conv([2, 12, 9, 8], [18, 12, 1, 1], strides=[2, 3])
f.conv([1, 8, 5, 5], [9, 8, 1, 1], ("ui8", "ui8"), pads=[1, 1, 1, 1], zero_points=[[9]])
f.conv([2, 6, 29], [17, 6, 5], strides=[2], pads=[4, 0])
f.verify("gfx90a", "gfx1201")

f = Function()
f.conv([1, 4, 5, 6, 7], [9, 4, 2, 3, 2], pads=[1, 0, 1, 0, 1, 1])
f.conv([1, 15, 6, 7], [21, 5, 3, 3], ("i8", "i8"), pads=[1, 1, 1, 1], zero_points=[[21]])
f.conv([("?", 0), 8, 3, 3], [9, 8, 1, 1])
f.conv([1, 4, 6, 6], [6, 2, 3, 3], constant=False, zero_points=[[6]], pads=[1, 1, 0, 0])
f.verify("gfx950", "gfx1030")

# Without packed weights, or with channels first, each thread sums alone.
f = Function()
f.conv([("?", 2), 6, 5, 7], [10, 3, 3, 2], pads=[1, 1, 1, 1], zero_points=[[10]])
f.verify("gfx942", flags=["--schedule=loops"])
f.verify("gfx1100", flags=["--channels-last=false"])
