# RUN: %python %s %t
"""Corners that ONNX's node tests lack, with answers from an unoptimized ONNX Runtime."""

import sys
from copy import deepcopy
from itertools import product

import numpy as np
from onnx import numpy_helper
from onnx_models import TARGETS, find_difference, parse, reference, run_case, runtime, write_case
from tool_runner import describe, enter_empty_folder

random = np.random.default_rng(0)
problems = []


def floats(*shape):
    return random.uniform(-1, 1, shape).astype(np.float32)


def stored(dtype, *shape, reach=128):
    """Bytes within `reach` of the middle of their range."""
    middle = 128 if dtype == np.uint8 else 0
    return random.integers(middle - reach, middle + reach, shape).astype(dtype)


def runtime_without_dilations(model, feeds):
    """ONNX Runtime refuses dilations beside SAME_*, so put their gaps in the weights."""
    model = deepcopy(model)
    for node in model.graph.node:
        rows, columns = node.attribute.pop().ints
    (initializer,) = model.graph.initializer
    gap = np.zeros((rows, columns), np.float32)
    gap[0, 0] = 1
    spread = np.kron(numpy_helper.to_array(initializer), gap)[..., : 1 - rows, : 1 - columns]
    initializer.CopyFrom(numpy_helper.from_array(spread, initializer.name))
    return runtime(model, feeds)


def check(name, inputs, nodes, feeds, opset=21, oracle=runtime, **constants):
    """Each node's result is an output, so that one compilation serves many variants."""
    outputs = ", ".join(f"y{i}" for i in range(len(nodes)))
    body = " ".join(f"y{i} = {node}" for i, node in enumerate(nodes))
    model = parse(f"({inputs}) => ({outputs}) {{ {body} }}", opset, **constants)
    names = [declared.name for declared in model.graph.input]
    expected = oracle(model, dict(zip(names, feeds, strict=True)))
    write_case(name, model, map(numpy_helper.from_array, feeds))
    for target in TARGETS:
        result = run_case(name, target)
        if result.returncode != 0:
            problems.append(f"{name}: {describe(result)}")
        elif difference := find_difference(f"{name}/{target}", expected, rtol=1e-5, atol=1e-5):
            problems.append(f"{name}: wrong answer on {target}: {difference}")


def check_ceil_mode():
    pools = ["MaxPool <", "AveragePool <", "AveragePool <count_include_pad = 1, "]
    windows = [(3, 2, [1, 1]), (3, 3, [0, 2]), (2, 3, [1, 0]), (4, 3, [2, 1])]
    nodes = [
        f"{pool} ceil_mode = 1, kernel_shape = [{size}], strides = [{stride}], pads = {pads}> (x)"
        for pool, (size, stride, pads) in product(pools, windows)
    ]
    for width in [5, 6, 7]:
        check(f"ceil-{width}", "float[N, 2, W] x", nodes, [floats(2, 2, width)])


def check_same_padding():
    variants = product(["SAME_UPPER", "SAME_LOWER"], [[1, 1], [2, 3]])
    same = [f'auto_pad = "{mode}", strides = {strides}' for mode, strides in variants]
    inputs, feeds = "float[N, 2, 7, 8] x", [floats(2, 2, 7, 8)]
    nodes = [f"Conv <{attributes}, dilations = [3, 2]> (x, w)" for attributes in same]
    check("same-conv", inputs, nodes, feeds, oracle=runtime_without_dilations, w=floats(3, 2, 2, 3))
    pools = product(["MaxPool", "AveragePool"], same)
    nodes = [f"{pool} <{attributes}, kernel_shape = [2, 3]> (x)" for pool, attributes in pools]
    check("same-pool", inputs, nodes, feeds)


def check_slices():
    lowest = np.iinfo(np.int64).min
    slices = [(-1, lowest, -1), (100, -100, -2), (3, 0, -1), (-2, -5, -3), (0, 3, -1), (-3, 9, 2)]
    constants = {"axes": [0]}
    for i, (start, end, step) in enumerate(slices):
        constants |= {f"start{i}": [start], f"end{i}": [end], f"step{i}": [step]}
    nodes = [f"Slice(x, start{i}, end{i}, axes, step{i})" for i in range(len(slices))]
    for size in [0, 1, 2, 7]:
        check(f"slice-{size}", "float[N, 3] x", nodes, [floats(size, 3)], **constants)


