# RUN: %python %s %t
"""An operator on 16-bit floats rounds once, and what AMD Quark converts to bfloat16 is read.

The values are such that float32 holds every sum exactly, so answers must be equal.
"""

import sys

import numpy as np
from ml_dtypes import bfloat16
from onnx import TensorProto, helper, numpy_helper
from onnx_models import Graph, code_of
from tool_runner import enter_empty_folder

random = np.random.default_rng(0)


def sample(dtype, *shape):
    return (random.integers(-255, 256, shape) / 64).astype(dtype)


def convolve(x, w, bias):
    windows = np.lib.stride_tricks.sliding_window_view(x.astype(float), w.shape[-1], axis=2)
    return np.einsum("ncwk,mck->nmw", windows, w.astype(float)) + bias.astype(float)[:, None]


def check_one_rounding(dtype):
    g = Graph(dtype.__name__, 22)
    image, w, bias = sample(dtype, 2, 5, 21), sample(dtype, 4, 5, 3), sample(dtype, 4)
    x = g.input(image, ["N", 5, 21])
    g.output(g("Conv", x, w, bias), convolve(image, w, bias).astype(dtype))

    a, b = sample(dtype, 7, 33), sample(dtype, 33, 4)
    sums = a.astype(float) @ b.astype(float)
    g.output(g("MatMul", g.input(a), b), sums.astype(dtype))
    y = g("Gemm", g.input(a), b, bias, alpha=0.75, beta=1.25)
    g.output(y, (0.75 * sums + 1.25 * bias.astype(float)).astype(dtype))

    # With epsilon, each variance is a power of 4.
    scale, shift, mean = sample(float, 3, 5, 1)
    deviation = np.array([1, 2, 4, 1, 0.5])[:, None]
    wanted = (image.astype(float) - mean) / deviation * scale + shift
    for kind in [dtype, np.float32]:
        parameters = [p.ravel().astype(kind) for p in [scale, shift, mean, deviation**2 - 0.125]]
        g.output(g("BatchNormalization", x, *parameters, epsilon=0.125), wanted.astype(dtype))
    g.check()


def rounded(x):
    return np.float32(x).astype(bfloat16).astype(np.float32)


def noisy(*shape):
    """Values that bfloat16 does not hold, of magnitudes that keep sums exact once it does."""
    return np.float32(random.uniform(1, 2, shape) * random.choice([-1, 1], shape))


IMAGE, WEIGHTS, BIAS, FILL = noisy(2, 3, 9), noisy(4, 3, 2), noisy(4), np.float32([1.3])
SCALES = np.float32([1, 1, 2])


def predict():
    """`Resize(Relu(Conv(x * (x + fill))))`, with everything rounded to bfloat16."""
    x = rounded(IMAGE)
    squares = rounded(x * rounded(x + rounded(FILL)))
    y = np.maximum(convolve(squares, rounded(WEIGHTS), rounded(BIAS)), 0)
    return rounded(np.float32(y)).repeat(2, axis=2)


def start_quark_graph(name, opset):
    g = Graph(f"{name}-{opset}", opset)
    for domain, version in [("ai.onnx.ml", 5), ("org.pytorch.aten", 1), ("com.amd.quark", 1)]:
        g.model.opset_import.add(domain=domain, version=version)
    return g, g.input(IMAGE, ["N", 3, 9])


def cast_pair(g, x):
    return g("Cast", g("Cast", x, to=code_of(bfloat16)), to=code_of(np.float32))


def extended_pair(g, x):
    zero = f"zero{len(g.model.graph.node)}"
    g.model.graph.initializer.add(name=zero, data_type=TensorProto.BFLOAT16, int32_data=[0])
    codes = g("com.amd.quark.ExtendedQuantizeLinear", x, np.float32(1), zero)
    return g("com.amd.quark.ExtendedDequantizeLinear", codes, np.float32(1), zero)


def check_pairs(pair, opset):
    """The formats `customqdq` and `with_cast`."""
    g, x = start_quark_graph(pair.__name__, opset)
    x = pair(g, x)
    squares = pair(g, g("Mul", x, pair(g, g("Add", x, pair(g, FILL)))))
    y = pair(g, g("Relu", g("Conv", squares, pair(g, WEIGHTS), pair(g, BIAS))))
    g.output(pair(g, g("Resize", y, np.float32([]), SCALES)), predict())
    g.check()


def check_simulation(opset):
    """The format `simulate_bf16`. Without a Conv, since its sums would not be exact."""
    g, x = start_quark_graph("simulate_bf16", opset)
    x = cast_pair(g, x)
    y = g("Mul", x, g("Add", x, rounded(FILL)))
    g.output(y, rounded(IMAGE) * (rounded(IMAGE) + rounded(FILL)))
    g.check()


def check_true_types(opset):
    """The format `bf16`, which breaks ONNX's rules in each way that a comment here names."""
    g, x = start_quark_graph("bf16", opset)
    # ConstantOfShape stays float32.
    fill = g("ConstantOfShape", g("Shape", "x_cast"), value=numpy_helper.from_array(FILL))
    squares = g("Mul", "x_cast", g("Add", "x_cast", fill))
    # Conv takes bfloat16 only from opset 22, and the scales of Resize never do.
    y = g("Relu", g("Conv", squares, WEIGHTS.astype(bfloat16), BIAS.astype(bfloat16)))
    y = g("Resize", y, np.zeros(0, bfloat16), SCALES.astype(bfloat16))
    # The input's cast comes last, once for each use, and the declared types are stale.
    g.model.graph.node.extend(3 * [helper.make_node("Cast", [x], ["x_cast"], to=code_of(bfloat16))])
    g.model.graph.value_info.append(helper.make_tensor_value_info(y, TensorProto.FLOAT, None))
    g.output(g("Cast", y, to=code_of(np.float32)), predict())
    g.check()


enter_empty_folder()
check_one_rounding(np.float16)
check_one_rounding(bfloat16)
for opset in [11, 17]:
    check_pairs(extended_pair, opset)
    check_pairs(cast_pair, opset)
    check_simulation(opset)
    check_true_types(opset)
sys.exit("\n".join(Graph.problems) or 0)
