"""Runs every case of arithmetic.c on an emulated chip and on the host, and compares the bits."""

import ctypes
import re
import subprocess
import sys

import numpy as np
from emulated_gpu import C_FLAGS, INPUTS, Gpu, compile_kernels

COUNT = 2048
library, chip, host_library = sys.argv[1:]
random = np.random.default_rng(0)


def dtype_of(name):
    return np.dtype(f"{name[0]}{int(name[1:]) // 8}")


def samples(dtype):
    """Mixes arbitrary bits, small numbers and the edges of the type."""
    bits = np.frombuffer(random.bytes(COUNT * dtype.itemsize), dtype)
    small = random.integers(-40, 40, COUNT)
    if dtype.kind == "f":
        info = np.finfo(dtype)
        edges = [0, 1, np.inf, np.nan, info.max, info.tiny, info.smallest_subnormal]
        edges = np.array(edges + [-edge for edge in edges], dtype)
        # What a signalling NaN does to `min` and `max` is not specified.
        bits = np.where(np.isnan(bits), dtype.type(np.nan), bits)
        small, medium = small / 4, random.normal(0, 100, COUNT)
    else:
        info = np.iinfo(dtype)
        edges = np.array([0, 1, info.min, info.max, info.max // 2 + 1], dtype)
        medium = bits >> random.integers(0, info.bits, COUNT).astype(dtype)
    kinds = [bits, bits, small.astype(dtype), medium.astype(dtype), random.choice(edges, COUNT)]
    return np.choose(random.integers(0, len(kinds), COUNT), kinds)


def differences(actual, expected):
    unsigned = f"u{actual.itemsize}"
    both_nan = np.isnan(actual) & np.isnan(expected)
    return np.flatnonzero((actual.view(unsigned) != expected.view(unsigned)) & ~both_nan)


build = ["clang", *C_FLAGS, "-O1", "-shared", "-fPIC", INPUTS / "arithmetic.c", "-lm"]
subprocess.check_call([*build, "-o", host_library])
host = ctypes.CDLL(host_library)
image = compile_kernels("arithmetic.c", chip)
gpu = Gpu(library, chip)
gpu.load(image)

cases = sorted(set(re.findall(r"([a-z]+_[iuf]\d+_[iuf]\d+)_lane\.kd", image.decode("latin-1"))))
wrong = 0
for case in cases:
    source, result = map(dtype_of, case.split("_")[1:])
    inputs = [samples(source) for _ in range(3)]
    expected = np.zeros(COUNT, result)
    pointers = [ctypes.c_void_p(array.ctypes.data) for array in (*inputs, expected)]
    getattr(host, f"{case}_host")(*pointers, COUNT)
    for way, each in {"lane": 64, "four": 256, "wave": 1}.items():
        actual = np.zeros(COUNT // 8 if way == "wave" else COUNT, result)
        gpu.run(f"{case}_{way}", len(actual) // each, min(each, 64), *inputs, actual)
        for at in differences(actual, expected[: len(actual)])[:1]:
            operands = ", ".join(str(array[at]) for array in inputs)
            print(f"{case}_{way}({operands}) is {actual[at]}, expected {expected[at]}")
            wrong += 1
print(f"{len(cases)} cases, {wrong} wrong")
sys.exit(wrong > 0 or not cases)
