# RUN: %python %s %t
"""Matrix products on packed, narrow and dynamically quantized factors."""

import sys
from itertools import product

import ml_dtypes
import numpy as np
from ml_dtypes import bfloat16
from onnx_models import Graph, runtime
from tool_runner import enter_empty_folder

random = np.random.default_rng(0)


def integers(dtype, *shape, reach=None):
    limits = np.iinfo(dtype)
    low, high = (max(limits.min, -reach), reach) if reach else (limits.min, limits.max)
    return random.integers(low, high + 1, shape).astype(dtype)


def pack_rows(codes, bits):
    """The first code goes in the lowest bits, and each row is padded to a whole byte."""
    count = 8 // bits
    codes = np.pad(codes, [(0, 0), (0, -codes.shape[1] % count)]).reshape(len(codes), -1, count)
    return (codes << bits * np.arange(count)).sum(-1).astype(np.uint8)


def add_blocked_product(g, bits, zero_form, real=np.float32, has_groups=False, has_bias=False):
    """The values are such that float32 holds every sum exactly, and `real` every weight."""
    depth, columns, size, blocks = 37, 5, 16, 3
    a = integers(np.int8, 2, 3, depth, reach=7).astype(real)
    codes = random.integers(0, 2**bits, (columns, blocks * size))
    scales = random.choice([-1, 1], (columns, blocks)) * 0.5 ** random.integers(0, 4, blocks)
    zeros = random.integers(0, 2**bits, (columns, blocks))
    if zero_form == "absent":
        zeros, given_zeros = np.full_like(zeros, 2 ** (bits - 1)), ""
    elif zero_form == "float":
        zeros = zeros / 4
        given_zeros = zeros.astype(real)
    else:
        given_zeros = pack_rows(zeros, bits).reshape(-1 if zero_form == "flat" else (columns, -1))
    groups = np.int32(np.arange(depth) // size)
    groups = random.permutation(groups) if has_groups else groups
    bias = (integers(np.int8, columns) / 8 * has_bias).astype(real)
    y = g(
        "com.microsoft.MatMulNBits",
        g.input(a, ["N", 3, depth]),
        pack_rows(codes, bits).reshape(columns, blocks, -1),
        scales.astype(real).reshape(-1 if zero_form == "flat" else scales.shape),
        given_zeros,
        groups if has_groups else "",
        bias if has_bias else "",
        K=depth,
        N=columns,
        bits=bits,
        block_size=size,
        accuracy_level=0,
    )
    weights = (codes[:, :depth] - zeros[:, groups]) * scales[:, groups]
    g.output(y, (a.astype(float) @ weights.T + bias.astype(float)).astype(real))


def check_blocked_products():
    g = Graph("blocked")
    for bits, zero_form in product([2, 4, 8], ["absent", "packed", "flat", "float"]):
        add_blocked_product(g, bits, zero_form, has_bias=zero_form == "flat")
    for zero_form in ["absent", "packed", "float"]:
        add_blocked_product(g, 4, zero_form, has_groups=True)
    for real, zero_form in product([np.float16, bfloat16], ["packed", "float"]):
        add_blocked_product(g, 4, zero_form, real, has_bias=True)
    g.check()

    # This shows that `pack_rows` has the layout right.
    g = Graph("blocked-layout")
    for bits in [2, 4, 8]:
        add_blocked_product(g, bits, "packed", has_bias=True)
    g.check(runtime)


def check_narrow_scales():
    g = Graph("narrow-scales")
    a, b = integers(np.uint8, 4, 9), integers(np.int8, 9, 5)
    x, za, zb, zy = g.input(a), np.uint8(131), integers(np.int8, 5, reach=9), np.int8(3)
    sums = (a.astype(int) - za) @ (b.astype(int) - zb)
    for real in [np.float16, bfloat16]:
        # In float16 the product of the first two would be subnormal.
        sa, sb, sy = real(0.0007), random.uniform(0.0005, 0.001, 5).astype(real), real(0.0002)
        steps = sums * float(sa) * sb.astype(float) / float(sy)
        y = g("QLinearMatMul", x, sa, za, b, sb, zb, sy, zy)
        g.output(y, np.clip(np.rint(steps) + zy, -128, 127).astype(np.int8))
    g.check()


def check_float8_products():
    g = Graph("float8")
    a, b = integers(np.int8, 4, 9, reach=8), integers(np.int8, 9, 5, reach=8)
    sa, sb, sy = np.float32([0.5, 1, 2, 4]), np.float32([1, 2, 1, 0.25, 8]), np.float32(4)
    steps = (a * sa[:, None]) @ (b * sb) / sy
    e4m3, e5m2 = ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2fnuz
    for left, right, result in [
        (e4m3, e5m2, e4m3),
        (e5m2, e4m3, np.int8),
        (np.int8, np.int8, e5m2),
    ]:
        factors = [g.input(a.astype(left)), sa, np.zeros(4, left)]
        factors += [b.astype(right), sb, np.zeros(5, right)]
        wanted = np.clip(np.rint(steps), -128, 127) if result == np.int8 else steps
        wanted = np.clip(wanted, -448, 448) if result == e4m3 else wanted
        g.output(g("QLinearMatMul", *factors, sy, np.zeros((), result)), wanted.astype(result))
    g.check()


def check_rounding_precedes_the_zero_point():
    g = Graph("ties")
    half, one, zero = np.float32(0.5), np.float32(1), np.uint8(0)
    for operator, shape in [("QLinearMatMul", (3, 1)), ("QLinearConv", (3, 1, 1))]:
        x, w = g.input(np.uint8([1, 3, 5]).reshape(shape)), np.ones(len(shape) * [1], np.uint8)
        y = g(operator, x, half, zero, w, one, zero, one, np.uint8(1))
        g.output(y, np.uint8([1, 3, 3]).reshape(shape))
    g.check()


def check_same_padding_with_channels_last():
    g = Graph("channels-last")
    image, w = integers(np.uint8, 1, 6, 7, 3), integers(np.int8, 2, 3, 3, 3, reach=50)
    scale, zero = np.float32(2**-8), np.uint8(100)
    window = {"auto_pad": "SAME_UPPER", "strides": [2, 2], "channels_last": 1}
    for shape in [None, [1, "H", "W", 3]]:
        inputs = [g.input(image, shape), scale, zero, w, scale, np.int8(0), scale, zero]
        g.output(g("com.microsoft.QLinearConv", *inputs, **window))
    g.check(runtime)


def check_float_results():
    # Weights stay small, since ONNX Runtime's sums saturate on some CPUs.
    g = Graph("float-results")
    scale, scales = np.float32([0.013]), np.float32(random.uniform(0.01, 0.02, 5))
    bias = np.float32(random.normal(size=5))
    real = g.input(np.float32(random.normal(size=(2, 3, 9))), ["N", 3, 9])
    for left, right in [(np.uint8, np.uint8), (np.uint8, np.int8), (np.int8, np.int8)]:
        a = g.input(integers(left, 2, 3, 9), ["N", 3, 9])
        b, zeros = integers(right, 9, 5, reach=50), integers(right, 5, reach=9)
        operator = "com.microsoft.MatMulIntegerToFloat"
        g.output(g(operator, a, b, scale, scale))
        g.output(g(operator, a, b, scale, scales, integers(left, 1), zeros, bias))
        if left == np.uint8:
            g.output(g("com.microsoft.DynamicQuantizeMatMul", real, b, scale))
            g.output(g("com.microsoft.DynamicQuantizeMatMul", real, b, scales, zeros, bias))
    g.check(runtime, tolerance=1e-5)

    # The sum overflows float16 until it is scaled.
    g = Graph("float16-result")
    a, b, scale = g.input(np.uint8([[200, 200]])), np.uint8([[250], [250]]), np.float16([2**-5])
    y = g("com.microsoft.MatMulIntegerToFloat", a, b, scale, scale, "", "", np.float16([-97]))
    g.output(y, np.float16([[100000 / 1024 - 97]]))
    g.check()


enter_empty_folder()
check_blocked_products()
check_narrow_scales()
check_float8_products()
check_rounding_precedes_the_zero_point()
check_same_padding_with_channels_last()
check_float_results()
sys.exit("\n".join(Graph.problems) or 0)
