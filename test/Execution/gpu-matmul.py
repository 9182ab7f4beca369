# RUN: %python %s %t
"""Integer products on each chip, at sizes that divide no tile, against the evaluator."""

from Inputs.gpu import CHIPS, Function

f = Function()
f.matmul([1, 1], [1, 1], ("i8", "i8"))
f.matmul([50, 131], [131, 17], ("ui8", "i8"), zero_points=[[]])
f.matmul([19, 592], [592, 72], ("i8", "i8"))
f.matmul([("?", 35), 24], [24, 33], ("i8", "ui8"), zero_points=[[33]])
f.matmul([2, 3, 7, 12], [2, 3, 12, 19], ("ui8", "ui8"))
f.matmul([("?", 3), 7, 10], [("?", 3), 10, 9], ("i8", "i8"), constant=False)
f.verify(*CHIPS)

# These differ only in what surrounds the matrix instruction.
f = Function()
for types in [("i8", "i8"), ("ui8", "ui8")]:
    f.matmul([5, 19], [19, 21], types, zero_points=[[21]])
f.matmul([("?", 0), 24], [24, 33], zero_points=[[]])
f.matmul([("?", 3), ("?", 7), 9], [9, 10])
f.matmul([11, 13], [13, 18], constant=False, zero_points=[[]])
f.matmul([("?", 4), ("?", 6)], [("?", 6), ("?", 21)], constant=False)
f.matmul([("?", 2), ("?", 300)], [("?", 300), 3], constant=False)
f.matmul([3, 0], [0, 5], constant=False)
f.matmul([3, 5], [5, 0], constant=False)
f.matmul([0, 5], [5, 7])
f.verify("gfx942", "gfx1100")
