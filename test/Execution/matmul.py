# RUN: %python %s %t.mlir
# RUN: %{run-everywhere} %t.mlir @%t.mlir.flags
"""Matrix products at sizes that divide no tile, against the evaluator."""

import sys

from contractions import Function

f = Function()
for rows, depth, columns in [(1, 1, 1), (7, 5, 3), (13, 64, 65), (50, 131, 17), (301, 36, 130)]:
    f.matmul([rows, depth], [depth, columns])
f.matmul([49, 1030], [1030, 200])  # Few tiles to a panel, so weights are prefetched.
for types in [("i8", "i8"), ("ui8", "ui8"), ("i8", "ui8")]:
    f.matmul([5, 19], [19, 21], types)
    f.matmul([5, 19], [19, 21], types, zero_points=[[21]])
for rows in [0, 1, 2, 7, 203]:
    f.matmul([("?", rows), 24], [24, 33], zero_points=[[]])
f.matmul([("?", 3), ("?", 5), 9], [9, 10])
f.matmul([2, 3, 7, 12], [2, 3, 12, 19], zero_points=[[19]])
f.matmul([11, 13], [13, 18], constant=False, zero_points=[[]])
f.matmul([("?", 3), 7, 10], [("?", 3), 10, 9], constant=False)
f.matmul([("?", 4), ("?", 6)], [("?", 6), ("?", 21)], constant=False)
f.matmul([2, ("?", 21), 24], [2, 24, ("?", 45)], constant=False, zero_points=[[]])
f.matmul([2, ("?", 9), ("?", 13)], [2, ("?", 13), 37], ("f32", "f32"), constant=False)
f.matmul([2, 3, ("?", 0)], [("?", 0), ("?", 3)], constant=False)
f.matmul([3, 0], [0, 5], constant=False)
f.matmul([13, 37], [37, 29], ("f32", "f32"))
f.matmul([("?", 2), 5, 7], [("?", 2), 7, 18], ("f32", "f32"), constant=False)
f.matmul([("?", 2), 9, 45], [("?", 2), 45, 33], constant=False, zero_points=[[33]])
f.matmul([13, 37], [37, 29], ("bf16", "bf16"))
f.matmul([5, 7], [7, 17], ("bf16", "bf16"), constant=False)
f.matmul([5, 7], [7, 11], ("f64", "f64"))
f.write(sys.argv[1])
