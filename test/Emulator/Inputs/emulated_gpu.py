"""Compiles kernels with clang, and runs them through the emulator's HIP functions."""

import ctypes
import re
import subprocess
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int64, c_size_t, c_void_p
from pathlib import Path

import numpy as np

CHIPS = ["gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201"]
INPUTS = Path(__file__).parent
C_FLAGS = ["-O3", "-fwrapv", "-ffp-contract=off", "-fno-math-errno", "-w"]


class HipError(Exception):
    """Reads as `code: message`."""


@contextmanager
def fails(code, pattern):
    try:
        yield
    except HipError as error:
        assert str(error).startswith(f"{code}: ") and re.search(pattern, str(error)), error
    else:
        raise AssertionError(f"expected an error with '{pattern}'")


class Counters(ctypes.Structure):
    _fields_ = tuple(
        (name, c_int64) for name in ("launches", "matrix", "other", "global_bytes", "conflicts")
    )


def compile_kernels(source, chip, *flags):
    """Returns the code object of a C file in this folder."""
    target = ["--no-default-config", "--target=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-nogpulib"]
    command = ["clang", *target, *C_FLAGS, *flags, INPUTS / source, "-o", "-"]
    return subprocess.check_output(command)


class Gpu:
    def __init__(self, library, chip):
        self.hip = ctypes.CDLL(library)
        self.hip.hipGetErrorString.restype = c_char_p
        self.hip.hipEmulatorGetCounters.restype = Counters
        self.hip.hipEmulatorSetChip(chip and chip.encode())
        self.lanes = 64 if chip and chip.startswith("gfx9") else 32
        self.module = c_void_p()

    def call(self, function, *arguments):
        if status := getattr(self.hip, function)(*arguments):
            raise HipError(f"{status}: {self.hip.hipGetErrorString(status).decode()}")

    def counters(self):
        return self.hip.hipEmulatorGetCounters()

    def load(self, image):
        self.call("hipModuleLoadData", byref(self.module), image)

    def kernel(self, name):
        kernel = c_void_p()
        self.call("hipModuleGetFunction", byref(kernel), self.module, name.encode())
        return kernel

    def allocate(self, size):
        pointer = c_void_p()
        self.call("hipMalloc", byref(pointer), c_size_t(size))
        return pointer

    def run(self, name, workgroups, items, *arguments, lds=0):
        """Arrays are copied to the device and back. Integers are passed in 64 bits."""
        words, copies = [], []
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                host, size = c_void_p(argument.ctypes.data), c_size_t(argument.nbytes)
                device = self.allocate(argument.nbytes)
                self.call("hipMemcpyHtoD", device, host, size)
                copies.append((host, device, size))
                argument = device.value
            words.append(argument)
        block = np.array(words, np.int64)
        size = c_size_t(block.nbytes)
        extra = (c_void_p * 5)(1, block.ctypes.data, 2, ctypes.addressof(size), 3)
        grid = workgroups, 1, 1, items, 1, 1
        self.call("hipModuleLaunchKernel", self.kernel(name), *grid, lds, None, None, extra)
        self.call("hipStreamSynchronize", None)
        for host, device, size in copies:
            self.call("hipMemcpyDtoH", host, device, size)
            self.call("hipFree", device)
