# RUN: %python %s %t
"""From ONNX through --q-convert-floats to ONNX, against NumPy with a rounding after each node."""

from itertools import product

import numpy as np
import onnx
from exporting import (
    assert_same,
    export,
    floats,
    get_initializers,
    get_operators,
    run_in_onnxruntime,
    run_in_qdialect,
    stored,
)
from ml_dtypes import bfloat16
from onnx import helper
from onnx_models import parse
from tool_runner import enter_empty_folder

TYPES = {"bf16": bfloat16, "f16": np.float16}


def convert(model, to, casts=False, keep_io=True):
    return export(model, passes=[f"--q-convert-floats=to={to} casts={casts} keep-io={keep_io}"])


def rounding_to(to):
    return lambda values: np.float32(values).astype(TYPES[to]).astype(np.float32)


def get_types(model):
    graph = onnx.shape_inference.infer_shapes(model, strict_mode=True).graph
    declared = [*graph.input, *graph.value_info, *graph.output]
    codes = {value.name: value.type.tensor_type.elem_type for value in declared}
    codes |= {tensor.name: tensor.data_type for tensor in graph.initializer}
    return {name: helper.tensor_dtype_to_np_dtype(code) for name, code in codes.items()}


def get_input_types(model, *operators):
    types = get_types(model)
    nodes = [node for node in model.graph.node if node.op_type in operators]
    assert {node.op_type for node in nodes} == set(operators), get_operators(model)
    return {types[name] for node in nodes for name in node.input}


def check_network(source, to, casts, keep_io):
    """`source` is the original's type."""
    name = {np.float32: "float", np.float16: "float16"}[source]
    graph = f"""({name}[N, 3, 2] x) => (y) {{
      c = Conv(x, w, b)  r = Relu(c)  f = Flatten(r)  g = Gemm(f, m, a)
      p = Mul(g, g)  d = Sub(p, k)  y = ReduceSum <keepdims = 0> (d, axes)
    }}"""
    shapes = {"w": (4, 3, 1), "b": (4,), "m": (8, 5), "a": (5,), "k": (5,)}
    weights = {name: floats(*shape).astype(source) for name, shape in shapes.items()}
    model = convert(parse(graph, axes=[1], **weights), to, casts, keep_io)

    outer = source if keep_io else TYPES[to]
    inner = source if casts else TYPES[to]
    types = get_types(model)
    assert types["x"] == outer and types["y"] == outer, types
    assert get_input_types(model, "Relu", "Mul", "Sub") == {np.dtype(inner)}
    if not casts:
        assert get_input_types(model, "Conv", "Gemm") == {np.dtype(inner)}
        assert get_operators(model).count("Cast") == (2 if keep_io else 0), get_operators(model)
    assert all(types[name] == TYPES[to] for name in weights), types

    rounded = rounding_to(to)
    x = floats(6, 3, 2).astype(outer)
    w, b, m, a, k = map(rounded, weights.values())
    c = rounded(w[..., 0] @ rounded(x) + b[:, None])
    g = rounded(np.maximum(c, 0).reshape(6, 8) @ m + a)
    y = rounded(rounded(rounded(g * g) - k).sum(axis=1)).astype(outer)
    # In a float16 model with casts, float16 would round first.
    if not casts or source == np.float32:
        assert_same(run_in_qdialect("exported.onnx", [x]), [y])
    if casts and keep_io and source == np.float32:
        assert_same(run_in_onnxruntime(model, [x]), [y])


def check_sums_stay_wide(to, casts):
    """A 16-bit sum of ones would stop at 256 or 2048."""
    graph = "(float[1, 4096] x) => (sum, dot) { sum = ReduceSum(x)  dot = MatMul(x, w) }"
    convert(parse(graph, w=np.ones((4096, 1), np.float32)), to, casts)
    actual = run_in_qdialect("exported.onnx", [np.ones((1, 4096), np.float32)])
    assert_same(actual, [np.float32([[4096]])] * 2)


def check_scales_stay(to, casts):
    """So does a layer that can run in integers, unlike the square after it."""
    graph = """(float[N, 6] x) => (y) {
      q = QuantizeLinear(x, s, z)  d = DequantizeLinear(q, s, z)  v = DequantizeLinear(w, ws)
      p = MatMul(d, v)  r = QuantizeLinear(p, s, z)  e = DequantizeLinear(r, s, z)  y = Mul(e, e)
    }"""
    s, ws, w = np.float32(0.0123), np.float32([0.0031, 0.0017, 0.0043]), stored(np.int8, 6, 3)
    model = convert(parse(graph, s=s, z=np.int8(3), w=w, ws=ws), to, casts)
    initializers = get_initializers(model)
    assert_same([initializers[name] for name in ["s", "ws", "w"]], [s, ws, w])
    for node in model.graph.node:
        if node.op_type in ["QuantizeLinear", "DequantizeLinear"]:
            assert node.input[1] in ["s", "ws"], node

    def through_bytes(values):
        return np.clip(np.round(values / s), -131, 124) * s

    rounded, x = rounding_to(to), floats(20, 6)
    y = rounded(rounded(through_bytes(through_bytes(x) @ (w * ws))) ** 2)
    assert_same(run_in_qdialect("exported.onnx", [x]), [y])
    if casts:
        assert_same(run_in_onnxruntime(model, [x]), [y])


def check_computed_scales_stay():
    graph = """(float[N] x, float a) => (y) {
      s = Div(a, three)  q = QuantizeLinear(x, s)  y = DequantizeLinear(q, s)
    }"""
    model = convert(parse(graph, three=np.float32(3.001)), "bf16", keep_io=False)
    types = get_types(model)
    assert (types["x"], types["a"], types["y"]) == (bfloat16, np.float32, bfloat16), types
    assert get_input_types(model, "Div") == {np.dtype(np.float32)}


def check_masks_stay_finite():
    """Infinity would turn a row that is masked throughout into NaN."""
    graph = "(float[2] x) => (y) { masked = Add(x, lowest)  y = Softmax(masked) }"
    for to in TYPES:
        convert(parse(graph, lowest=np.full(2, np.finfo(np.float32).min)), to)
        actual = run_in_qdialect("exported.onnx", [np.float32([1, 1])])
        assert_same(actual, [np.float32([0.5, 0.5])])


def check_other_types_stay():
    graph = """(float[N] x, double[N] d, int64[N] i) => (less, e, j) {
      less = Less(x, one)  e = Add(d, d)  j = Add(i, i)
    }"""
    convert(parse(graph, one=np.float32(1)), "bf16", keep_io=False)
    x, d, i = np.array([0.5, 1], bfloat16), np.float64([0.1, 1e300]), np.int64([257, 2**40 + 1])
    assert_same(
        run_in_qdialect("exported.onnx", [x, d, i]), [np.array([True, False]), 2 * d, 2 * i]
    )


enter_empty_folder()
for source, to in [(np.float32, "bf16"), (np.float32, "f16"), (np.float16, "bf16")]:
    for casts, keep_io in product([False, True], repeat=2):
        print(f"{source=} {to=} {casts=} {keep_io=}")
        check_network(source, to, casts, keep_io)
for to, casts in product(TYPES, [False, True]):
    print(f"{to=} {casts=}")
    check_sums_stay_wide(to, casts)
    check_scales_stay(to, casts)
check_computed_scales_stay()
check_other_types_stay()
check_masks_stay_finite()
