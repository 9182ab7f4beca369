# RUN: %python %s %t
"""Q/DQ, operator form and QONNX keep their answers as standard ONNX.

Layers have scales that are powers of two, and even zero points after them. Floats then hold their
sums exactly, so every correct spelling gives the same integers.
"""

import ml_dtypes
import numpy as np
from exporting import floats, random, stored
from onnx import helper
from onnx_models import parse
from round_trip import build, check, finish
from tool_runner import enter_empty_folder

# Weights stay small, since ONNX Runtime's sums saturate on some CPUs.
LAYER = {
    "s": np.float32(1 / 64),
    "z": np.uint8(121),
    "t": np.float32(1 / 16),
    "u": np.uint8(98),
    "w": stored(np.int8, 3, 2, 3, 3, reach=50),
    "m": stored(np.int8, 6, 3, reach=50),
    "ws": np.float32([1 / 32, 1 / 64, 1 / 128]),
    "wz": np.zeros(3, np.int8),
    "one": np.float32(1 / 64),
    "zero": np.int8(0),
    "b": np.int32([-900, 1, 3000]),
}


def add_pairs(*variants):
    nodes = []
    for attributes, parameters in variants:
        nodes.append(f"QuantizeLinear {attributes} (x, {parameters})")
        nodes.append(f"DequantizeLinear {attributes} (y{len(nodes) - 1}, {parameters})")
    return nodes


def check_conversions():
    steps = np.float32([*np.arange(-300, 300, 0.5), 1e10, -1e10]) * np.float32(0.1)
    nodes = add_pairs(("", "s"), ("", "s, z"))
    check("tensor", build("float[N] x", nodes, s=np.float32(0.1), z=np.int8(-5)), [steps], since=10)
    constants = {"s": np.float32([0.003, 0.01, 0.5]), "z": np.int8([-128, 3, 127])}
    model = build("float[N, 3, 3] x", add_pairs(("", "s, z"), ("<axis = -1>", "s")), **constants)
    check("axis", model, [floats(2, 3, 3)], since=13)
    constants = {"s": (floats(4, 3) + 2) / 9999, "z": np.int16(stored(np.int8, 4, 3))}
    model = build("float[4, 7] x", add_pairs(("<block_size = 3>", "s, z")), **constants)
    check("blocks", model, [floats(4, 7)], since=21)
    model = build("int8[N] x", ["DequantizeLinear(x, s, z)"], s=np.float16(0.1), z=np.int8(3))
    check("half", model, [np.arange(-128, 128).astype(np.int8)], since=10)
    model = build("float[N, 5] x", ["y, ys, yz = DynamicQuantizeLinear(x)"])
    check("dynamic", model, [floats(3, 5)], [floats(1, 5) + 2], since=11)


def check_narrow_types():
    types = {"int4": 21, "uint4": 21, "int2": 25, "float8_e4m3fn": 19, "float8_e5m2": 19}
    graph = """(float[N, 3] x) => (y, weights) {
      q = QuantizeLinear(x, s, z)  y = DequantizeLinear(q, s, z)  weights = DequantizeLinear(w, s)
    }"""
    for name, since in types.items():
        dtype = getattr(ml_dtypes, name)
        w = np.int8([1, 0, -2, -1, 1]).astype(dtype)
        model = parse(graph, 25, s=np.float32(0.125), z=np.zeros((), dtype), w=w)
        check(name, model, [2 * floats(5, 3)], since=since)


def check_moved_nibbles():
    """Few operators take 4 bits, though --q-optimize moves them in that form."""
    graph = """(int64[N] i, float[N, 2] x) => (rows, both) {
      table = DequantizeLinear(w, s)  rows = Gather(table, i)
      q = QuantizeLinear(x, s, z)  d = DequantizeLinear(q, s, z)  both = Concat <axis = 1> (d, d)
    }"""
    w = stored(np.int8, 5, 3, reach=8).astype(ml_dtypes.int4)
    model = parse(graph, w=w, s=np.float32(0.125), z=np.array(1, ml_dtypes.int4))
    check("nibbles", model, [np.int64([4, -2, 0]), floats(3, 2)], since=21)


