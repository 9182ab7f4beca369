# RUN: %python %s %t
"""The corners of Cast and CastLike, worked out by hand, on inputs and on constants."""

import sys

import ml_dtypes
import numpy as np
from ml_dtypes import bfloat16, float4_e2m1fn, float8_e8m0fnu, int2, int4, uint2, uint4
from numpy import inf, nan
from onnx_models import Graph, code_of
from tool_runner import enter_empty_folder


def cast(values, dtype, expected, **attributes):
    expected = np.array(expected).astype(dtype)
    g.output(g("Cast", g.input(values), to=code_of(dtype), **attributes), expected)
    g.output(g("CastLike", values, np.zeros(0, dtype), **attributes), expected)


enter_empty_folder()
g = Graph("cast", 25)

cast(np.float32([65519, 65520, 2**-24, 2**-25]), np.float16, [65504, inf, 2**-24, 0], saturate=1)
cast(np.float32([257, 259, 3.4e38, nan]), bfloat16, [256, 260, inf, nan])
# Rounding to float32 first would make ties of these.
cast(np.float64([2049 + 2**-30]), np.float16, [2050])
cast(np.float64([257 + 2**-30]), bfloat16, [258])
cast(np.int64([2**40 + 2**32 + 1]), bfloat16, [2.0**40 + 2**33])
cast(np.float64([17 + 2**-30]), ml_dtypes.float8_e4m3fn, [18])

for dtype, largest, last, overflow in [
    (ml_dtypes.float8_e4m3fn, 448, 464, nan),
    (ml_dtypes.float8_e4m3fnuz, 240, 247, nan),
    (ml_dtypes.float8_e5m2, 57344, 61439, inf),
    (ml_dtypes.float8_e5m2fnuz, 57344, 61439, nan),
]:
    values = np.float32([last, last + 1, -inf, nan, -1e-30])
    cast(values, dtype, [largest, largest, -largest, nan, 0])
    cast(values, dtype, [largest, overflow, -overflow, nan, 0], saturate=0)
cast(np.array([inf, 1], ml_dtypes.float8_e5m2), ml_dtypes.float8_e5m2, [57344, 1])
cast(np.float32([0.25, 0.75, 2.5, 5, 7, -inf, nan]), float4_e2m1fn, [0, 1, 2, 4, 6, -6, 0])

values = np.float32([1, 1.25, 1.5, 3.5])
cast(values, float8_e8m0fnu, [1, 2, 2, 4])
cast(values, float8_e8m0fnu, [1, 1, 1, 2], round_mode="down")
cast(values, float8_e8m0fnu, [1, 1, 2, 4], round_mode="nearest")
values = np.float32([0, 2**-140, inf, 3e38, nan])
cast(values, float8_e8m0fnu, [2.0**-127, 2.0**-127, 2.0**127, 2.0**127, nan])
cast(values, float8_e8m0fnu, 5 * [nan], saturate=0)

cast(np.float32([2.7, -2.7, 300, -200, nan]), np.int8, [2, -2, 44, 56, 0])
cast(np.float32([70000, -1]), np.uint16, [4464, 65535])
cast(np.float32([3e9, -inf, nan]), np.int32, [2**31 - 1, -(2**31), 0])
cast(np.float32([3e9, 5e9, -1]), np.uint32, [3 * 10**9, 2**32 - 1, 0])
cast(np.float64([1e19, -1e19, nan]), np.int64, [2**63 - 1, -(2**63), 0])
cast(np.float16([2.7, -9, 8]), int4, [2, 7, -8])
cast(np.float32([2.7, -1, 5]), uint2, [2, 3, 1])
cast(np.int32([0x1234, -1]), uint4, [4, 15])
cast(np.array([-8, -1, 6], int4), int2, [0, -1, -2])
cast(np.array([-8, -1, 6], int4), np.uint16, [65528, 65535, 6])
cast(np.float32([0, -0.0, 1e-40, nan]), bool, [False, False, True, True])
cast(np.int16([0, 256]), bool, [False, True])
cast(np.array([True, False]), int4, [1, 0])

g.check()
sys.exit("\n".join(Graph.problems) or 0)
