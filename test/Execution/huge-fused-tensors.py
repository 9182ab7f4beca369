# RUN: %python %s %t
"""A tensor that is never stored may still be too large to index, which fails the run."""

import numpy as np
import onnx
from onnx_models import parse
from tool_runner import enter_empty_folder, gpu_flags, refuse, run


def prepare(graph, *inputs):
    onnx.save(parse(graph), "model.onnx")
    for i, array in enumerate(inputs):
        np.save(f"{i}.npy", array)
    return ["q-run", "model.onnx", *(f"--input={i}.npy" for i in range(len(inputs)))]


def outer_sum(rank, size):
    """The sum of all sums of one element from each of `rank` vectors of ones."""
    axes = [[f"n{i}" if axis == i else "1" for axis in range(rank)] for i in range(rank)]
    inputs = ", ".join(f"float[{','.join(axes[i])}] x{i}" for i in range(rank))
    names = ", ".join(f"x{i}" for i in range(rank))
    body = f"all = Sum({names}) flat = Flatten<axis = 0>(all) y = ReduceSum<keepdims = 0>(flat)"
    vectors = [np.ones([1 if n == "1" else size for n in each], np.float32) for each in axes]
    return prepare(f"({inputs}) => (float y) {{ {body} }}", *vectors)


enter_empty_folder()
EXPAND = "(float[4,1] x, int64[2] s) => (float y) { r = Expand(x, s) y = ReduceSum(r) }"
for flags in gpu_flags(["gfx942", "gfx1100"]):
    for columns in [2**31 + 100_000, 2**32]:
        command = prepare(EXPAND, np.ones((4, 1), np.float32), np.int64([4, columns]))
        assert "too many elements" in refuse(*command, *flags)
    assert "too many elements" in refuse(*outer_sum(2, 2**16), *flags)
    assert "= [50]" in run(*outer_sum(2, 5), *flags).stdout

# 2^64 elements would count as none.
assert "too many elements" in refuse(*outer_sum(4, 2**16))
assert "= [64]" in run(*outer_sum(4, 2)).stdout
