# RUN: %python %s %t
"""QONNX's and Quark's operators in whole layers, on unknown sizes, and across releases."""

import re
import sys

import numpy as np
from numpy import float32
from onnx_models import Graph
from tool_runner import enter_empty_folder, run

QONNX, QUARK = "qonnx.custom_op.general.", "com.amd.quark."
ZERO = float32(0)

random = np.random.default_rng(0)


def sample(*shape):
    """Eighths, which with scales that are powers of two keep all sums exact."""
    return float32(random.integers(-40, 41, shape) / 8)


def int_quant(bits, scale, zero=0, signed=1, narrow=0, mode="ROUND"):
    """A function that adds such a node to a graph, and that also returns its value."""
    scale, zero = float32(scale), float32(zero)
    low, high = (narrow - 2 ** (bits - 1), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)

    def add(g, x, values):
        steps = values / scale + zero
        codes = {"ROUND": np.rint, "FLOOR": np.floor}[mode](np.clip(steps, low, high))
        codes = np.where(steps >= 0, 1, -1) if signed and bits == 1 else codes
        flags = {"signed": signed, "narrow": narrow, "rounding_mode": mode}
        return g(QONNX + "Quant", x, scale, zero, float32(bits), **flags), (codes - zero) * scale

    return add


def bipolar(g, x, values):
    return g(QONNX + "BipolarQuant", x, float32(0.5)), np.where(values >= 0, 0.5, -0.5)


def thresholds(g, x, values):
    levels = float32([[-1, 0.5, 2]])
    y = g(QONNX + "MultiThreshold", x, levels, out_bias=-2.0, out_dtype="INT2", data_layout="NCHW")
    return y, (values[..., None] >= levels[0]).sum(-1) - 2.0


def check_layers():
    per_filter = np.reshape([0.25, 0.5, 1, 2], (4, 1, 1))
    for name, activation, weight, word in [
        ("8-bit", int_quant(8, 0.25, signed=0), int_quant(8, per_filter, narrow=1), "integer"),
        ("3-bit", int_quant(3, 0.5), int_quant(2, per_filter, narrow=1), "integer"),
        ("zero-point", int_quant(4, 0.25, 3, signed=0), int_quant(4, 1, mode="FLOOR"), "integer"),
        ("1-bit", int_quant(1, 0.5), bipolar, "integer"),
        ("thresholds", thresholds, int_quant(4, 0.5), "integer"),
        ("9-bit", int_quant(9, 2**-6), int_quant(4, 0.5), "float"),
        ("fractional-zero-point", int_quant(4, 0.5, 0.5), int_quant(4, 0.5), "float"),
    ]:
        g = Graph(name, 13)
        image, filters = sample(3, 5, 6), sample(4, 5, 1)
        x, image = activation(g, g.input(image, ["N", 5, 6]), image)
        w, filters = weight(g, filters, filters)
        sums = np.einsum("ncw,mck->nmw", image, filters)
        y, sums = activation(g, g("Conv", x, w), sums)
        matrix = sample(6, 2)
        w, matrix = (weight if name == "1-bit" else int_quant(4, [[0.5, 1]]))(g, matrix, matrix)
        g.output(g("MatMul", y, w), float32(sums @ matrix))
        g.check()
        report = run("q-run", "model.onnx", "--input-dir=.", "--report", cwd=name).stdout
        if re.findall(r"^(\w+) +(?:Conv|MatMul) ", report, re.MULTILINE) != [word, word]:
            Graph.problems.append(f"{name}: expected two {word} layers:\n{report}")


def check_unknown_sizes():
    g = Graph("unknown-sizes")
    x = g.input(float32([[[[1, 2], [3, 7]]], [[[7, 7], [7, 7]]]]), ["N", 1, "H", "W"])
    pool = {"kernel": 2, "stride": 2, "ibits": 3, "obits": 3, "signed": 0}
    g.output(g(QONNX + "QuantAvgPool2d", x, **pool), float32([3, 7]).reshape(2, 1, 1, 1))

    x = g.input(float32([[5, -5, 1.25], [0.375, 0.0625, 7]]), ["N", "C"])
    one = float32(1)
    y = g(QONNX + "Trunc", x, one, ZERO, float32(4), float32(3))
    g.output(y, float32([[2, -3, 0], [0, 0, 3]]))
    y = g(QONNX + "FloatQuant", x, one, float32(2), one, one, float32(6))
    g.output(y, float32([[4, -4, 1], [0.5, 0, 6]]))
    y = g(QONNX + "IntQuant", x, one, ZERO, g.input(float32(3)), signed=1, narrow=1)
    g.output(y, float32([[3, -3, 1], [0, 0, 3]]))

    # With two bits and a sign, a step is half of the block's power of two.
    y = g(QUARK + "BFPQuantizeDequantize", x, bit_width=11, block_size=2)
    g.output(y, float32([[6, -6, 1.5], [0.375, 0.125, 6]]))
    y = g(QUARK + "MXQuantizeDequantize", x, element_dtype="fp4_e2m1", block_size=2)
    g.output(y, float32([[4, -4, 1], [0.375, 0.0625, 6]]))
    g.check()


def check_tiny_tensors():
    """Quark leaves a lone element as it is."""
    for name, x, shape in [("lone", [[1.3]], ["P", "Q"]), ("empty", [[], []], None)]:
        g = Graph(name)
        y = g(QUARK + "BFPQuantizeDequantize", g.input(float32(x), shape), bit_width=11)
        g.output(y, float32(x))
        g.check()


def check_largest_prime_code():
    """From release 0.13, Quark's MX4 keeps 1.9 from rounding up to a code of 4."""
    for producer, version, largest in [
        ("quark.onnx", "0.13", 1.5),
        ("quark.onnx", "0.13.1+abc", 1.5),
        ("quark.onnx", "1.0", 1.5),
        ("quark.onnx", "0.12.post1", 2),
        ("quark.onnx", "0.8.2", 2),
        ("quark.onnx", "", 2),
        ("pytorch", "2.10", 2),
    ]:
        g = Graph(f"{producer}-{version}")
        g.model.producer_name, g.model.producer_version = producer, version
        x = g.input(float32([1.9, -1.9, 0.3, 0.1]))
        y = g(QUARK + "BFPQuantizeDequantize", x, bfp_method="to_bfp_prime", bit_width=11)
        g.output(y, float32([largest, -largest, 0.25, 0]))
        g.check()


enter_empty_folder()
check_layers()
check_unknown_sizes()
check_tiny_tensors()
check_largest_prime_code()
sys.exit("\n".join(Graph.problems) or 0)
