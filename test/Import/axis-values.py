# RUN: %python %s %t
"""Reductions, scans, scatters and positions, on axes and sizes known only at run time."""

import sys
from itertools import product

import numpy as np
from onnx_models import Graph, reference, runtime
from tool_runner import enter_empty_folder

random = np.random.default_rng(0)


def floats(*shape):
    return np.float32(random.uniform(-1, 1, shape))


def unknown(g, array):
    return g.input(array, [f"N{size}" for size in array.shape])


def check_reductions():
    g = Graph("reductions", chips=["gfx942"])
    x = unknown(g, floats(2, 3, 4) + 2)
    for name in ["L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Prod", "SumSquare"]:
        g.output(g(f"Reduce{name}", x, g.input([2, -3]), keepdims=0))
    g.output(g("ReduceMin", x, g.input([1])))
    g.output(g("ReduceSumSquare", x, np.int64([]), noop_with_empty_axes=1))
    g.output(g("ReduceLogSumExp", g.input(np.float32([[1e4, 1e4], [-1e4, -1e4]])), [1]))
    whole = unknown(g, np.int32(random.integers(-9, 9, (3, 5))))
    for name in ["L1", "L2", "Mean", "Prod"]:
        g.output(g(f"Reduce{name}", whole, [1]))
    for name, last in product(["ArgMax", "ArgMin"], [0, 1]):
        g.output(g(name, g("Div", whole, np.int32(4)), axis=1, select_last_index=last))
    for name in ["Hardmax", "LogSoftmax", "LpNormalization"]:
        g.output(g(name, x, axis=1))
    g.check(runtime, tolerance=1e-5)

    for axes in [[3, 0], [1, -2]]:
        g = Graph(f"axes-{axes[0]}")
        g.output(g("ReduceSum", g.input(floats(2, 3, 4)), g.input(axes)))
        g.check_refusal("(ReduceSum): the inputs do not suit")


def check_scans():
    g = Graph("scans", chips=["gfx942"])
    x = unknown(g, random.integers(-9, 9, (2, 3, 4)))
    for axis, exclusive, reverse in product([-1, g.input(1)], [0, 1], [0, 1]):
        g.output(g("CumSum", x, axis, exclusive=exclusive, reverse=reverse))
    g.output(g("CumSum", unknown(g, floats(3, 0)), 1, exclusive=1, reverse=1))
    g.check(runtime)


def check_scatters():
    g = Graph("scatters", chips=["gfx942"])
    x = unknown(g, floats(4, 5, 3))
    tuples = g.input(random.integers(-4, 4, (6, 2, 2)), ["N6", 2, 2])
    indices = unknown(g, np.int32(random.integers(-5, 5, (3, 7, 2))))
    rows, elements = unknown(g, floats(6, 2, 3)), unknown(g, floats(3, 7, 2))
    for reduction in ["none", "add", "mul", "max", "min"]:
        g.output(g("ScatterND", x, tuples, rows, reduction=reduction))
        g.output(g("ScatterElements", x, indices, elements, axis=1, reduction=reduction))
    g.output(g("GatherND", x, tuples))
    g.output(g("GatherND", x, random.integers(-5, 5, (4, 2, 1)), batch_dims=1))
    g.output(g("ReverseSequence", x, g.input([0, 5, 2, 1]), batch_axis=0, time_axis=1))
    g.check(runtime, tolerance=1e-6)


def check_positions():
    g = Graph("positions", chips=["gfx942"])
    x = unknown(g, floats(3, 4))
    g.output(g("Size", x))
    g.output(g("Tile", x, g.input([2, 0])))
    g.output(g("Tile", x, [1, 3]))
    g.output(g("Trilu", x, g.input(-1), upper=0))
    g.output(g("EyeLike", x, k=2, dtype=7))
    g.output(g("OneHot", unknown(g, np.int64([[0, -1], [3, 2]])), g.input(3), floats(2), axis=1))
    size = g("Cast", g("Size", x), to=1)
    g.output(g("Range", np.float32(1), size, np.float32(5)))
    # This quotient is just above 3, but rounds to 3 in float32.
    g.output(g("Range", np.float32(0), g.input(np.float32(0.6)), np.float32(0.2)))
    g.check(runtime)


def check_powers():
    g = Graph("powers", chips=["gfx942"])
    bases = np.int64([-3, -1, 0, 1, 2, 7])[:, None]
    exponents = np.int32([0, 1, 2, 21])
    g.output(g("Pow", g.input(bases), g.input(exponents)))
    g.output(g("Pow", g.input(bases), g.input(np.float32([0, 1, 2, 15]))))
    g.output(g("Pow", g.input(np.float32(bases)), g.input(np.uint8([0, 1, 2, 3]))))
    g.check(reference)


enter_empty_folder()
check_reductions()
check_scans()
check_scatters()
check_positions()
check_powers()
sys.exit("\n".join(Graph.problems) or 0)
