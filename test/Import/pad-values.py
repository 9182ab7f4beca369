# RUN: %python %s %t
"""Pad with amounts and axes that arrive at run time, or that an exporter computes."""

import sys

import ml_dtypes
import numpy as np
from onnx import numpy_helper
from onnx_models import Graph, code_of
from tool_runner import enter_empty_folder

MODES = ["constant", "edge", "reflect", "wrap"]
DATA = np.arange(1, 3 * 4 * 19 + 1, dtype=np.float32).reshape(3, 4, 19)


def pad(x, pads, mode, axes=(0, 1, 2)):
    """Crops first, and then pads what is left."""
    amounts = np.zeros((x.ndim, 2), int)
    amounts[list(axes)] = np.reshape(pads, (2, -1)).T
    cuts = np.maximum(-amounts, 0)
    kept = x[tuple(slice(a, n - b) for n, (a, b) in zip(x.shape, cuts, strict=True))]
    return np.pad(kept, np.maximum(amounts, 0), mode)


def check_run_time_amounts():
    g = Graph("amounts")
    x = g.input(DATA, ["N", 4, "W"])
    # The second leaves one row, and pads with more than there is.
    for pads in [[0, 1, -2, 1, -1, 5], [7, -3, 0, 0, 2, 45]]:
        amounts = g.input(pads)
        for mode in MODES:
            g.output(g("Pad", x, amounts, mode=mode), pad(DATA, pads, mode))
    g.check()


def check_run_time_axes():
    g = Graph("axes")
    x, pads = g.input(DATA), [2, -1, 3, 1]
    for axes in [np.int64([-1, 0]), np.int32([1, -3])]:
        given = g.input(axes)
        g.output(g("Pad", x, pads, "", given, mode="reflect"), pad(DATA, pads, "reflect", axes))
        padded = pad(DATA, pads, "constant", axes)
        y = g("Pad", x, g.input(pads), g.input(np.float32([-5])), given)
        g.output(g("Abs", y), np.where(padded == 0, np.float32(5), padded))
    g.output(g("Pad", x, np.int64([]), "", np.int64([])), DATA)
    g.output(g("Pad", x, g.input([[0, 0, 1, 0, 0, 2]])), pad(DATA, [0, 0, 1, 0, 0, 2], "constant"))
    emptied = [0, -4, 0, 0, 2, 0]
    g.output(g("Pad", x, g.input(emptied)), pad(DATA, emptied, "constant"))
    g.check()


def check_run_time_errors():
    for name, pads, axes, mode, words in [
        ("crop", [-2, -3], [1], "constant", "what the pads crop from axis 1"),
        ("huge", [2**62, 2**62], [1], "constant", "a pad"),
        ("least", [-(2**63), 0], [1], "constant", "a pad"),
        ("high-axis", [1, 1], [3], "constant", "an axis"),
        ("low-axis", [1, 1], [-4], "constant", "an axis"),
        ("repeat", [1, 1, 1, 1], [2, -1], "constant", "the number of repeated axes"),
        *((f"empty-{mode}", [-4, 1], [1], mode, "") for mode in MODES[1:]),
    ]:
        g = Graph(name)
        g.output(g("Pad", g.input(DATA), g.input(pads), "", g.input(axes), mode=mode))
        g.check_refusal("(Pad): " + (words and f"the inputs do not suit {words}"))


def check_types():
    g = Graph("types", 25)
    dtypes = [bool, np.float16, ml_dtypes.bfloat16, ml_dtypes.int4, ml_dtypes.uint2]
    for dtype in [*dtypes, ml_dtypes.float8_e4m3fnuz, ml_dtypes.float4_e2m1fn]:
        x = g.input(np.array([1, 2, 3]).astype(dtype))
        g.output(g("Pad", x, [2, -1]), np.array([0, 0, 1, 2]).astype(dtype))
        g.output(g("Pad", x, [0, 2], mode="reflect"), np.array([1, 2, 3, 2, 1]).astype(dtype))
    g.check()


def check_legacy_pytorch():
    """`F.pad(x, (1, 2, 3, -1))`, whose amounts the old exporter rearranges with nodes."""
    g = Graph("pytorch", 17)
    zeros = g("ConstantOfShape", [2], value=numpy_helper.from_array(np.int64([0])))
    pairs = g("Reshape", g("Concat", [1, 2, 3, -1], zeros, axis=0), [-1, 2])
    pairs = g("Slice", pairs, [-1], [1 - 2**63], [0], [-1])
    pads = g("Cast", g("Reshape", g("Transpose", pairs), [-1]), to=code_of(np.int64))
    x = g.input(DATA, ["N", 4, 19])
    for mode in MODES[:3]:
        g.output(g("Pad", x, pads, "", mode=mode), pad(DATA, [0, 3, 1, 0, -1, 2], mode))
    g.check()


enter_empty_folder()
check_run_time_amounts()
check_run_time_axes()
check_run_time_errors()
check_types()
check_legacy_pytorch()
sys.exit("\n".join(Graph.problems) or 0)
