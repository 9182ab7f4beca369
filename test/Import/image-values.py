# RUN: %python %s %t
"""Operators on images, with unknown sizes and the modes that ONNX's node tests leave out."""

import sys
from itertools import product

import numpy as np
from onnx_models import Graph, reference, runtime
from tool_runner import enter_empty_folder, run

random = np.random.default_rng(0)


def floats(*shape, reach=1):
    return random.uniform(-reach, reach, shape).astype(np.float32)


def check_transposed_convolutions():
    g = Graph("transposed")
    x = g.input(floats(2, 4, 5, 3), ["N", 4, "H", "W"])
    w = floats(4, 3, 3, 4)
    for attributes in [
        {"strides": [2, 3], "pads": [1, 0, 2, 3], "output_padding": [1, 2]},
        {"strides": [1, 4], "dilations": [2, 3]},
        {"strides": [5, 2], "output_padding": [4, 0]},
        {"strides": [2, 3], "auto_pad": "SAME_LOWER"},
        {"strides": [2, 3], "auto_pad": "SAME_UPPER"},
        {"strides": [2, 2], "output_shape": [10, 5]},
    ]:
        g.output(g("ConvTranspose", x, w, **attributes))
    g.output(g("ConvTranspose", x, g.input(w), floats(6), group=2, strides=[2, 2]))
    g.check(runtime, 1e-5)


def check_columns():
    g = Graph("columns")
    x = g.input(floats(2, 4, 6, 5), ["N", 4, "H", "W"])
    offsets, mask = g.input(floats(2, 24, 3, 4, reach=3)), g.input(floats(2, 12, 3, 4))
    window = {"strides": [2, 1], "dilations": [1, 2], "pads": [1, 0, 1, 1]}
    weights = floats(6, 2, 3, 2)
    g.output(
        g("DeformConv", x, weights, offsets, floats(6), mask, group=2, offset_group=2, **window)
    )
    g.output(g("Col2Im", g.input(floats(2, 12, 12), ["N", 12, "L"]), [6, 5], [3, 2], **window))
    g.check(runtime, 1e-5)


def check_pools():
    g = Graph("pools")
    # Whole numbers have ties.
    x = g.input(np.round(floats(2, 3, 7, 6, reach=3)), ["N", 3, "H", "W"])
    for window in [
        {"strides": [2, 2], "pads": [1, 0, 1, 1], "ceil_mode": 1},
        {"dilations": [2, 1], "storage_order": 1},
        {"strides": [2, 3], "auto_pad": "SAME_LOWER"},
    ]:
        for result in g("MaxPool", x, results=2, kernel_shape=[3, 2], **window):
            g.output(result)
    halves = {"kernel_shape": [2, 2], "strides": [2, 2]}
    even = g.input(floats(2, 3, 4, 6), ["N", 3, 4, "W"])
    g.output(g("MaxUnpool", *g("MaxPool", even, results=2, **halves), **halves))
    g.output(g("LpPool", x, p=3, kernel_shape=[2, 3], strides=[2, 2], auto_pad="SAME_UPPER"))
    g.output(g("LpPool", x, p=1, ceil_mode=1, **halves))
    g.check(runtime, 1e-5)


def check_normalizations():
    g = Graph("normalizations")
    data = floats(2, 6, 3, 4)
    x = g.input(data, ["N", 6, "H", "W"])
    g.output(g("InstanceNormalization", x, floats(6), floats(6), epsilon=0.1))
    g.output(g("GroupNormalization", x, floats(6), floats(6), num_groups=2))
    g.output(g("LRN", x, size=3, alpha=0.5, beta=0.6, bias=2.0))
    g.output(g("GlobalLpPool", x, p=3))
    g.check(runtime, 1e-5)


def check_grids():
    g = Graph("grids")
    x = g.input(floats(2, 3, 4, 5), ["N", 3, "H", "W"])
    grid = g.input(floats(2, 3, 6, 2, reach=2.5), ["N", "R", "S", 2])
    modes = product(["nearest", "linear", "cubic"], ["zeros", "border", "reflection"])
    for i, (mode, padding) in enumerate(modes):
        g.output(g("GridSample", x, grid, mode=mode, padding_mode=padding, align_corners=i % 2))
    g.output(g("AffineGrid", g.input(floats(2, 2, 3), ["N", 2, 3]), g("Shape", x)))
    g.check(runtime, 1e-5)


