# RUN: %python %s %t
"""Faults that other importers and compilers have had, with values worked out by hand.

Only the last result of each is an output, so that the optimizer is free to go wrong.
"""

import sys

import ml_dtypes
import numpy as np
from ml_dtypes import bfloat16
from numpy import float16, float32, inf, int8, int16, int32, nan, uint8
from onnx import TensorProto, helper, numpy_helper
from onnx_models import Graph, code_of
from tool_runner import enter_empty_folder

ONE, HALF = float32(1), float32(0.5)
Q, DQ = "QuantizeLinear", "DequantizeLinear"


def pair(g, x, *parameters, **attributes):
    return g(DQ, g(Q, x, *parameters, **attributes), *parameters, **attributes)


def check_quantize():
    g = Graph("quantize", 23)
    # Rounding is to nearest in float16 too.
    x = g.input(float16([0.875, -0.875, 1.375, 1.25]))
    g.output(g(Q, x, float16(0.5), int8(0)), int8([2, -2, 3, 2]))

    # `saturate` concerns float8 only.
    x = g.input(float32([1e5, -1e5, 96]))
    g.output(g(Q, x, ONE, int8(0), saturate=0), int8([127, -128, 96]))
    for dtype, largest, overflow in [
        (ml_dtypes.float8_e4m3fn, 448, nan),
        (ml_dtypes.float8_e5m2, 57344, inf),
    ]:
        g.output(g(Q, x, ONE, dtype(0)), np.array([largest, -largest, 96], dtype))
        g.output(g(Q, x, ONE, dtype(0), saturate=0), np.array([overflow, -overflow, 96], dtype))
    g.output(g(Q, x, ONE, output_dtype=code_of(int16)), int16([32767, -32768, 96]))

    # 1000 / 0.1875 is 5333.3, where float16 has steps of 4.
    x, scale = g.input(float32([1000])), float32(0.1875)
    g.output(g(Q, x, scale, int16(0), precision=code_of(float16)), int16([5332]))
    g.output(g(Q, x, float16(scale), int16(0)), int16([5332]))
    g.output(g(Q, g.input(float16([1000])), scale, int16(0)), int16([5333]))

    g.output(g(Q, g.input(int32([7, -7, 1])), float32(1.5), int8(0)), int8([5, -5, 1]))
    g.check()


def check_dequantize():
    g = Graph("dequantize", 23)
    x = g.input(int8([-128, 3, 127]))
    g.output(g(DQ, x, float16(0.5)), float16([-64, 1.5, 63.5]))
    y = g(DQ, x, float16(1024), output_dtype=code_of(float32))
    g.output(y, float32([-131072, 3072, 130048]))

    # The difference does not fit the stored type.
    g.output(g(DQ, x, ONE, int8(-100)), float32([-28, 103, 227]))
    g.output(g(DQ, g.input(uint8([0, 255])), ONE, uint8(201)), float32([-201, 54]))

    # One scale serves the tensor, though a vector has no axis 1.
    x = g.input(float32([1, -2, 3.2]))
    for scale, zero in [(HALF, int8(1)), (float32([0.5]), int8([1])), (float32([0.5]), int8(1))]:
        g.output(pair(g, x, scale, zero), float32([1, -2, 3]))
    g.check()


def check_bfloat16():
    g = Graph("bfloat16")

    def round_trip(x):
        return g("Cast", g("Cast", x, to=code_of(bfloat16)), to=code_of(float32))

    x = g.input(float32([257, 259]))
    g.output(g("Add", round_trip(x), round_trip(float32([1027, 1029]))), float32([1280, 1292]))

    total = g("Add", np.array([256, 256], bfloat16), np.array([1, 3], bfloat16))
    g.output(total, np.array([256, 260], bfloat16))
    g.output(g("Sub", x, g("Cast", total, to=code_of(float32))), float32([1, -1]))
    g.check()


