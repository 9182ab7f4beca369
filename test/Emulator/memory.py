# RUN: %python %s %{build}/lib/libQDialectHipEmulator.so
"""Loads and stores of every width, barriers, and what the counters say about them."""

import sys

import numpy as np
from emulated_gpu import CHIPS, Gpu, compile_kernels
from numpy.testing import assert_array_equal

random = np.random.default_rng(0)

# The bytes of an element, the stride in elements, and the cycles that 32 lanes lose.
CONFLICTS = [
    (4, 0, 0),
    (4, 1, 0),
    (4, 2, 1),
    (4, 32, 31),
    (4, 33, 0),
    (1, 1, 0),
    (1, 8, 1),
    (8, 1, 0),
    (8, 2, 2),
    (16, 1, 0),
    (16, 8, 28),
    (16, 9, 0),
]

for chip in CHIPS:
    print(chip)
    gpu = Gpu(sys.argv[1], chip)
    gpu.load(compile_kernels("memory.c", chip))

    for size in (1, 2, 4, 8, 12, 16):
        data = random.integers(0, 256, 1 + 3 * 128 * size, np.uint8)
        expected = data[1:].reshape(3, 128, size)[:, ::-1].flatten()
        gpu.run(f"reverse{size}", 3, 128, data)
        assert_array_equal(data[1:], expected)

    for name in ("near4", "far4", "near8", "far8"):
        data = np.frombuffer(bytearray(random.bytes(256 * int(name[-1]))), f"u{name[-1]}")
        expected = data[::-1].copy()
        gpu.run(name, 1, 128, data)
        assert_array_equal(data, expected)

    lane = np.arange(64)
    small = random.integers(-128, 128, 64, np.int8)
    pairs = random.integers(-30000, 30000, (64, 2), np.int16)
    sums, high = pairs.copy(), np.zeros(64, np.int16)
    gpu.run("halves", 1, 64, small, sums, high)
    assert_array_equal(high, pairs[:, 1])
    assert_array_equal(sums, pairs + np.stack([small[::-1], small[lane ^ 1]], axis=1))

    data = lane.astype(np.uint32)
    gpu.run("flat", 1, 64, data)
    assert_array_equal(data, np.where(lane % 2, 1063 - lane, lane))

    gpu.run("longBranch", 2, 1, data)
    assert_array_equal(data[:2], 5)

    gpu.run("sizes", 3, 70, data)
    assert_array_equal(data[:2], [70, 210])

    for size, stride, lost in CONFLICTS:
        before = gpu.counters()
        gpu.run(f"strided{size}", 1, 32, np.zeros(32 * size, np.uint8), stride)
        after = gpu.counters()
        assert after.conflicts - before.conflicts == 2 * lost, (size, stride)
        # Scalar loads fetch the 12 bytes of arguments, perhaps as 16.
        assert after.global_bytes - before.global_bytes - 2 * 32 * size in (12, 16)
        assert after.launches - before.launches == 1
        assert after.matrix == before.matrix and 5 < after.other - before.other < 50
