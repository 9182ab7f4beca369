# RUN: %python %s %t
"""Operators that take or give indices, and windows on sizes known only at run time."""

import sys
from itertools import product

import numpy as np
from onnx_models import Graph, reference, runtime
from tool_runner import enter_empty_folder

random = np.random.default_rng(0)


def floats(*shape):
    return np.float32(random.uniform(-1, 1, shape))


def check_top_k():
    g = Graph("top-k")
    # Few distinct values, so that the order among equals shows.
    values = random.integers(-3, 4, (3, 5, 21))
    for dtype, axis, k, largest in [
        (np.float32, -1, [21], 1),
        (np.float32, 1, g.input([2]), 0),
        (np.float16, 0, [1], 1),
        (np.int64, 2, [4], 0),
        (np.int32, 1, g.input([0]), 1),
    ]:
        x = g.input(values.astype(dtype), ["N", 5, "W"])
        for result in g("TopK", x, k, axis=axis, largest=largest, results=2):
            g.output(result)
    g.check(runtime)

    for k in [-1, 4]:
        g = Graph(f"top-{k}")
        g.output(g("TopK", g.input(floats(3), ["N"]), g.input([k]), results=2)[0])
        g.check_refusal("(TopK)")


def check_gather_elements():
    g = Graph("gather-elements")
    x = g.input(floats(3, 4, 5), ["N", 4, "W"])
    for axis, shape, dtype in [(0, (7, 4, 5), np.int64), (1, (2, 2, 3), np.int32)]:
        indices = g.input(random.integers(-3, 3, shape).astype(dtype), 3 * [None])
        g.output(g("GatherElements", x, indices, axis=axis))
    g.output(g("GatherElements", x, random.integers(-5, 5, (3, 1, 19)), axis=-1))
    g.output(g("GatherElements", g.input(np.int8([5, 6, 7])), [-1, 0, 1, 1]))
    g.check(runtime)

    g = Graph("more-rows-of-indices")
    indices = g.input([[0], [0], [0]], ["N", 1])
    g.output(g("GatherElements", g.input(floats(2, 3)), indices, axis=1))
    g.check_refusal("(GatherElements)")


def check_range():
    g = Graph("range")
    size = g("Gather", g("Shape", g.input(floats(11), ["N"])), 0)
    for operands in [(0, size, 1), (size, -2, -3), (size, 3, 2), np.int16([-5, 9, 4])]:
        g.output(g("Range", *operands))
    for operands in [np.float32([0, 1, 0.125]), np.float64([2, -1, -0.75]), np.float32([1, 0, 1])]:
        g.output(g("Range", *operands))
    g.output(g("Range", 0, 2**60, 2**58))
    g.check(runtime)

    g = Graph("range-wider-than-int64")
    for operands in [(1 - 2**63, 2**63 - 1, 2**62), (2**63 - 1, -(2**63), -(2**63))]:
        g.output(g("Range", *map(g.input, operands)), np.int64(range(*operands)))
    g.check()

    g = Graph("range-too-long")
    g.output(g("Range", *map(g.input, [0, -(2**63), -1])))
    g.check_refusal("the number of steps")


def check_block_moves():
    g = Graph("block-moves")
    x = g.input(floats(2, 18, 3, 6), ["N", "C", "H", "W"])
    g.output(g("DepthToSpace", x, blocksize=3))
    g.output(g("DepthToSpace", x, blocksize=3, mode="CRD"))
    g.output(g("SpaceToDepth", x, blocksize=3))
    g.check(runtime)

    g = Graph("part-of-a-block")
    g.output(g("SpaceToDepth", g.input(floats(1, 1, 3, 4), [1, 1, "H", 4]), blocksize=2))
    g.check_refusal("the inputs do not suit the remainder after whole blocks")


def check_comparisons_and_bits():
    g = Graph("comparisons")
    for values in [np.float32([-np.inf, -0.0, 0, 1, np.nan]), np.uint8([0, 127, 128, 255])]:
        a, b = g.input(values[:, None]), g.input(values)
        g.output(g("GreaterOrEqual", a, b))
        g.output(g("LessOrEqual", a, b))
    for dtype in [np.int8, np.uint8, np.int64]:
        a = g.input(np.array([-128, -7, -6, 0, 7, 127]).astype(dtype)[:, None])
        b = g.input(np.array([-128, -3, 1, 3]).astype(dtype))
        g.output(g("BitwiseXor", a, b))
        g.output(g("Mod", a, b))
        g.output(g("Mod", a, b, fmod=1))
    g.check(reference)


def check_run_time_slices():
    g = Graph("slices")
    x = g.input(floats(7, 3), ["N", 3])
    for start, end, step in [(-5, 2**63 - 1, 2), (100, -(2**63), -1), (4, 2, 1)]:
        g.output(g("Slice", x, g.input([start]), g.input([end]), [0], [step]))
    g.check(runtime)


def check_unknown_resize():
    g = Graph("resize")
    x = g.input(floats(2, 2, 5, 10), ["N", 2, "H", "W"])
    sizes = g("Shape", g.input(floats(2, 2, 8, 4), ["N", 2, "P", "Q"]))
    for mode, transform in product(["nearest", "linear"], ["half_pixel", "asymmetric"]):
        modes = {"mode": mode, "coordinate_transformation_mode": transform}
        g.output(g("Resize", x, "", np.float32([1, 1, 2, 0.75]), **modes))
        g.output(g("Resize", x, "", "", sizes, **modes))
    corners = {"mode": "linear", "coordinate_transformation_mode": "align_corners"}
    g.output(g("Resize", x, "", "", sizes, **corners))
    # In float64 the width would be just under 7.
    g.output(g("Shape", g("Resize", x, "", np.float32([1, 1, 1, 0.7]))))
    g.check(runtime, tolerance=1e-5)

    g = Graph("resize-too-far")
    g.output(g("Resize", g.input(floats(9), ["N"]), "", np.float32([2**22])))
    g.check_refusal("the inputs do not suit the size of axis 0 after resizing")


def check_unknown_same_padding():
    weights = random.integers(-50, 50, (3, 2, 3, 4))
    for mode, shape in [("SAME_UPPER", (1, 2, 6, 7)), ("SAME_LOWER", (2, 2, 8, 2))]:
        g = Graph(mode)
        x = g.input(floats(*shape), ["N", 2, "H", "W"])
        codes = g.input(np.uint8(random.integers(0, 256, shape)), ["N", 2, "H", "W"])
        window = {"auto_pad": mode, "strides": [2, 3], "kernel_shape": [3, 4]}
        g.output(g("Conv", x, np.float32(weights / 50), **window))
        g.output(g("MaxPool", x, **window))
        g.output(g("MaxPool", codes, **window))
        g.output(g("AveragePool", x, **window))
        g.output(g("AveragePool", x, count_include_pad=1, **window))
        g.output(g("ConvInteger", codes, np.int8(weights), np.uint8(77), **window))
        g.check(runtime, tolerance=1e-5)


enter_empty_folder()
check_top_k()
check_gather_elements()
check_range()
check_block_moves()
check_comparisons_and_bits()
check_run_time_slices()
check_unknown_resize()
check_unknown_same_padding()
sys.exit("\n".join(Graph.problems) or 0)
