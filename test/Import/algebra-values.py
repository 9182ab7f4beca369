# RUN: %python %s %t
"""Einsum, Det, Fourier transforms and n-gram counts, on sizes known only at run time too."""

import sys

import numpy as np
from onnx_models import Graph, reference, runtime
from tool_runner import enter_empty_folder

random = np.random.default_rng(0)


def floats(*shape):
    return np.float32(random.uniform(-1, 1, shape))


def check_einsum():
    g = Graph("einsum", chips=["gfx942"])
    for equation, shapes, dtype in [
        ("bhqd,bhkd->bhqk", [(2, 3, 4, 5), (2, 3, 6, 5)], np.float32),
        ("ab, bc, cd", [(2, 3), (3, 4), (4, 5)], np.float64),
        ("...ij,...jk->k...i", [(2, 1, 3, 4), (5, 4, 2)], np.float32),
        ("aB...", [(2, 3, 4)], np.float16),
        ("iji,kjl->ki", [(3, 2, 3), (4, 2, 5)], np.int64),
        ("iii", [(3, 3, 3)], np.int32),
        ("i,j,", [(3,), (4,), ()], np.float32),
        ("ij,jk", [(2, 0), (0, 3)], np.float32),
        ("ij,ij->", [(2, 1), (2, 3)], np.float32),
    ]:
        arrays = [random.integers(-4, 5, shape).astype(dtype) for shape in shapes]
        expected = np.einsum(equation, *arrays)
        for is_known in [True, False]:
            inputs = [
                g.input(x, [n if is_known or n == 1 else f"N{n}" for n in x.shape]) for x in arrays
            ]
            g.output(g("Einsum", *inputs, equation=equation), expected)
    g.check()

    g = Graph("einsum-of-other-sizes")
    x, y = g.input(floats(2, 3), ["A", "B"]), g.input(floats(3, 2), ["C", "D"])
    g.output(g("Einsum", x, y, equation="ij,ij"))
    g.check_refusal("(Einsum)")


def check_determinants():
    g = Graph("determinants", chips=["gfx942"])
    singular = np.float32([[1, 0, 2], [3, 0, 4], [5, 0, 6]])
    swaps = np.float32([np.eye(4)[random.permutation(4)] for _ in range(6)])
    for x in [singular, swaps, floats(1, 1), floats(0, 2, 2), np.float64(floats(2, 3, 9, 9))]:
        shape = [None] * (x.ndim - 2) + list(x.shape[-2:])
        g.output(g("Det", g.input(x, shape)), np.linalg.det(x))
    for x in [floats(2, 5, 5), floats(2, 0, 0)]:
        g.output(g("Det", g.input(x, ["B", None, None])), np.linalg.det(x))
    g.check(tolerance=1e-6)


def check_transforms():
    g = Graph("transforms", chips=["gfx942"])
    # Lengths that are split twice, that are prime, and that crop or pad.
    g.output(g("DFT", g.input(floats(1, 4290, 2))))
    g.output(g("DFT", g.input(floats(2, 67, 1), ["N", 67, 1]), onesided=1))
    x = g.input(floats(2, 7, 3, 2), ["N", "T", 3, 2])
    for length in ["", 5, 100, g.input(8)]:
        g.output(g("DFT", x, length, 1, inverse=1))
        g.output(g("DFT", x, length, g.input(-3), inverse=1, onesided=1))
    g.check(reference, tolerance=1e-4)

    g = Graph("frames", chips=["gfx942"])
    x = g.input(floats(2, 300, 1), ["N", "T", 1])
    g.output(g("STFT", x, 50, floats(128)))
    g.output(g("STFT", g.input(floats(1, 40, 2)), g.input(7), "", g.input(9), onesided=0))
    g.output(g("MelWeightMatrix", 40, 512, 16000, g.input(np.float32(20)), np.float32(7600)))
    g.output(g("MelWeightMatrix", g.input(12), 16, 8000, np.float32(0), np.float32(4000)))
    g.check(reference, tolerance=1e-4)

    g = Graph("frame-too-long")
    g.output(g("STFT", g.input(floats(1, 4, 1), [1, "T", 1]), 1, "", 5))
    g.check_refusal("the inputs do not suit frame_length")


def check_grams():
    g = Graph("grams", chips=["gfx942"])
    pool = {
        "pool_int64s": [0, 2, 0, 1, 2, 2, 1, 0, 1],
        "ngram_counts": [0, 2, 6],
        "ngram_indexes": [4, 1, 0, 3, 2],
        "weights": [0.5, 2.0, 3.0, 4.0, 5.0],
    }
    for mode, shape, shortest, longest, skips in [
        ("TF", (3, 17), 1, 3, 0),
        ("IDF", (2, 5), 2, 2, 1),
        ("TFIDF", (17,), 1, 3, 40),
        ("TF", (0,), 1, 3, 2),
    ]:
        x = g.input(np.int32(random.integers(0, 3, shape)), [None] * len(shape))
        lengths = {"min_gram_length": shortest, "max_gram_length": longest}
        g.output(g("TfIdfVectorizer", x, mode=mode, max_skip_count=skips, **lengths, **pool))
    g.check(runtime)


enter_empty_folder()
check_einsum()
check_determinants()
check_transforms()
check_grams()
sys.exit("\n".join(Graph.problems) or 0)
