# RUN: %python %s %{build}/lib/libQDialectHipEmulator.so
"""The HIP functions keep HIP's rules, and return its codes."""

import os
import sys
from ctypes import addressof, byref, c_float, c_int, c_size_t, c_void_p, create_string_buffer

import numpy as np
from emulated_gpu import Gpu, compile_kernels, fails

gpu = Gpu(sys.argv[1], None)
count = c_int(7)
with fails(100, "no ROCm-capable device"):
    gpu.call("hipGetDeviceCount", byref(count))
assert count.value == 0
os.environ["QDIALECT_EMULATED_CHIP"] = "gfx600"
with fails(100, "does not know the chip 'gfx600'"):
    gpu.call("hipInit", 0)

os.environ["QDIALECT_EMULATED_CHIP"] = "gfx942"
properties = create_string_buffer(1472)
gpu.call("hipGetDevicePropertiesR0600", properties, 0)
assert properties.raw[1160:].startswith(b"gfx942:sramecc+:xnack-\0")
with fails(101, "invalid device ordinal"):
    gpu.call("hipSetDevice", 1)

image = compile_kernels("faults.c", "gfx1151", "-mcode-object-version=5")
with fails(209, "no kernel image"):
    gpu.load(image)
with fails(200, "not a linked AMD GPU code object"):
    gpu.load(b"text")
gpu = Gpu(sys.argv[1], "gfx1151")
gpu.load(image)
with fails(500, "no kernel 'absent'"):
    gpu.kernel("absent")

os.environ["QDIALECT_EMULATED_MEMORY"] = "1000"
pointer = gpu.allocate(600)
with fails(2, "out of memory"):
    gpu.allocate(600)
host = np.zeros(151, np.float32)
gpu.call("hipMemcpyDtoH", c_void_p(host.ctypes.data), pointer, c_size_t(600))
assert np.isnan(host[:150]).all()
with fails(1, "copies 604 bytes at offset 0, outside an allocation of 600 bytes"):
    gpu.call("hipMemcpyDtoH", c_void_p(host.ctypes.data), pointer, c_size_t(604))
gpu.call("hipFree", pointer)
with fails(1, "not from hipMalloc"):
    gpu.call("hipFree", pointer)
pointer = gpu.allocate(600)
del os.environ["QDIALECT_EMULATED_MEMORY"]

for workgroups, items in [(0, 64), (1, 0), (1, 1025), (2**26, 64)]:
    with fails(1, "cannot launch"):
        gpu.run("small", workgroups, items, host)
with fails(719, "compiled for 64 work-items, got 65"):
    gpu.run("small", 1, 65, host)
with fails(1, "needs 65537 bytes of LDS, but the chip has 65536"):
    gpu.run("small", 1, 64, host, lds=65537)
with fails(1, "takes 16 bytes of arguments, got 8"):
    gpu.run("store", 1, 64, host)

stream, kernel, size = c_void_p(), gpu.kernel("small"), c_size_t(8)
gpu.call("hipStreamCreate", byref(stream))


def launch(argument, height=1, end=3):
    extra = (c_void_p * 5)(1, addressof(argument), 2, addressof(size), end)
    gpu.call("hipModuleLaunchKernel", kernel, 1, height, 1, 64, 1, 1, 0, stream, None, extra)


with fails(1, "malformed"):
    launch(pointer, end=0)
with fails(801, "only one-dimensional grids"):
    launch(pointer, height=2)

# A fault comes from the call that waits, and not from the launch.
launch(c_void_p(0))
launch(pointer)
with fails(719, "outside every allocation"):
    gpu.call("hipStreamSynchronize", stream)

source, target = gpu.allocate(8), gpu.allocate(8)
gpu.call("hipMemcpyHtoD", source, b"contents", c_size_t(8))
gpu.call("hipMemcpyDtoDAsync", target, source, c_size_t(8), stream)
gpu.call("hipMemcpyDtoH", properties, target, c_size_t(8))
assert properties.raw.startswith(b"contents")
with fails(1, "outside every allocation"):
    gpu.call("hipMemcpyDtoDAsync", target, properties, c_size_t(8), stream)
with fails(1, "overlap"):
    gpu.call("hipMemcpyDtoDAsync", c_void_p(source.value + 2), source, c_size_t(4), stream)

start, end, untimed, elapsed = c_void_p(), c_void_p(), c_void_p(), c_float()
for event, flags in [(start, 0), (end, 0), (untimed, 2)]:
    gpu.call("hipEventCreateWithFlags", byref(event), flags)
gpu.call("hipEventRecord", start, stream)
gpu.call("hipEventRecord", untimed, None)
for event in [end, untimed]:
    with fails(400, "the event has no time"):
        gpu.call("hipEventElapsedTime", byref(elapsed), start, event)
launch(pointer)
gpu.call("hipEventRecord", end, stream)
gpu.call("hipEventElapsedTime", byref(elapsed), start, end)
assert elapsed.value > 0
gpu.call("hipEventDestroy", end)
with fails(400, "the event does not exist"):
    gpu.call("hipStreamWaitEvent", stream, end, 0)

gpu.call("hipModuleUnload", gpu.module)
with fails(400, "not loaded"):
    launch(pointer)
gpu.call("hipStreamDestroy", stream)
with fails(709, "the stream does not exist"):
    gpu.call("hipStreamSynchronize", stream)
