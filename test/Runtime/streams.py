# RUN: %python %s %t %{build}/lib/libQDialectHipEmulator.so
"""Compiled models run on a caller's stream. The host cannot read the emulator's pointers."""

import sys
from ctypes import byref, c_size_t, c_void_p

import numpy as np
from compiled import Compiled, Input, Output, sizes
from emulated_gpu import Gpu
from numpy.testing import assert_allclose, assert_array_equal
from onnx_models import parse, runtime
from tool_runner import enter_empty_folder

enter_empty_folder()
gpu = Gpu(sys.argv[2], "gfx1100")
stream = c_void_p()
gpu.call("hipStreamCreate", byref(stream))
random = np.random.default_rng(0)


def compile_model(model, *flags):
    compiled = Compiled(model, "--target=gfx1100", *flags)
    compiled.table.useHipLibrary(compiled.context, sys.argv[2].encode())
    return compiled


def upload(array, offset=0):
    """The allocation ends with the array, so that an access beyond it is an error."""
    address = gpu.allocate(array.nbytes + offset).value + offset
    gpu.call("hipMemcpyHtoD", c_void_p(address), array.ctypes, c_size_t(array.nbytes))
    return Input(address, array.nbytes, sizes(*array.shape))


def download(address, shape, dtype=np.float32):
    array = np.zeros(shape, dtype)
    gpu.call("hipMemcpyDtoH", array.ctypes, c_void_p(address), c_size_t(array.nbytes))
    return array


# One size comes from an input, before the run begins, and another from a kernel.
model = parse(
    """(float[3] x, int64[2] shape) => (float[a, b] y, int64[2, n] where) {
        y = Expand(x, shape)
        where = NonZero(y)
    }"""
)
compiled = compile_model(model)
for rows, queue in [(2, stream), (40, 0), (5, stream)]:
    feeds = {"x": np.float32([1, 0, rows]), "shape": np.int64([rows, 3])}
    outputs = [Output(gpu.allocate(2000), 2000, sizes(0, 0)), Output(None, 0, sizes(0, 0))]
    message = compiled.call([upload(x, offset=1) for x in feeds.values()], outputs, queue)
    assert message is None, message
    for output, expected in zip(compiled.outputs, runtime(model, feeds), strict=True):
        assert_array_equal(download(output.data, output.shape[:2], expected.dtype), expected)

# A cache is extended in the caller's buffer, whether or not that is aligned.
model = parse(
    """(float[1, 2, s, 6] x, float[1, 2, p, 6] past_key)
    => (float[1, 2, s, t] y, float[1, 2, t, 6] present_key) {
        present_key = Concat<axis = 2>(past_key, x)
        keys = Transpose<perm = [0, 1, 3, 2]>(present_key)
        y = MatMul(x, keys)
    }"""
)
compiled = compile_model(model, "--keep-caches")
for offset in [0, 4]:
    cache = upload(np.zeros((1, 2, 5, 6), np.float32), offset)
    past = np.zeros((1, 2, 0, 6), np.float32)
    length = upload(np.array(0))
    for count in [3, 1, 1]:
        x = random.standard_normal((1, 2, count, 6), np.float32)
        y, past = runtime(model, {"x": x, "past_key": past})
        new_length = upload(np.array(-1))
        outputs = [Output(), Output(), Output(new_length.data, 8)]
        message = compiled.call([upload(x), cache, length], outputs, stream)
        assert message is None, message
        length = new_length
        assert_allclose(download(compiled.outputs[0].data, y.shape), y, atol=1e-5)
        assert compiled.outputs[1].data == cache.data
    assert_array_equal(download(cache.data, past.shape), past)
    assert "no room" in compiled.call([upload(x), cache, length], outputs, stream)

gpu.call("hipStreamDestroy", stream)
assert "the stream does not exist" in compiled.call([upload(x), cache, length], outputs, stream)
compiled.table.destroyContext(compiled.context)
