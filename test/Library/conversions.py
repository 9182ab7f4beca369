# RUN: clang -std=c++20 -O2 -fPIC -c %{source}/runtime/Library/Conversions.cpp -o %t.o
# RUN: clang -shared -fPIC -nostdlib -Wl,-Bsymbolic %S/Inputs/conversions.c %t.o -o %t.so
# RUN: %python %s %t.so
"""The runtime converts 16-bit floats as NumPy does, at each value and on each side of each tie."""

import ctypes
import sys

import numpy as np
from ml_dtypes import bfloat16

library = ctypes.CDLL(sys.argv[1])
np.seterr(all="ignore")


def check(function, values, dtype):
    actual, expected = np.empty(values.shape, dtype), values.astype(dtype)
    getattr(library, f"map{function}")(values.ctypes, actual.ctypes, values.size)
    np.testing.assert_array_equal(actual.astype(float), expected.astype(float))
    np.testing.assert_array_equal(np.signbit(actual), np.signbit(expected))


def surround(narrow, wide):
    values = np.arange(2**16, dtype=np.uint16).view(narrow).astype(wide)
    ties = values[:-1] + np.diff(values) / 2
    ties = np.append(ties, np.array([65520, np.finfo(wide).max], wide))
    return np.concatenate([values, ties, np.nextafter(ties, wide(0)), np.nextafter(ties, ties * 2)])


check("__extendhfsf2", np.arange(2**16, dtype=np.uint16).view(np.float16), np.float32)
check("__truncsfhf2", surround(np.float16, np.float32), np.float16)
check("__truncdfhf2", surround(np.float16, np.float64), np.float16)
check("__truncsfbf2", surround(bfloat16, np.float32), bfloat16)