def check_regions():
    g = Graph("regions")
    x = g.input(floats(2, 3, 9, 8), ["N", 3, "H", "W"])
    # Inside, over an edge, outside, and of no area.
    boxes = np.float32([[1, 2, 13, 16], [-6, 9, 5, 23], [30, 30, 41, 36], [4, 4, 4, 4]])
    batch = np.int64([1, 0, 1, 0])
    regions, bins = g.input(boxes, ["R", 4]), {"output_height": 2, "output_width": 3}
    for mode, ratio, transform in [
        ("avg", 0, "half_pixel"),
        ("avg", 2, "output_half_pixel"),
        ("max", 0, "output_half_pixel"),
    ]:
        modes = {"mode": mode, "sampling_ratio": ratio, "coordinate_transformation_mode": transform}
        g.output(g("RoiAlign", x, regions, batch, spatial_scale=0.5, **modes, **bins))
    numbered = g.input(np.column_stack([batch, boxes]).astype(np.float32), ["R", 5])
    g.output(g("MaxRoiPool", x, numbered, pooled_shape=[2, 3], spatial_scale=0.5))
    g.check(runtime, 1e-5)


def check_resizes():
    g = Graph("resizes")
    x = g.input(floats(2, 9, 4), ["N", "H", "W"])
    for mode in ["linear", "cubic"]:
        g.output(g("Resize", x, "", np.float32([1, 0.375, 1.5]), mode=mode, antialias=1))
    g.output(
        g("Resize", x, "", g.input(np.float32([1, 1.5, 0.5])), mode="cubic", exclude_outside=1)
    )
    for policy in ["not_larger", "not_smaller"]:
        ratio = {"axes": [1, 2], "keep_aspect_ratio_policy": policy}
        g.output(g("Resize", x, "", "", [5, 7], mode="linear", **ratio))
    crop = {"coordinate_transformation_mode": "tf_crop_and_resize", "extrapolation_value": 9.0}
    g.output(g("Resize", x, np.float32([0, -0.2, 0.3, 1, 0.7, 1.4]), "", [2, 5, 4], **crop))
    levels = g.input(np.uint8([0, 255, 255, 0, 13, 200]))
    g.output(g("Resize", levels, "", "", [13], mode="cubic"))
    g.check(reference, 1e-5)


def check_older_forms():
    g = Graph("per-group", opset=18)
    x = g.input(floats(2, 6, 3), ["N", 6, "L"])
    g.output(g("GroupNormalization", x, floats(2), floats(2), num_groups=2))
    g.check(runtime, 1e-5)

    g = Graph("opset-10", opset=10)
    x = g.input(floats(4, 3, 7, 9), ["N", 3, "H", "W"])
    # ONNX Runtime moves the statistics in place, so the nodes cannot share them.
    training, inference = ([g.input(floats(3) + 2) for _ in range(4)] for _ in range(2))
    g.output(g("BatchNormalization", x, *training, results=5)[0])
    g.output(g("BatchNormalization", x, *inference))
    scales = np.float32([1, 1, 0.6, 1.7])
    g.output(g("Resize", x, scales))
    g.output(g("Resize", x, g.input(scales)))
    g.check(runtime, 1e-5)


def check_quantized_weights():
    g = Graph("quantized-weights")
    x = g.input(np.uint8(floats(2, 4, 5, 3, reach=100) + 100), ["N", 4, "H", 3])
    x = g("DequantizeLinear", x, np.float32(0.01), np.uint8(90))
    codes, scales = np.int8(floats(4, 3, 3, 2, reach=120)), np.float32([0.01, 0.02, 0.03])
    w = g("DequantizeLinear", codes, scales)
    g.output(g("ConvTranspose", x, w, strides=[2, 3], dilations=[2, 1], group=2))
    g.output(g("ConvTranspose", x, w))
    # The filters' padding is not 0 for these, so they stay in floats.
    w = g("DequantizeLinear", codes, scales, np.int8([1, -2, 3]))
    g.output(g("ConvTranspose", x, w, strides=[2, 2]))
    g.check(runtime, 1e-4)
    imported = run("q-translate", "--import-onnx", f"{g.name}/model.onnx").stdout
    lines = run("q-opt", "--q-optimize", input=imported).stdout.splitlines()
    assert sorted(line[-4:] for line in lines if "q.conv" in line) == ["f32>", "i32>", "i32>"]


enter_empty_folder()
check_transposed_convolutions()
check_columns()
check_pools()
check_normalizations()
check_grids()
check_regions()
check_resizes()
check_older_forms()
check_quantized_weights()
sys.exit("\n".join(Graph.problems) or 0)
