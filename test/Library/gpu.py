# RUN: %python %s %t %{build}/lib/libQDialectHipEmulator.so
"""A GPU's library takes the host's memory, or the device's and a stream."""

import ctypes
import sys

import numpy as np
from compiled import Compiled, Input, Output, read, sizes, write
from numpy.testing import assert_array_equal
from onnx_models import parse, reference
from tool_runner import enter_empty_folder

enter_empty_folder()
hip = ctypes.CDLL(sys.argv[2])
hip.hipEmulatorSetChip(b"gfx942")
random = np.random.default_rng(0)

product = parse(
    """(uint8[n, 32] x, int32[p, 16] past) => (int32[n, 16] y, int32[t, 16] present) {
        y = MatMulInteger(x, w)
        present = Concat<axis = 0>(past, y)
    }""",
    w=random.integers(-128, 128, (32, 16), np.int8),
)
x = random.integers(0, 256, (3, 32), np.uint8)
cache = np.zeros((8, 16), np.int32)
expected = reference(product, {"x": x, "past": cache[:0]})[0]

model = Compiled(product, "--target=gfx942", "--keep-caches=past=present")
assert model.table.target == b"gfx942"
y, zero, length = np.zeros_like(expected), np.array(0), np.array(0)
arguments = [read(x), read(cache), read(zero)], [write(y), Output(), write(length)]

model.table.useHipLibrary(model.context, b"./missing.so")
assert "cannot load the HIP runtime" in model.call(*arguments)
model.table.useHipLibrary(model.context, sys.argv[2].encode())
assert model.call(*arguments) is None
assert_array_equal(y, expected)
assert_array_equal(cache[:length], expected)


def upload(array):
    device, size = ctypes.c_void_p(), ctypes.c_size_t(array.nbytes)
    assert hip.hipMalloc(ctypes.byref(device), size) == 0
    assert hip.hipMemcpyHtoD(device, array.ctypes, size) == 0
    return Input(device, array.nbytes, sizes(*array.shape))


def download(device, like):
    array, size = np.empty_like(like), ctypes.c_size_t(like.nbytes)
    assert hip.hipMemcpyDtoHAsync(array.ctypes, ctypes.c_void_p(device), size, stream) == 0
    assert hip.hipStreamSynchronize(stream) == 0
    return array


stream = ctypes.c_void_p()
assert hip.hipStreamCreate(ctypes.byref(stream)) == 0
inputs, result = [upload(x), upload(cache), upload(length)], upload(np.zeros_like(y))
outputs = [Output(result.data, y.nbytes), Output(), Output()]
assert model.call(inputs, outputs, stream) is None
assert_array_equal(download(result.data, y), expected)
assert_array_equal(download(inputs[1].data, cache)[:6], np.concatenate([expected, expected]))
assert download(model.outputs[2].data, length) == 6

lent = Input(model.outputs[2].data, 8)
assert "got the last run's output" in model.call([*inputs[:2], lent], outputs, stream)
outputs[0].capacity -= 1
assert "expected a buffer of at least 192 bytes" in model.call(inputs, outputs, stream)
model.table.destroyContext(model.context)
