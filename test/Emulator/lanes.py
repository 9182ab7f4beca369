# RUN: %python %s %{build}/lib/libQDialectHipEmulator.so
"""Instructions that work across the lanes of a wave, or across the bytes of a lane."""

import sys

import numpy as np
from emulated_gpu import CHIPS, Gpu, compile_kernels
from numpy.testing import assert_array_equal


def expectations(chip, x):
    lane = np.arange(len(x))
    row, column = lane & ~15, lane % 16

    def dot(first, second):
        products = x.view(first).astype(int) * (~x).view(second)
        return (products.reshape(-1, 4).sum(axis=1) + 5).astype(np.uint32)

    yield "lane", lane
    yield "first", np.where(lane < 3, 0, x[3])
    yield "read", x[21]
    yield "write", np.where(lane == 21, 7, x)
    yield "ballot", np.sum(x & 1)
    yield "permute", x[(3 * lane + 5) % len(x)]
    yield "swizzleXor", x[lane ^ 20]
    yield "swizzleQuad", x[lane ^ 3]
    yield "quad", x[lane ^ 3]
    yield "shiftLeft", np.where(column < 13, np.roll(x, -3), 7)
    yield "shiftRight", np.where(column >= 3, np.roll(x, 3), 0) + x
    yield "rotate", x[row + (column - 3) % 16]
    yield "mirror", np.where((row == 16) & (column % 8 < 4), x[lane ^ 15], 7)
    yield "halfMirror", x[lane ^ 7]
    yield "unsignedDot", dot(np.uint8, np.uint8)
    yield "signedDot", dot(np.int8, np.int8)
    if chip.startswith("gfx9"):
        yield "broadcast15", np.where(lane & 16, x[row - 1], 7)
        yield "broadcast31", np.where(lane & 32, x[31], 7)
        yield "accumulator", x
    else:
        yield "share", x[row + 3]
        yield "otherRow", x[lane ^ 31]
        yield "eight", x[lane ^ 7]
    if chip == "gfx950":
        yield "swap16", np.where(lane & 16, ~x[lane ^ 16], x)
        yield "swap32", np.where(lane & 32, ~x, x[lane ^ 32])
    if chip.startswith(("gfx11", "gfx12")):
        yield "mixedDot", dot(np.uint8, np.int8)


for chip in CHIPS:
    gpu = Gpu(sys.argv[1], chip)
    gpu.load(compile_kernels("lanes.c", chip))
    x = np.random.default_rng(0).integers(0, 2**32, gpu.lanes, np.uint32)
    for name, expected in expectations(chip, x):
        data = x.copy()
        gpu.run(name, 1, gpu.lanes, data)
        assert_array_equal(data, expected, f"{name} on {chip}")
