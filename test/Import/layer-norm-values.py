# RUN: %python %s %t
"""Layer norms and fused activations, against ONNX Runtime."""

import sys

import numpy as np
from onnx_models import Graph, runtime
from tool_runner import enter_empty_folder

random = np.random.default_rng(0)


def reals(*shape, dtype=np.float32):
    return random.normal(size=shape).astype(dtype)


def check_norms(dtype, tolerance):
    g = Graph(f"norms-{np.dtype(dtype)}", opset=23)
    x = g.input(reals(2, 3, 8, dtype=dtype), ["N", "S", 8])
    gain, beta, bias = reals(3, 8, dtype=dtype)
    for y in g("LayerNormalization", x, gain, beta, results=3, epsilon=0.25):
        g.output(y)
    g.output(g("LayerNormalization", x, reals(3, 8, dtype=dtype), axis=1))
    g.output(g("RMSNormalization", x, gain))
    g.output(g("SimplifiedLayerNormalization", x, gain, epsilon=0.5, stash_type=1))
    for skip in [g.input(reals(2, 3, 8, dtype=dtype), ["N", "S", 8]), reals(3, 8, dtype=dtype)]:
        for name, rest in [("", [beta, bias]), ("", []), ("Simplified", [bias])]:
            operator = f"com.microsoft.Skip{name}LayerNormalization"
            y, _, _, total = g(operator, x, skip, gain, *rest, results=4, epsilon=1e-3)
            g.output(y)
            g.output(total)
    g.check(runtime, tolerance)


def check_embeddings():
    g = Graph("embeddings")
    ids, segments, positions = (
        g.input(random.integers(0, limit, (2, 3), np.int32), ["N", "S"]) for limit in (9, 2, 5)
    )
    mask = g.input(np.int32([[1, 1, 0], [1, 0, 0]]), ["N", "S"])
    tables, norm = [reals(9, 8), reals(5, 8)], reals(2, 8)
    for inputs in [
        [ids, "", *tables, "", *norm],
        [ids, segments, *tables, reals(2, 8), *norm, mask, positions],
    ]:
        for y in g("com.microsoft.EmbedLayerNormalization", *inputs, results=3):
            g.output(y)
    g.check(runtime, 1e-5)


def check_activations():
    g = Graph("activations")
    x, bias = g.input(reals(3, 8) * 3, ["N", 8]), reals(8)
    for name, *rest in [["Gelu"], ["BiasGelu", bias], ["FastGelu"], ["FastGelu", bias]]:
        g.output(g(f"com.microsoft.{name}", x, *rest))
    g.output(g("com.microsoft.QuickGelu", x))
    g.output(g("com.microsoft.QuickGelu", x, alpha=1.0))
    g.check(runtime, 1e-5)


def check_refusals():
    ids = np.int32([[0, 1, 2]])
    embedding = "com.microsoft.EmbedLayerNormalization"
    for i, (words, operator, *inputs) in enumerate(
        [
            ("cannot broadcast", "LayerNormalization", reals(2, 8), reals(7)),
            ("input 1 is missing", "SimplifiedLayerNormalization", reals(2, 8)),
            ("out of range", "com.microsoft.SkipLayerNormalization", *reals(3)),
            ("input 1 cannot be", "com.microsoft.BiasGelu", reals(3), ids),
            ("number of positions", embedding, ids, "", *reals(2, 2, 8), "", *reals(2, 8)),
            ("or neither", embedding, ids, ids, *reals(2, 4, 8), "", *reals(2, 8)),
        ]
    ):
        g = Graph(f"refusal-{i}")
        g.output(g(operator, *inputs))
        g.check_refusal(words)


enter_empty_folder()
check_norms(np.float32, 1e-5)
check_norms(np.float16, 2e-3)
check_embeddings()
check_activations()
check_refusals()
sys.exit("\n".join(Graph.problems) or None)
