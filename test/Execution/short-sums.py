# RUN: %python %s %t
"""Sums in 16 bits stay exact on either side of every bound, against NumPy's in 64 bits."""

import numpy as np
import qdialect
from onnx_models import parse

random = np.random.default_rng(0)
ROWS, DEPTH, COLUMNS = 23, 192, 40


def open_sessions(model):
    for target in ["x86-64-v3", "skylake-avx512"]:
        try:
            yield qdialect.InferenceSession(model, target=target, threads=2)
        except qdialect.Error:
            yield qdialect.InferenceSession(model, target=target, threads=2, emulate=True)


def make_inputs(shape, zero):
    """From quiet to full range, with outliers that are rare or common, and flat at each level."""
    for spread in [4, 15, 30, 45, 70, 120, 1000]:
        yield zero + random.normal(0, spread, shape)
    for share in [0.002, 0.02, 0.3]:
        outliers = random.choice([0, 255], shape)
        yield np.where(random.random(shape) < share, outliers, zero + random.normal(0, 3, shape))
    for level in [15, 16, 17, 31, 32, 33, 41, 42, 43, 44, 45, 46, 63, 64, 65, 127, 128, 129, 255]:
        for sign in [-1, 1] if zero else [1]:
            yield np.full(shape, zero + sign * level)
            yield zero + sign * level * (random.random((*shape[:-1], 1)) < 0.05) * np.ones(shape)


def make_weights(shape):
    """The first filters make each sum as large as it can be."""
    for low, high in [(-128, 127), (-64, 64), (-90, 90), (-49, 49)]:
        weights = random.integers(low, high + 1, shape)
        weights[0], weights[1] = low, high
        yield weights.astype(np.int8)


def check(body, signature, weights, shape, zero, oracle, is_constant=True):
    constants = {"z": np.uint8(zero), **({"w": weights} if is_constant else {})}
    model = parse(f"{signature} {{ y = {body} }}", **constants).SerializeToString()
    for session in open_sessions(model):
        for x in make_inputs(shape, zero):
            x = np.clip(np.rint(x), 0, 255).astype(np.uint8)
            (y,) = session.run(None, {"x": x} if is_constant else {"x": x, "w": weights})
            expected = oracle(x.astype(np.int64) - zero, weights.astype(np.int64))
            np.testing.assert_array_equal(y, expected, f"{body}, zero point {zero}")


def convolve(x, w):
    padded = np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))
    return np.einsum("nchwij,fcij->nfhw", windows, w)


PRODUCT = "MatMulInteger(x, w, z)"
for zero in [0, 9, 21, 128, 255]:
    result = f"=> (int32[n, {COLUMNS}] y)"
    for w in make_weights((COLUMNS, DEPTH)):
        check(PRODUCT, f"(uint8[n, {DEPTH}] x) {result}", w.T, (ROWS, DEPTH), zero, np.matmul)
    w = next(make_weights((COLUMNS, DEPTH))).T
    signature = f"(uint8[n, {DEPTH}] x, int8[{DEPTH}, {COLUMNS}] w) {result}"
    check(PRODUCT, signature, w, (ROWS, DEPTH), zero, np.matmul, is_constant=False)

for zero, channels in [(0, 16), (7, 24), (100, 44), (100, 32)]:
    signature = f"(uint8[1, {channels}, 7, 9] x) => (int32[1, 19, 7, 9] y)"
    body = "ConvInteger<pads = [1, 1, 1, 1]>(x, w, z)"
    for w in list(make_weights((19, channels, 3, 3)))[::3]:
        check(body, signature, w, (1, channels, 7, 9), zero, convolve)