def check_storage():
    g = Graph("storage")
    initializers = g.model.graph.initializer
    # Rows straddle bytes, and half of the last is unused.
    initializers.add(name="odd", data_type=TensorProto.INT4, dims=[3, 1], raw_data=b"\x8f\x07")
    g.output(g(DQ, "odd", HALF), float32([[-0.5], [-4], [3.5]]))
    for dtype, bits in [(float16, 0xBE00), (bfloat16, 0xBFC0), (ml_dtypes.float8_e4m3fn, 0xBC)]:
        initializers.add(name=dtype.__name__, data_type=code_of(dtype), int32_data=[bits])
        g.output(g("Cast", dtype.__name__, to=code_of(float32)), float32(-1.5))

    # Old files list initializers among the inputs.
    scale = g.constant(HALF)
    g.model.graph.input.append(helper.make_tensor_value_info(scale, TensorProto.FLOAT, []))
    g.output(g(DQ, g.input(int8([-6])), scale), float32([-3]))
    g.check()


def check_pad():
    g = Graph("pad-attributes", 10)
    g.output(g("Pad", g.input(float32([4, 5])), pads=[2, 1], value=9.0), float32([9, 9, 4, 5, 9]))
    g.check()

    g = Graph("pad-inputs", 11)
    # The fill is a real zero, and the layout stays, though a convolution follows.
    x = g(DQ, g.input(uint8([[[11, 12], [13, 14]]])), ONE, uint8(10))
    y = g("Conv", g("Pad", x, [0, 0, 1, 0, 0, 0]), g(DQ, int8([[[1], [0]], [[1], [2]]]), ONE))
    g.output(y, float32([[[0, 1, 2], [0, 7, 10]]]))
    pads = g("Constant", value=numpy_helper.from_array(np.int64([2, 1])))
    x = g.input(float32([4, 5, 6]))
    g.output(g("Pad", x, pads, mode="reflect"), float32([6, 5, 4, 5, 6, 5]))
    g.output(g("Pad", x, pads, mode="edge"), float32([4, 4, 4, 5, 6, 6]))
    g.check()


def check_integer_operators():
    g = Graph("integer-operators")
    # The sum of two neighbouring products overflows 16 bits.
    weights = np.tile(int8([126, -127]), (12, 1))
    y = g("MatMulInteger", g.input(np.full((1, 12), 254, uint8)), weights)
    g.output(y, int32([[12 * 254 * 126, -12 * 254 * 127]]))

    y = g("MatMulInteger", g.input(np.zeros((2, 0), uint8)), np.zeros((0, 3), int8), uint8(5))
    g.output(y, np.zeros((2, 3), int32))

    # Each filter's scale applies to its bias too. The sums are 6, 10; 0, 4; -8, -16; 32, 56.
    x, w = g.input(uint8([[[5, 7], [9, 13]]])), int8([2, 2, -2, 6]).reshape(4, 1, 1)
    factors = [x, HALF, uint8(5), w, float32([1, 2, 0.5, 0.25]), np.zeros(4, int8)]
    y = g("QLinearConv", *factors, ONE, uint8(20), int32([6, 0, 0, 8]), group=2)
    g.output(y, uint8([[[23, 25], [20, 24], [18, 16], [24, 27]]]))

    # A range of zero must not turn into NaN.
    x = g.input(np.zeros((1, 2), float32))
    codes, scale, zero = g("DynamicQuantizeLinear", x, results=3)
    sums = g("Cast", g("MatMulInteger", codes, int8([[3], [4]]), zero), to=code_of(float32))
    g.output(g("Add", g("Mul", sums, scale), float32([7])), float32([[7]]))
    g.output(codes, uint8([[0, 0]]))
    g.output(zero, uint8(0))

    # K = 33 takes three blocks, and three zero points take two bytes. Codes are 9, and 2.
    codes = np.repeat(uint8([0x99, 0x22]), 24).reshape(2, 3, 8)
    inputs = [codes, float32([[1, 2, 4], [1, 1, 1]]), uint8([[0x78, 0xF1], [0x10, 0xF7]])]
    x = g.input(np.ones((1, 33), float32))
    y = g("com.microsoft.MatMulNBits", x, *inputs, K=33, N=2, block_size=16)
    g.output(y, float32([[16 * 1 + 16 * 2 * 2 + 8 * 4, 16 * 2 + 16 * 1 - 5]]))
    g.check()


