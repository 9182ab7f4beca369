# RUN: %python %s %t
"""Float models keep their answers in every opset that can say them."""

from itertools import product

import numpy as np
from exporting import floats
from round_trip import build, check, finish
from tool_runner import enter_empty_folder


def check_pointwise():
    unary = ["Abs", "Neg", "Ceil", "Floor", "Exp", "Sigmoid", "Tanh", "Relu"]
    nodes = [f"{name}(x)" for name in unary] + ["Log(y4)", "Sqrt(y0)", "Pow(y4, v)"]
    nodes += [f"{name}(x, v)" for name in ["Add", "Sub", "Mul", "Div"]]
    inputs, feeds = "float[N, 3, 4] x, float[3, 1] v", [4 * floats(2, 3, 4), floats(3, 1)]
    check("arithmetic", build(inputs, nodes), feeds, since=7)
    nodes = ["Erf(x)", "Max(x, v)", "Min(v, x)", "Less(x, v)", "Where(y3, v, x)", "LeakyRelu(x)"]
    check("choices", build(inputs, nodes), feeds, since=9)
    nodes = ["Round(x)", "Equal(y0, x)", "LessOrEqual(y0, x)", "GreaterOrEqual(y0, x)"]
    feeds = [np.float32([-2.5, -1, 0.5, 1.5, 2, 2.25])]
    check("comparisons", build("float[N] x", nodes), feeds, since=11)


def check_clamps():
    limits = {"a": np.float32(-1), "b": np.float32(6)}
    feeds = [np.float32([-np.inf, -3, 0, 2, 7, np.inf])]
    nodes = ["Max(x, a)", "Min(x, b)", "Clip(x, a, b)", "Clip(x, b, a)"]
    check("clamps", build("float[N] x", nodes, **limits), feeds, since=8)
    model = build("float[2, 3] x", ["Clip(x, a, b)", "HardSigmoid(x)"], **limits)
    check("clip", model, [9 * floats(2, 3)], since=7)
    model = build("int8[N] x", nodes, a=np.int8(-1), b=np.int8(6))
    check("byte-clamps", model, [np.int8([-128, -1, 3, 127])], since=8)


def check_layers():
    weights = {"w": floats(6, 2, 3, 2), "b": floats(6), "m": floats(5, 6), "c": floats(5)}
    nodes = [
        "Conv <group = 2, pads = [1, 0, 2, 1], strides = [2, 1], dilations = [1, 2]> (x, w, b)",
        "GlobalAveragePool(y0)",
        "Flatten(y1)",
        "Gemm <transB = 1> (y2, m, c)",
        "Gemm <transB = 1, alpha = 0.5, beta = 2.0> (y2, m, c)",
        "BatchNormalization(y0, b, b, b, variance)",
    ]
    model = build("float[N, 4, H, W] x", nodes, variance=floats(6) + 2, **weights)
    samples = [floats(2, 4, 7, 6)], [floats(1, 4, 3, 9)]
    check("layers", model, *samples, since=9, also=["--q-channels-last"])
    nodes = [f"MatMul({pair})" for pair in ["a, b", "a, v", "v, b", "v, v"]]
    model = build("float[N, 1, 2, 3] a, float[4, 3, 5] b, float[3] v", nodes)
    check("matmul", model, [floats(2, 1, 2, 3), floats(4, 3, 5), floats(3)], since=8)
    nodes = ['Conv <auto_pad = "SAME_LOWER", strides = [2]> (x, w)']
    model = build("float[N, 2, W] x", nodes, w=floats(3, 2, 4))
    check("same", model, [floats(1, 2, 7)], [floats(2, 2, 8)], since=11)


def check_pools():
    pools = ["MaxPool <", "AveragePool <", "AveragePool <count_include_pad = 1, "]
    nodes = [f"{pool} kernel_shape = [3], strides = [2], pads = [1, 2]> (x)" for pool in pools]
    check("pools", build("float[N, 2, 7] x", nodes), [floats(2, 2, 7)], since=8)
    windows = [(3, 2, [1, 1]), (3, 3, [0, 2]), (2, 3, [1, 0])]
    nodes = [
        f"{pool} ceil_mode = 1, kernel_shape = [{size}], strides = [{stride}], pads = {pads}> (x)"
        for pool, (size, stride, pads) in product(pools, windows)
    ]
    check("ceil-mode", build("float[N, 2, 6] x", nodes), [floats(2, 2, 6)], since=10)
    model = build("float[N, 2, W] x", nodes)
    check("ceil-mode-dynamic", model, *([floats(1, 2, width)] for width in [5, 6, 7]), since=12)
    nodes = ["MaxPool <ceil_mode = 1, kernel_shape = [2], strides = [3], dilations = [3]> (x)"]
    check("dilated", build("float[N, 2, 8] x", nodes), [floats(1, 2, 8)], since=10)
    nodes = [nodes[0].replace("Max", "Average")]
    check("dilated-mean", build("float[N, 2, 8] x", nodes), [floats(1, 2, 8)], since=19)


def check_reductions():
    kinds = product(["Sum", "Mean", "Max", "Min"], [0, 1])
    nodes = [f"Reduce{kind} <keepdims = {keeps}> (x, axes)" for kind, keeps in kinds]
    nodes += [f"Softmax <axis = {axis}> (x)" for axis in range(3)]
    inputs, feeds = "float[N, 3, 4] x", [5 * floats(2, 3, 4)]
    check("reductions", build(inputs, nodes, axes=[0, -1]), feeds, since=7)
    check("old-softmax", build(inputs, ["Softmax <axis = 1> (x)"], opset=11), feeds, since=7)


enter_empty_folder()
check_pointwise()
check_clamps()
check_layers()
check_pools()
check_reductions()
finish()
