# RUN: %python %s %t
"""QuantizeLinear and DequantizeLinear in every type, against their formulas in NumPy."""

import sys
from itertools import product

import ml_dtypes
import numpy as np
from ml_dtypes import bfloat16, float4_e2m1fn, float8_e8m0fnu
from onnx_models import Graph, code_of, runtime
from tool_runner import enter_empty_folder

INTEGERS = [ml_dtypes.int2, ml_dtypes.uint2, ml_dtypes.int4, ml_dtypes.uint4]
INTEGERS += [np.int8, np.uint8, np.int16, np.uint16]
FLOAT8S = [ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e4m3fnuz]
FLOAT8S += [ml_dtypes.float8_e5m2, ml_dtypes.float8_e5m2fnuz]
STORED = [*INTEGERS, *FLOAT8S, float4_e2m1fn]
REALS = [np.float32, np.float16, bfloat16]

random = np.random.default_rng(0)


def quantize(x, scale, zero_point, precision=np.float32, saturate=True):
    dtype = zero_point.dtype
    steps = (x.astype(precision) / scale.astype(precision)).astype(np.float64)
    if dtype in INTEGERS:
        limits = ml_dtypes.iinfo(dtype)
        codes = np.fmax(np.rint(steps) + zero_point.astype(np.int64), limits.min)
        return np.fmin(codes, limits.max).astype(np.int64).astype(dtype)
    largest = float(ml_dtypes.finfo(dtype).max) if saturate else np.inf
    return np.clip(steps, -largest, largest).astype(dtype)


def dequantize(codes, scale, zero_point, dtype=np.float32):
    steps = codes.astype(np.float64) - zero_point.astype(np.float64)
    return (steps.astype(np.float32) * scale.astype(np.float32)).astype(dtype)


def zero_points(dtype, *shape):
    if dtype not in INTEGERS:
        return np.zeros(shape, dtype)
    limits = ml_dtypes.iinfo(dtype)
    return random.integers(limits.min, limits.max + 1, shape).astype(dtype)


def corners():
    """Ties, values of every magnitude, and those that no integer holds."""
    spread = random.normal(size=300) * 2.0 ** random.integers(-20, 20, 300)
    special = [np.inf, -np.inf, np.nan, 3e9, -3e9, 464, 465, 61440, 61439, -0.0, 2047]
    return np.float32([*np.arange(-20, 20, 0.25), *spread, *special])


def check_types():
    for real in REALS:
        g = Graph(f"types-{real.__name__}", 25)
        values, scale = corners().astype(real), real(0.3)
        x = g.input(values, ["N"])
        for dtype in STORED:
            zero = zero_points(dtype)
            codes = quantize(values, scale, zero, real)
            q = g("QuantizeLinear", x, scale, zero)
            g.output(q, codes)
            g.output(g("DequantizeLinear", q, scale, zero), dequantize(codes, scale, zero, real))
        g.check()


def check_attributes():
    g = Graph("attributes", 25)
    values, one = corners(), np.float32(1)
    x = g.input(values)
    for dtype in STORED:
        q = g("QuantizeLinear", x, one, output_dtype=code_of(dtype), saturate=0)
        g.output(q, quantize(values, one, np.zeros((), dtype), saturate=False))
    g.check()


def check_precision():
    g = Graph("precision", 24)
    zero = np.int16(-3)
    for real, scale_type in product(REALS, repeat=2):
        values, scale = corners().astype(real), scale_type(0.1)
        x = g.input(values)
        g.output(g("QuantizeLinear", x, scale, zero), quantize(values, scale, zero, scale_type))
        if real == scale_type:
            for precision in [*REALS, np.float64]:
                q = g("QuantizeLinear", x, scale, zero, precision=code_of(precision))
                g.output(q, quantize(values, scale, zero, precision))
    g.check()

    g = Graph("result-types", 24)
    codes, zero = np.uint16([0, 1, 2049, 4099, 65534, 65535]), np.uint16(0)
    x = g.input(codes)
    for scale_type, real in product([*REALS, float8_e8m0fnu], REALS):
        scale = scale_type(0.3)
        y = g("DequantizeLinear", x, scale, output_dtype=code_of(real))
        g.output(y, dequantize(codes, scale, zero, real))
    g.check()


def check_int32():
    g = Graph("int32", 23)
    # In float32 the first two would be ties.
    values = np.int32([2**25 + 2**15 + 1, -(2**25 + 2**15 + 1), 2**31 - 1, -(2**31), 5, 7, 0])
    x, zero = g.input(values), np.int16(0)
    for scale in [np.float32(65536), np.int32(65536), np.int32(2), np.float16(2)]:
        g.output(g("QuantizeLinear", x, scale, zero), quantize(values, scale, zero, np.float64))
    scale = np.float32(0.3)
    for zero in np.int32([0, 1, -(2**31), 2**31 - 1]):
        g.output(g("DequantizeLinear", x, scale, zero), dequantize(values, scale, zero))
    g.check()


def check_axes_and_blocks():
    values = np.float32(random.normal(size=(2, 7, 19)) * 4)
    layouts = [(1, 0, [7]), (-1, 0, [19]), (1, 3, [2, 3, 19]), (-1, 8, [2, 7, 3])]
    kinds = [(ml_dtypes.uint2, np.float32), (ml_dtypes.int4, np.float16), (np.uint16, bfloat16)]
    kinds += [(FLOAT8S[0], float8_e8m0fnu), (float4_e2m1fn, float8_e8m0fnu)]
    g = Graph("axes-and-blocks", 25)
    x = g.input(values, [2, 7, "W"])
    for (axis, size, shape), (dtype, scale_type) in product(layouts, kinds):
        scales = random.uniform(0.1, 4, shape).astype(scale_type)
        zeros = zero_points(dtype, *shape)
        if size:
            spread = [p.take(np.arange(values.shape[axis]) // size, axis) for p in [scales, zeros]]
        else:
            spread = [p[:, None] if axis == 1 else p for p in [scales, zeros]]
        codes = quantize(values, *spread, scale_type if scale_type in REALS else np.float32)
        layout = {"axis": axis, "block_size": size}
        q = g("QuantizeLinear", x, scales, zeros, **layout)
        y = g("DequantizeLinear", q, scales, zeros, output_dtype=code_of(np.float32), **layout)
        g.output(y, dequantize(codes, *spread))
    g.check()


def check_dynamic_quantization():
    g = Graph("dynamic", 11)
    samples = [random.uniform(low, high, (3, 19)) for low, high in [(-1, 3), (2, 5), (-7, -4)]]
    # The zero point is a tie in the first, and the formula is 0 / 0 in the others.
    samples += [[[-2.5, 252.5]], np.zeros((2, 3)), np.zeros((0, 3))]
    for sample in samples:
        x = g.input(np.float32(sample), [None, None])
        for result in g("DynamicQuantizeLinear", x, results=3):
            g.output(result)
    g.check(runtime)


np.seterr(all="ignore")
enter_empty_folder()
check_types()
check_attributes()
check_precision()
check_int32()
check_axes_and_blocks()
check_dynamic_quantization()
sys.exit("\n".join(Graph.problems) or 0)