def check_resize():
    inputs, feeds = "float[N, 1, 5, 8] x", [floats(2, 1, 5, 8)]
    scales = {"up": np.float32([1, 1, 2, 1.5]), "down": np.float32([1, 1, 0.6, 0.5])}
    roundings = ["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]
    modes = ['mode = "linear"', *(f'nearest_mode = "{rounding}"' for rounding in roundings)]
    for transform in ["half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners"]:
        nodes = [
            f'Resize <{mode}, coordinate_transformation_mode = "{transform}"> (x, "", {size})'
            for mode, size in product(modes, ["up", '"", sizes'])
        ]
        constants = {"up": scales["up"], "sizes": [2, 1, 1, 4]}
        check(f"resize-{transform}", "float[2, 1, 5, 8] x", nodes, feeds, **constants)
    old = [f'<mode = "{mode}"' for mode in ["nearest", "linear"]]
    nodes = [f"Resize {mode}> (x, {name})" for mode, name in product(old, scales)]
    check("resize-10", inputs, nodes, feeds, opset=10, **scales)
    nodes = [f"Upsample {mode}> (x, up)" for mode in old]
    check("upsample-9", inputs, nodes, feeds, opset=9, **scales)
    nodes = [f"Upsample {mode}, scales = [1.0, 1.0, 3.0, 2.0]> (x)" for mode in old]
    check("upsample-7", inputs, nodes, feeds, opset=7)


def check_matmul():
    inputs = "float[N, 1, 2, 3] a, float[4, 3, 5] b, float[3] v, float[1, 1, 1, 3, 2] c"
    feeds = [floats(2, 1, 2, 3), floats(4, 3, 5), floats(3), floats(1, 1, 1, 3, 2)]
    nodes = [f"MatMul({pair})" for pair in ["a, b", "a, v", "v, b", "v, v", "a, c", "v, c"]]
    check("matmul", inputs, nodes, feeds)


def check_reshape():
    shapes = {"a": [0, -1], "b": [-1, 4], "c": [0, 0, -1, 2], "d": [2, -1, 0], "e": [-1]}
    nodes = [f"Reshape(x, {name})" for name in shapes]
    for batch in [1, 3]:
        check(f"reshape-{batch}", "float[N, 6, 4] x", nodes, [floats(batch, 6, 4)], **shapes)


def check_old_softmax():
    nodes = ["Softmax(x)", "Softmax <axis = 0> (x)", "Softmax <axis = -1> (x)"]
    check("softmax-11", "float[N, 3, 4] x", nodes, [floats(2, 3, 4)], opset=11)


def check_quantization():
    # Each half step is a tie, or with a scale of 0.1 so near to one that only division is right.
    steps = np.concatenate([np.arange(-300, 300, 0.5), [1e10, -1e10, np.inf, -np.inf]])
    points = {"odd": np.uint8(3), "even": np.uint8(128), "negative": np.int8(-5)}
    nodes = ["QuantizeLinear(x, s)", *(f"QuantizeLinear(x, s, {name})" for name in points)]
    for scale in np.float32([1, 0.1, -0.25]):
        feeds = [steps.astype(np.float32) * scale]
        check(f"ties-{scale:.2f}", "float[N] x", nodes, feeds, s=scale, **points)

    constants = {"s": np.float32([0.003, 0.01, 0.5]), "z": np.int8([-128, 3, 127])}
    nodes = []
    for axis in [1, -1, -2]:
        nodes.append(f"QuantizeLinear <axis = {axis}> (x, s, z)")
        nodes.append(f"DequantizeLinear <axis = {axis}> (y{len(nodes) - 1}, s, z)")
    nodes.append("DequantizeLinear <axis = 0> (bias, s)")
    feeds = [floats(2, 3, 3, 3), np.int32([-(2**31), 2**24 + 1, 2**31 - 1])]
    check("per-axis", "float[N, 3, 3, 3] x, int32[3] bias", nodes, feeds, **constants)


def check_blocks():
    constants = {"s": (floats(2, 3, 19) + 2) / 9999, "z": np.int16(stored(np.int8, 2, 3, 19)) * 99}
    constants |= {"t": (floats(2, 7, 4) + 2) / 99, "u": stored(np.uint8, 2, 7, 4)}
    nodes = ["MaxPool <kernel_shape = [1]> (x)"]  # So that channels go last.
    for axis, size, names in [(1, 3, "s, z"), (2, 5, "t, u")]:
        attributes = f"axis = {axis}, block_size = {size}"
        nodes.append(f"QuantizeLinear <{attributes}> (y0, {names})")
        nodes.append(f"DequantizeLinear <{attributes}> (y{len(nodes) - 1}, {names})")
    check("blocks", "float[N, 7, W] x", nodes, [4 * floats(2, 7, 19)], **constants)


def check_pad_modes():
    def nodes(*names):
        modes = ["constant", "edge", "reflect", "wrap"]
        return [f'Pad <mode = "{mode}"> (x, {name})' for mode in modes for name in names]

    crops = {"a": [0, -1, 2, 1, 2, -3], "b": [-1, 1, 0, 0, -2, 3]}
    check("pad-crop", "float[N, 5, W] x", nodes(*crops), [floats(3, 5, 21)], **crops)
    # ONNX Runtime is wrong where pads are longer than the data.
    longer = {"a": [3, 7, 0, 2, 9, 0], "b": [0, 0, 40, 0, 0, 1]}
    feeds = [floats(1, 3, 2)]
    check("pad-long", "float[N, 3, W] x", nodes(*longer), feeds, oracle=reference, **longer)


def check_integer_products():
    for left, right in product([np.uint8, np.int8], repeat=2):
        name = f"{left.__name__}-{right.__name__}"
        inputs = f"{left.__name__}[N, 5, 7] a, {right.__name__}[2, 7, 3] b"
        feeds = [stored(left, 2, 5, 7), stored(right, 2, 7, 3)]
        points = {"za": stored(left), "rows": stored(left, 2, 5, 1), "zb": stored(right)}
        points |= {"columns": stored(right, 3), "each": stored(right, 2, 1, 3)}
        pairs = product(["za", "rows"], ["zb", "columns", "each"])
        nodes = ["MatMulInteger(a, b)", *(f"MatMulInteger(a, b, {x}, {w})" for x, w in pairs)]
        check(f"matmulinteger-{name}", inputs, nodes, feeds, oracle=reference, **points)

    # The reference adds the output's zero point before it rounds, so that is even here.
    constants = {"b": stored(np.int8, 7, 3), "za": stored(np.uint8, 5, 1), "zb": stored(np.int8, 3)}
    constants |= {"sa": floats(5, 1) + 2, "sb": floats(3) + 2}
    nodes = ["QLinearMatMul(a, sa, za, b, sb, zb, sy, zy)"]
    constants |= {"sy": np.float32(900), "zy": np.uint8(128)}
    feeds = [stored(np.uint8, 5, 7)]
    check("per-row", "uint8[5, 7] a", nodes, feeds, oracle=reference, **constants)


def check_microsoft_operators():
    # Weights stay small, since ONNX Runtime's sums saturate on some CPUs.
    constants = {
        "s": np.float32(0.0213),
        "t": np.float32(0.0371),
        "z": np.uint8(121),
        "u": np.uint8(97),
        "w": stored(np.int8, 6, 4, 3, 3, reach=50),
        "m": stored(np.int8, 6, 9, reach=50),
        "ws": (floats(6) + 2) / 999,
        "wz": np.zeros(6, np.int8),
        "bias": np.int32([-9000, 0, 1, 77, 3000, -5]),
    }
    operators = [
        "QLinearAdd(x, s, z, v, t, u, t, z)",
        "QLinearMul(x, s, z, v, t, u, t, z)",
        "QLinearSigmoid(x, t, z, s, u)",
        "QLinearLeakyRelu <alpha = 0.3> (x, s, z, t, u)",
        "QLinearAveragePool <kernel_shape = [2, 3], pads = [1, 0, 0, 1]> (x, s, z, t, u)",
        "QLinearAveragePool <kernel_shape = [2, 2], channels_last = 1> (x, s, z, t, u)",
        "QLinearGlobalAveragePool <channels_last = 1> (x, t, z, s, u)",
        "QLinearConcat <axis = -2> (s, z, x, s, z, x, t, u)",
        "QLinearWhere(c, x, s, z, v, t, u, s, u)",
        "QLinearConv <channels_last = 1> (x, s, z, w, ws, wz, t, u, bias)",
        "QGemm <transB = 1, alpha = 0.7> (a, s, z, m, ws, wz, bias, s, u)",
        "QGemm <transB = 1> (a, s, z, m, ws, wz)",
        "DequantizeLinear(x, s, z)",
    ]
    nodes = [f"com.microsoft.{operator}" for operator in operators]
    nodes.append(f"com.microsoft.QuantizeLinear(y{len(nodes) - 1}, t, u)")
    nodes.append("QLinearConv <pads = [1, 1, 2, 0]> (x, s, z, w, ws, wz, t, u, bias)")
    inputs = "uint8[N, 4, 5, 4] x, uint8[5, 1] v, bool[4] c, uint8[N, 9] a"
    feeds = [stored(np.uint8, 2, 4, 5, 4), stored(np.uint8, 5, 1), floats(4) > 0]
    check("microsoft", inputs, nodes, [*feeds, stored(np.uint8, 2, 9)], **constants)


enter_empty_folder()
check_blocks()
check_pad_modes()
check_integer_products()
check_microsoft_operators()
check_ceil_mode()
check_same_padding()
check_slices()
check_resize()
check_matmul()
check_reshape()
check_old_softmax()
check_quantization()
sys.exit("\n".join(problems) or 0)