def check_qdq_network():
    graph = """(float[N, 2, H, W] x) => (y) {
      xq = QuantizeLinear(x, s, z)  xd = DequantizeLinear(xq, s, z)
      wd = DequantizeLinear <axis = 0> (w, ws, wz)  bd = DequantizeLinear <axis = 0> (b, bs)
      c = Conv <pads = [1, 1, 1, 1]> (xd, wd, bd)  r = Relu(c)
      rq = QuantizeLinear(r, t, u)  rd = DequantizeLinear(rq, t, u)
      p = MaxPool <kernel_shape = [2, 2]> (rd)
      pq = QuantizeLinear(p, t, u)  y = DequantizeLinear(pq, t, u)
    }"""
    model = parse(graph, bs=LAYER["s"] * LAYER["ws"], **LAYER)
    check("qdq", model, [floats(2, 2, 5, 4)], [floats(1, 2, 3, 8)], since=13)


def check_operator_form():
    inputs = "uint8[N, 2, H, 4] x, uint8[N, 6] a"
    feeds = [stored(np.uint8, 2, 2, 5, 4), stored(np.uint8, 2, 6)]
    for name, weights, since in [("tensor", "one, zero", 10), ("channel", "ws, wz", 13)]:
        nodes = [
            f"QLinearConv <pads = [1, 1, 2, 0]> (x, s, z, w, {weights}, t, u, b)",
            f"QLinearMatMul(a, s, z, m, {weights}, t, u)",
            f"com.microsoft.QGemm(a, s, z, m, {weights}, b, t, u)",
            f"com.microsoft.QGemm(a, s, z, m, {weights}, b)",
        ]
        model = build(inputs, nodes, **LAYER)
        check(f"qlinear-{name}", model, feeds, since=since)
        check(f"integer-{name}", model, feeds, since=since, flags=["--integer-ops"])
    nodes = ["ConvInteger <pads = [1, 0, 0, 1]> (x, w, z)", "MatMulInteger(a, m, z, zero)"]
    nodes.append("MaxPool <kernel_shape = [2, 2]> (x)")
    nodes.append("com.microsoft.QLinearAdd(x, s, z, x, t, u, t, u)")
    check("integers", build(inputs, nodes, **LAYER), feeds, since=10)


def check_qonnx():
    def quant(x, scale, lowest, highest):
        return np.round(np.clip(x / scale, lowest, highest)) * scale

    def expect(x):
        y = quant(x, s, 0, 15) @ quant(w, s, -3, 3)
        return [y, np.where(y >= 0, s, -s), np.floor(np.clip(x / s, -8, 7)) * s]

    graph = """(float[N, 6] x) => (y, signs, floors) {
      a = qonnx.custom_op.general.Quant <signed = 0, narrow = 0> (x, s, z, b4)
      b = qonnx.custom_op.general.Quant <signed = 1, narrow = 1> (w, s, z, b3)
      y = MatMul(a, b)
      signs = qonnx.custom_op.general.BipolarQuant(y, s)
      floors = qonnx.custom_op.general.Quant <signed = 1, narrow = 0, rounding_mode = "FLOOR"> (
        x, s, z, b4)
    }"""
    s, w = np.float32(0.25), floats(6, 4)
    model = parse(graph, s=s, w=w, z=np.float32(0), b3=np.float32(3), b4=np.float32(4))
    model.opset_import.append(helper.make_opsetid("qonnx.custom_op.general", 1))
    x = np.float32(random.integers(-40, 40, (9, 6)) / 8)
    check("qonnx", model, [x], since=13, expect=expect)


enter_empty_folder()
check_conversions()
check_narrow_types()
check_moved_nibbles()
check_qdq_network()
check_operator_form()
check_qonnx()
finish()
