# RUN: %python %s %t
"""ONNX Runtime's fused and packed products and lookups, against ONNX Runtime."""

import sys
from itertools import product

import ml_dtypes
import numpy as np
from onnx_models import Graph, runtime
from tool_runner import enter_empty_folder

random = np.random.default_rng(0)
GATHER = "com.microsoft.GatherBlockQuantized"


def reals(*shape):
    return random.normal(size=shape).astype(np.float32)


def codes(*shape):
    return random.integers(0, 256, shape, np.uint8)


def check_products():
    g = Graph("products")
    x = g.input(reals(3, 3, 3), ["N", "N", "N"])
    for flags in [(0, 0, 0, 0), (1, 0, 0, 1), (0, 1, 1, 0), (1, 1, 1, 1)]:
        names = ["transA", "transB", "transBatchA", "transBatchB"]
        attributes = dict(zip(names, flags, strict=True))
        g.output(g("com.microsoft.FusedMatMul", x, reals(3, 3, 3), alpha=0.5, **attributes))

    a, w = g.input(codes(2, 3, 8), ["?", "?", 8]), codes(8, 5)
    integer, dynamic = "com.microsoft.MatMulIntegerToFloat", "com.microsoft.DynamicQuantizeMatMul"
    g.output(g(integer, a, w, reals(1) / 99, reals(1) / 99))
    g.output(g(integer, a, w, reals(1) / 99, reals(5) / 99, codes(1), codes(5), reals(5)))
    y = g.input(reals(2, 3, 8), ["?", "?", 8])
    g.output(g(dynamic, y, w, reals(1) / 99))
    g.output(g(dynamic, y, w, reals(5) / 99, codes(5), reals(5)))

    z = g.input(reals(2, 7), ["?", 7])
    for kind in [0, 1]:
        attributes = {"K": 7, "N": 7, "block_size": 16, "quant_type": kind}
        g.output(g("com.microsoft.MatMulBnb4", z, codes(25), reals(4), **attributes))
    g.check(runtime, 1e-5)


def check_activations():
    g = Graph("activations")
    conv, gemm = "com.microsoft.FusedConv", "com.microsoft.FusedGemm"
    x, w = g.input(reals(2, 2, 5, 5), ["?", 2, "?", "?"]), reals(2, 2, 3, 3)
    g.output(g(conv, x, w, "", x, pads=[1] * 4, activation="Relu"))
    for name, values in [("LeakyRelu", [0.1]), ("Clip", [-1.0, 2.0]), ("HardSigmoid", [0.3, 0.4])]:
        g.output(g(conv, x, w, reals(2), activation=name, activation_params=values))
    a = g.input(reals(3, 4), ["?", 4])
    g.output(g(gemm, a, reals(5, 4), reals(5), transB=1, alpha=0.5, activation="Tanh"))
    g.output(g(gemm, a, reals(4, 5), activation="LeakyRelu", activation_alpha=0.2))
    g.check(runtime, 1e-5)


def check_accuracy_level():
    """Without the rounding, results would differ by about 1e-2."""
    g = Graph("accuracy-level")
    a = reals(2, 3, 64)
    a[0, 1, :32] = 0
    x = g.input(a, ["?", "?", 64])
    for zeros in ["", codes(5, 1)]:
        attributes = {"K": 64, "N": 5, "block_size": 32, "accuracy_level": 4}
        weights = [codes(5, 2, 16), reals(5, 2) / 8, zeros]
        g.output(g("com.microsoft.MatMulNBits", x, *weights, **attributes))
    g.check(runtime, 1e-5)


def check_lookups():
    g = Graph("lookups")
    ids = g.input(np.int64([[0, 4, -1], [2, 2, -5]]), ["?", "?"])
    for bits, has_zeros in product([2, 4, 8], [False, True]):
        zeros = codes(5, bits // 2) if has_zeros else ""
        table = g("Reshape", codes(5, 4, 2 * bits), np.int64([5, 8 * bits]))
        g.output(g(GATHER, table, ids, reals(5, 4), zeros, bits=bits, block_size=16))
    for dtype in [ml_dtypes.int4, ml_dtypes.uint4]:
        table, zeros = (codes(20, 6) % 8).astype(dtype), (codes(2, 6) % 8).astype(dtype)
        attributes = {"block_size": 16, "gather_axis": 1, "quantize_axis": 0}
        g.output(g(GATHER, table, ids, reals(2, 6), zeros, **attributes))
    g.check(runtime, 1e-6)


def check_refusals():
    ids, x = np.int64([0]), reals(1, 7)
    blocks = {"block_size": 16}
    for i, (words, operator, inputs, attributes) in enumerate(
        [
            ("have one shape", GATHER, [codes(2, 24), ids, reals(2, 3), codes(2, 2)], blocks),
            ("input 1 cannot be", GATHER, [codes(2, 8), x, reals(2, 1)], blocks),
            ("power of two", GATHER, [codes(2, 8), ids, reals(2, 1)], {"block_size": 0}),
            ("quant_type", "MatMulBnb4", [x, codes(4), reals(1)], {"K": 7, "N": 1, **blocks}),
            ("two bounds", "FusedGemm", [x, x.T], {"activation": "Clip"}),
            ("unknown activation 'Step'", "FusedGemm", [x, x.T], {"activation": "Step"}),
            ("unsupported operator com.microsoft.GemmFastGelu", "GemmFastGelu", [x, x], {}),
        ]
    ):
        g = Graph(f"refusal-{i}")
        g.output(g("com.microsoft." + operator.rpartition(".")[2], *inputs, **attributes))
        g.check_refusal(words)


enter_empty_folder()
check_products()
check_activations()
check_accuracy_level()
check_lookups()
check_refusals()
sys.exit("\n".join(Graph.problems) or None)