def check_qonnx_rounding():
    g = Graph("qonnx")
    x = g.input(float32([-9, -3.5, -0.5, -0.25, 0.75, 2.5, 9]))
    for mode, codes in {
        "ROUND": [-7, -4, 0, 0, 1, 2, 7],
        "CEIL": [-7, -3, 0, 0, 1, 3, 7],
        "FLOOR": [-7, -4, -1, -1, 0, 2, 7],
        "UP": [-7, -4, -1, -1, 1, 3, 7],
        "DOWN": [-7, -3, 0, 0, 0, 2, 7],
        "HALF_UP": [-7, -4, -1, 0, 1, 3, 7],
        "HALF_DOWN": [-7, -3, 0, 0, 1, 2, 7],
    }.items():
        inputs = [x, ONE, float32(0), float32(4)]
        y = g("qonnx.custom_op.general.Quant", *inputs, signed=1, narrow=1, rounding_mode=mode)
        g.output(y, float32(codes))
    g.check()


def check_rewrites_around_pairs():
    g = Graph("pairs")
    # Quantization implies Relu only if its zero point is the lowest code.
    y = g("MatMul", g(DQ, g.input(int8([[-6], [6]])), ONE), g(DQ, int8([[2]]), ONE))
    g.output(g(Q, g("Relu", y), ONE, int8(0)), int8([[0], [12]]))

    # The first pair gives 3, 127 and -3.
    x = pair(g, g.input(float32([2.6, 200, -2.6])), ONE, int8(0))
    g.output(pair(g, x, float32(2), int8(0)), float32([4, 128, -4]))

    y = g("Reshape", g(DQ, g.input(int8([[-100, -1], [0, 9]])), HALF), [4])
    g.output(y, float32([-50, -0.5, 0, 4.5]))

    x = g(DQ, g.input(int8([[[1, 5, -7, 3]]])), -HALF, int8(1))
    y = g("MaxPool", x, kernel_shape=[2], strides=[2])
    g.output(g(Q, y, -HALF, int8(1)), int8([[[1, -7]]]))
    g.check()


def check_fusions():
    g = Graph("fusions")
    codes, square, scales = uint8([[12, 16]]), int8([[1, 2], [3, 4]]), float32([1, 4])

    def activation(*shape):
        """Stands for 1 and 3."""
        return g(DQ, g.input(codes.reshape(shape)), HALF, uint8(10))

    x, w = activation(1, 2), g(DQ, square, ONE)
    g.output(x, float32([[1, 3]]))
    g.output(g(Q, g("MatMul", x, w), ONE), uint8([[10, 14]]))
    g.output(g("MatMul", x, w), float32([[10, 14]]))
    g.output(g("Gemm", x, w, transB=1), float32([[7, 15]]))

    # The bias's scale is 8 times that of the sums.
    w, bias = g(DQ, square[..., None], ONE), g(DQ, int32([2, -1]), float32(4))
    g.output(g(Q, g("Conv", activation(1, 2, 1), w, bias), ONE), uint8([[[15], [11]]]))

    # Scales along the rows make the weights [[1, 2], [12, 16]].
    y = g("MatMul", activation(1, 2), g(DQ, square, scales, axis=0))
    g.output(g(Q, y, ONE), uint8([[37, 50]]))
    y = g("Gemm", activation(1, 2), g(DQ, square, scales, axis=0), transB=1)
    g.output(g(Q, y, ONE), uint8([[7, 60]]))
    g.check()


enter_empty_folder()
check_quantize()
check_dequantize()
check_bfloat16()
check_storage()
check_pad()
check_integer_operators()
check_qonnx_rounding()
check_rewrites_around_pairs()
check_fusions()
sys.exit("\n".join(Graph.problems) or 0)
