# RUN: %python %s %t
"""Layers as exporters spell them: which are recomposed, with ONNX Runtime's answers."""

import sys

import numpy as np
from onnx_models import Graph, code_of, runtime
from tool_runner import enter_empty_folder, run

random = np.random.default_rng(0)
f32, i64 = np.float32, np.int64


def reals(*shape):
    return random.normal(size=shape).astype(f32)


def check(g, expected, tolerance=1e-5):
    g.check(runtime, tolerance)
    run("q-translate", "--import-onnx", f"{g.name}/model.onnx", "-o", f"{g.name}/model.mlir")
    text = run("q-opt", f"{g.name}/model.mlir", "--q-optimize").stdout
    found = {words: text.count(words) for words in expected}
    if found != expected:
        Graph.problems.append(f"{g.name}: expected {expected}, got {found}")


def check_norms():
    g = Graph("norms", opset=17)
    x = g.input(reals(2, 3, 8), ["batch", "tokens", 8])

    def variance(y, axes, power=2):
        return g("Add", g("ReduceMean", g("Pow", y, f32(power)), axes=axes), f32(1e-3))

    centered = g("Sub", x, g("ReduceMean", x, axes=[-1]))
    g.output(g("Div", centered, g("Sqrt", variance(centered, [-1]))))
    g.output(g("Mul", x, g("Div", f32(1), g("Sqrt", variance(x, [-1])))))
    g.output(g("Mul", g("Reciprocal", g("Sqrt", variance(x, [1, 2]))), x))
    g.output(g("Mul", x, g("Pow", variance(x, [0]), f32(-0.5))))
    # Only the second half of this is a norm.
    g.output(g("Div", centered, g("Sqrt", variance(centered, [1]))))
    g.output(g("Div", x, g("Sqrt", variance(x, [-1], power=4))))
    g.output(g("Div", x, g("Sqrt", variance(centered, [-1]))))
    g.output(g("Mul", x, g("Sqrt", variance(x, [-1]))))
    check(g, {"q.norm": 5, "q.norm centered": 1})


def check_gelus():
    g = Graph("gelus")
    x, y, z = (g.input(reals(2, 8), ["batch", 8]) for _ in range(3))
    half = f32(0.5)

    def gate(t, operator="Div", number=2**0.5):
        return g("Add", g("Erf", g(operator, t, f32(number))), f32(1))

    g.output(g("Mul", g("Mul", x, gate(x)), half))
    g.output(g("Mul", g("Mul", y, half), gate(y, "Mul", 0.5**0.5)))
    g.output(g("Mul", z, g("Mul", half, gate(z))))
    g.output(g("Mul", g("Mul", x, gate(x, number=1.41)), half))
    g.output(g("Mul", g("Mul", x, gate(y)), half))
    g.output(g("Mul", g("Mul", z, gate(z)), f32(0.25)))
    check(g, {"gelu": 3})


def check_rotations():
    g = Graph("rotations")
    x = g.input(reals(2, 4, 3, 8), ["batch", 4, "tokens", 8])
    cos, sin = (g.input(reals(2, 1, 3, 8), ["batch", 1, "tokens", 8]) for _ in "cs")

    def part(start, end=2**63 - 1, step=1):
        return g("Slice", x, *i64([[start], [end], [3], [step]]))

    def rotate(turned):
        g.output(g("Add", g("Mul", x, cos), g("Mul", turned, sin)))

    rotate(g("Concat", g("Neg", part(4)), part(0, 4), axis=-1))
    pair = [g("Unsqueeze", t, i64([-1])) for t in (g("Neg", part(1, step=2)), part(0, step=2))]
    rotate(g("Reshape", g("Concat", *pair, axis=-1), g("Shape", x)))
    rotate(g("Concat", part(4), g("Neg", part(0, 4)), axis=-1))
    rotate(g("Concat", g("Neg", part(3)), part(0, 3), axis=-1))
    check(g, {"q.rotary": 2, "q.rotary interleaved": 1})


