# RUN: %python %s %t
"""Operators whose data decide their shapes, against ONNX Runtime and NumPy."""

import sys

import numpy as np
from emulated import check_with_gpu
from onnx_models import Graph, runtime
from tool_runner import enter_empty_folder

random = np.random.default_rng(0)


def check_non_zero_and_compress():
    g = Graph("non-zero")
    values = random.integers(-1, 2, (3, 4, 5))
    x = g.input(np.float32(values), ["N", 4, "W"])
    places = g("NonZero", x)
    g.output(places, np.array(np.nonzero(values)))
    g.output(g("Mul", places, places), np.array(np.nonzero(values)) ** 2)
    for array, shape in [
        (np.float16([0, -0.0, np.nan, 2]), None),
        (np.zeros((2, 3), bool), None),
        (np.zeros((0, 3), np.uint8), ["E", 3]),
        (np.zeros((0, 3), np.uint8), None),
    ]:
        g.output(g("NonZero", g.input(array, shape)), np.array(np.nonzero(array)))
    g.output(g("NonZero", g.input(np.int32(3))), np.zeros((0, 1), np.int64))
    g.output(g("NonZero", np.int32([0, 3])), np.int64([[1]]))
    for mask, axis in [
        ([0, 1, 1], 1),
        ([0, 0, 0], 0),
        ([1, 0, 1, 0, 1, 0], -1),
        ([1, 0] * 9, None),
    ]:
        condition = g.input(np.bool_(mask), [None])
        g.output(g("Compress", x, condition, axis=axis), np.float32(values).compress(mask, axis))
    check_with_gpu(g)


def check_unique():
    g = Graph("unique")
    for array, shape, axis, is_sorted in [
        (np.float32(random.integers(-3, 4, (4, 9))), ["N", 9], None, 0),
        (np.int8(random.integers(-1, 1, (2, 9, 2))), ["A", "B", 2], 1, 1),
        (random.integers(0, 2, (2, 12)), None, -1, 0),
        (random.integers(0, 2, 7) > 0, None, None, 1),
        (np.float16([np.nan, 1, np.nan, -1]), None, None, 1),
        (np.int32([]), ["E"], None, 1),
    ]:
        _, firsts, inverse, counts = np.unique(array, True, True, True, axis)
        order = np.arange(len(firsts)) if is_sorted else np.argsort(firsts)
        firsts, inverse, counts = firsts[order], np.argsort(order)[inverse.ravel()], counts[order]
        names = g("Unique", g.input(array, shape), axis=axis, sorted=is_sorted, results=4)
        for name, expected in zip(
            names, [array.take(firsts, axis), firsts, inverse, counts], strict=True
        ):
            g.output(name, expected)
    check_with_gpu(g, chip="gfx1100")


def check_suppression():
    g = Graph("suppression")
    boxes = g.input(np.float32(random.uniform(0, 1, (2, 40, 4))), ["N", "B", 4])
    scores = g.input(np.float32(random.integers(0, 20, (2, 3, 40)) / 20), ["N", 3, "B"])
    overlap = np.float32([0.3])
    g.output(
        g("NonMaxSuppression", boxes, scores, [2**63 - 1], overlap, g.input(np.float32([0.5])))
    )
    g.output(g("NonMaxSuppression", boxes, scores, g.input([4]), overlap, center_point_box=1))
    g.output(g("NonMaxSuppression", boxes, scores, [9], overlap, np.float32([2])))
    g.output(g("NonMaxSuppression", boxes, scores))
    none = [g.input(np.zeros(shape, np.float32)) for shape in [(1, 0, 4), (1, 2, 0)]]
    g.output(g("NonMaxSuppression", *none, [3]))
    check_with_gpu(g, runtime)

    g = Graph("other-boxes")
    boxes = g.input(np.zeros((1, 2, 4), np.float32), [1, "B", 4])
    g.output(g("NonMaxSuppression", boxes, np.zeros((1, 1, 3), np.float32), [1]))
    g.check_refusal("a size of the boxes")


enter_empty_folder()
check_non_zero_and_compress()
check_unique()
check_suppression()
sys.exit("\n".join(Graph.problems) or 0)
