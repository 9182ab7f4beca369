# RUN: %python %s %t
"""Shapes that are known only at run time: broadcasts, empty tensors and computed sizes."""

import sys
from itertools import product

import numpy as np
from onnx_models import Graph, code_of, runtime
from tool_runner import enter_empty_folder


def count(*shape):
    return np.arange(1, np.prod(shape) + 1, dtype=np.float32).reshape(shape)


def check_broadcasts():
    g = Graph("broadcasts")
    for size in [0, 1]:
        g.output(g("Sub", g.input(count(size), [f"Z{size}"]), g.input(count(0))), count(0))
    for i, (left, right) in enumerate([(1, 3), (3, 1), (3, 3), (0, 1), (1, 0)]):
        x, y = count(left, 2), count(right, 1)
        a, b = g.input(x, [f"A{i}", 2]), g.input(y, [f"B{i}", 1])
        g.output(g("Sub", a, b), x - y)
        g.output(g("Expand", a, g("Shape", b)), x * np.ones_like(y))
    g.output(g("Mul", g.input(count(1), ["C"]), count(4)), count(4))
    x, y = count(1, 2, 3), count(4, 3, 2)
    g.output(g("MatMul", g.input(x, ["D", 2, 3]), g.input(y, ["E", 3, 2])), x @ y)
    g.check()


def check_empty_tensors():
    g = Graph("empty")
    past, new = g.input(count(2, 0, 4), ["N", "P", 4]), g.input(count(2, 3, 4), ["N", "S", 4])
    g.output(g("Concat", past, new, axis=1))
    g.output(g("MatMul", new, g("Transpose", past, perm=[0, 2, 1])))
    g.output(g("Reshape", past, [0, 0, 2, 2]))
    g.output(g("Slice", past, [-1], [9], [1]))
    g.output(g("Gather", past, g.input(np.int64([]), ["I"]), axis=1))
    g.output(g("Softmax", past, axis=1))
    g.output(g("ReduceSum", past, [1]))
    g.check(runtime)


def check_slices():
    g = Graph("slices")
    data = count(7)
    x = g.input(data, ["N"])
    for start, end, step in product([-9, -2, 3], [-(2**63), -1, 2**62], [-2, 3]):
        g.output(g("Slice", x, [start], [end], [0], [step]))
    for bounds in [(5, -9, -1, -2), (1, 99, 0, 4), (4, 2, 0, 1)]:
        g.output(g("Slice", x, *(g.input([bound]) for bound in bounds)))
    g.check(runtime)


def check_size_arithmetic():
    """Each result is `size` ones."""
    g = Graph("arithmetic")
    n, m = 7, 3
    x, y = g("Shape", g.input(count(n), ["N"])), g("Shape", g.input(count(m), ["M"]))
    difference = g("Sub", y, x)
    for size, expected in [
        (g("Div", g("Mul", g("Add", x, y), x), x), n + m),
        (g("Add", g("Div", difference, [3]), [5]), 4),
        (g("Mod", difference, [3]), (m - n) % 3),
        (g("Div", g("Sub", g("Mul", x, [3]), [4]), [2]), (3 * n - 4) // 2),
        (g("Where", g("Less", x, y), x, g("Abs", difference)), n - m),
        (g("Max", g("Min", x, [5]), y), 5),
    ]:
        g.output(g("Expand", np.float32(1), size), np.ones(expected, np.float32))
    g.check()


def check_shapes_from_data():
    g = Graph("data")
    data = count(2, 3, 4)
    x = g.input(data, ["N", 3, 4])
    g.output(g("Reshape", x, g.input([0, -1, 2])), data.reshape(2, 6, 2))
    computed = g("Cast", g("Sqrt", g.input(np.float32([16, 36]))), to=code_of(np.int64))
    g.output(g("Abs", g("Reshape", x, computed)), data.reshape(4, 6))
    g.check()


def check_errors():
    g = Graph("names")
    g.output(g("Add", g.input(count(1), ["N"]), g.input(count(3), ["N"])))
    g.check_refusal("expected dimension 'N' to be 1, as in input 'x0', got 3")
    g = Graph("neither-is-one")
    g.output(g("Add", g.input(count(2), ["N"]), g.input(count(3), ["M"])))
    g.check_refusal("(Add): the inputs do not suit a size that is broadcast")
    for name, shape in [
        ("twice", [-1, -1]),
        ("low", [-2, 3]),
        ("huge", [2**33, 2**33]),
        ("odd", [-1, 4]),
    ]:
        g = Graph(name)
        g.output(g("Reshape", g.input(count(6)), g.input(shape)))
        g.check_refusal("(Reshape): ")


enter_empty_folder()
check_broadcasts()
check_empty_tensors()
check_slices()
check_size_arithmetic()
check_shapes_from_data()
check_errors()
sys.exit("\n".join(Graph.problems) or 0)