def heads(g, count, name, length, dtype=f32):
    return g.input(reals(2, count, length, 8).astype(dtype), ["batch", count, name, 8])


def multiply_rows(g, query, key):
    return g("MatMul", query, g("Transpose", key, perm=[0, 1, 3, 2]))


def check_attention():
    g = Graph("attention")
    q, k, v = heads(g, 4, "queries", 3), heads(g, 4, "keys", 5), heads(g, 4, "keys", 5)
    seen = random.random((2, 1, 3, 5)) < 0.6
    seen[0, 0, 1] = False
    seen = g.input(seen, ["batch", 1, "queries", "keys"])

    def attend(logits, values=v):
        g.output(g("MatMul", g("Softmax", logits), values))

    def scores(factor):
        # Each case has scores of its own.
        return multiply_rows(g, g("Mul", q, f32(factor)), k)

    padding = g.input(reals(2, 1, 1, 5), ["batch", 1, 1, "keys"])
    attend(g("Add", g("Div", scores(1.5), f32(3)), padding))
    attend(g("Where", seen, scores(0.5), np.finfo(f32).min))
    attend(g("Mul", g("Tanh", g("Div", scores(0.75), f32(2))), f32(2)))
    weights = g("Softmax", g("Add", scores(0.3), g("Where", seen, f32(0), f32(-np.inf))))
    g.output(g("MatMul", g("Where", g("IsNaN", weights), f32(0), weights), v))
    rows = g.input(reals(2, 3, 8), ["batch", "queries", 8])
    attend(g("MatMul", rows, g("Transpose", rows, perm=[0, 2, 1])), rows)

    attend(g("Where", seen, scores(0.6), f32(-3)))
    g.output(g("MatMul", g("Softmax", scores(0.7), axis=2), v))
    # In a model of floats, such a pair of casts is a quantizer.
    rounded = g("Cast", scores(0), to=code_of(np.float16))
    attend(g("Cast", rounded, to=code_of(f32)))
    check(g, {"q.attention": 5, "q.softmax": 3, "zero_nan": 1, "cap =": 1})


def check_grouped_attention():
    g = Graph("grouped")
    q, k, v = heads(g, 4, "queries", 3), heads(g, 2, "keys", 5), heads(g, 2, "keys", 5)
    batch, keys = g("Shape", k, end=1), g("Shape", k, start=2, end=3)

    def shape(*sizes):
        return g("Concat", *(x if isinstance(x, str) else i64([x]) for x in sizes), axis=0)

    def repeat(x):
        copies = g("Expand", g("Unsqueeze", x, i64([2])), shape(batch, 2, 2, keys, 8))
        return g("Reshape", copies, shape(batch, 4, keys, 8), allowzero=1)

    matrices = g("Transpose", g("Reshape", repeat(k), shape(-1, keys, 8)), perm=[0, 2, 1])
    columns = g("Mul", g("Reshape", matrices, shape(batch, 4, 8, keys)), f32(0.5))
    g.output(g("MatMul", g("Softmax", g("MatMul", q, columns)), repeat(v)))
    check(g, {"q.attention": 1, "q.broadcast": 0, "scale = 5.0": 1})


def check_half_attention():
    g = Graph("halves")
    q, k, v = (heads(g, 2, "tokens", 3, np.float16) for _ in "qkv")
    bias = g.input(reals(3, 3).astype(np.float16), ["tokens", "tokens"])
    logits = g("Add", multiply_rows(g, q, k), bias)
    weights = g("Softmax", g("Cast", logits, to=code_of(f32)))
    g.output(g("MatMul", g("Cast", weights, to=code_of(np.float16)), v))
    check(g, {"q.attention": 1}, tolerance=1e-2)


enter_empty_folder()
check_norms()
check_gelus()
check_rotations()
check_attention()
check_grouped_attention()
check_half_attention()
sys.exit("\n".join(Graph.problems) or None)
