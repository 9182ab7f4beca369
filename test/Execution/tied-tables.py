# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""An embedding that equals a product's blocked weights is stored once, and read correctly."""

import itertools
import re
import subprocess

import numpy as np
import onnx
import qdialect
from numpy.testing import assert_allclose, assert_array_equal
from onnx_models import parse

RANDOM = np.random.default_rng(0)
ROWS, DEPTH, BLOCK = 77, 128, 32


def make_model(bits, level, table, weights, scales):
    layout = f"bits = {bits}, block_size = {BLOCK}"
    return parse(
        f"""(int64[n] ids) => (float[n, {DEPTH}] x, float[n, {ROWS}] y) {{
            x = com.microsoft.GatherBlockQuantized<{layout}>(table, ids, scales)
            y = com.microsoft.MatMulNBits
                <K = {DEPTH}, N = {ROWS}, accuracy_level = {level}, {layout}>(x, weights, scales)
        }}""",
        table=table,
        weights=weights.reshape(ROWS, DEPTH // BLOCK, -1),
        scales=scales,
    )


def dequantize(packed, bits, scales):
    codes = (packed[..., np.newaxis] >> np.arange(0, 8, bits)) % 2**bits
    steps = np.float32(codes.reshape(ROWS, DEPTH) - 2 ** (bits - 1))
    return steps * np.repeat(scales, BLOCK, axis=1)


def count_weights(model):
    onnx.save(model, "model.onnx")
    command = "q-translate --import-onnx model.onnx | q-opt --q-to-llvm"
    code = subprocess.check_output(command, shell=True, text=True)
    return int(re.search(r"q\.weights = .*? : tensor<(\d+)xi8>", code)[1])


for bits, level in itertools.product([2, 4, 8], [0, 4]):
    weights = RANDOM.integers(0, 256, (ROWS, DEPTH * bits // 8), np.uint8)
    scales = RANDOM.random((ROWS, DEPTH // BLOCK), np.float32)
    other = weights.copy()
    other[-1, -1] ^= 128
    ids = RANDOM.permutation(ROWS)
    sizes = []
    for table in [weights, other]:
        model = make_model(bits, level, table, weights, scales)
        x, y = qdialect.InferenceSession(model.SerializeToString()).run(None, {"ids": ids})
        assert_array_equal(x, dequantize(table, bits, scales)[ids])
        expected = x @ dequantize(weights, bits, scales).T
        assert_allclose(y, expected, atol=(0.01 if level else 1e-5) * np.abs(expected).max())
        sizes.append(count_weights(model))
    assert sizes[1] - sizes[0] >= weights.nbytes, (bits, level, sizes)
