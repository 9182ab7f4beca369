# RUN: %python %s %{build}/lib/libQDialectHipEmulator.so
"""Each matrix instruction gives NumPy's product, in the lane layouts of AMD's manuals."""

import re
import sys

import ml_dtypes
import numpy as np
from emulated_gpu import Gpu, compile_kernels, fails
from numpy.testing import assert_array_equal

KERNELS = {"gfx90a": 5, "gfx942": 9, "gfx950": 13, "gfx1100": 6, "gfx1201": 10}
random = np.random.default_rng(0)


def sample(name, chip, shape):
    if name in ("i8", "u8"):
        return random.integers(0, 256, shape).astype(f"{name[0]}1")
    is_fnuz = chip == "gfx942"
    dtype = {
        "f16": np.float16,
        "bf16": ml_dtypes.bfloat16,
        "f32": np.float32,
        "fp8": ml_dtypes.float8_e4m3fnuz if is_fnuz else ml_dtypes.float8_e4m3fn,
        "bf8": ml_dtypes.float8_e5m2fnuz if is_fnuz else ml_dtypes.float8_e5m2,
    }[name]
    # These sum exactly, in any order.
    return (random.integers(-64, 64, shape) / 8).astype(dtype)


def layout(chip, lanes, size, depth):
    """Returns, for each lane, its row of A, its positions in K and its rows of the result."""
    lane = np.arange(lanes)[:, None]
    group, r = lane // size, np.arange(size * size // lanes)
    run = depth * size // lanes
    along = run * group + np.arange(run)
    if chip == "gfx1100":
        return lane % size, np.arange(depth), 2 * r + group
    if chip == "gfx1201":
        return lane % size, along, 8 * group + r
    return lane % size, along, 8 * (r // 4) + 4 * group + r % 4


for chip, count in KERNELS.items():
    image = compile_kernels("matrix.c", chip)
    gpu = Gpu(sys.argv[1], chip)
    gpu.load(image)
    names = set(re.findall(r"\0([a-z]+\d+_[a-z]+\d+_\d+x\d+)\.kd", image.decode("latin-1")))
    assert len(names) == count, names
    for name in sorted(names):
        first, second, shape = name.split("_")
        size, depth = map(int, shape.split("x"))
        a, bt = sample(first, chip, (size, depth)), sample(second, chip, (size, depth))
        c = random.integers(-999, 999, (size, size)).astype("i4" if first[0] in "iu" else "f4")
        expected = a.astype(float) @ bt.astype(float).T + c

        own, along, rows = layout(chip, gpu.lanes, size, depth)
        operands = a[own, along], bt[own, along], c[rows, own]
        before = gpu.counters().matrix
        gpu.run(name, 1, gpu.lanes, *operands)
        assert_array_equal(operands[2], expected[rows, own], f"{name} on {chip}")
        assert gpu.counters().matrix == before + 1

    # Only gfx90a reads subnormal inputs as zero.
    own, along, rows = layout(chip, gpu.lanes, 16, 16)
    tiny, sums = np.full((16, 16), 2.0**-20, np.float16)[own, along], np.zeros(rows.shape, "f4")
    gpu.run("f16_f16_16x16", 1, gpu.lanes, tiny, tiny, sums)
    assert_array_equal(sums, 0 if chip == "gfx90a" else 2.0**-36)

    with fails(719, "a matrix instruction needs all lanes to be active"):
        gpu.run(name, 1, gpu.lanes - 1, *operands)
    if chip == "gfx1100":
        operands[0][20, 0] ^= 1
        with fails(719, "lanes 16 to 31 do not repeat the operands of lanes 0 to 15"):
            gpu.run(name, 1, gpu.lanes, *operands)
