# REQUIRES: cross-aarch64
# RUN: %python %s %t %S/Inputs/bytes-to-sums.c
"""The sdot tiles give NumPy's sums, with qemu running the real instructions."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
from onnx_models import parse
from tool_runner import enter_empty_folder, run

enter_empty_folder()
random = np.random.default_rng(0)
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", "neoverse-n1"]


def check(node, x, w, expected):
    signature = f"(uint8{list(x.shape)} x) => (int32{list(expected.shape)} y)"
    onnx.save(parse(f"{signature} {{ y = {node}(x, w, z) }}", w=w, z=np.uint8(77)), "model.onnx")
    compile_ = ["q-compile", "model.onnx", "--target=neoverse-n1"]
    assert "sdot" in run(*compile_, "--emit=asm").stdout
    run(*compile_, "-o", "model.o")
    subprocess.run(["aarch64-linux-gnu-gcc", "-I.", sys.argv[2], "model.o", "-lm"], check=True)
    sums = subprocess.check_output([*QEMU, Path("a.out").resolve()], input=x.tobytes())
    np.testing.assert_array_equal(np.frombuffer(sums, np.int32), expected.ravel())


def make(x_shape, w_shape):
    return random.integers(0, 256, x_shape, np.uint8), random.integers(-128, 128, w_shape, np.int8)


x, w = make((29, 131), (131, 45))
check("MatMulInteger", x, w, (x.astype(int) - 77) @ w)

for filters, channels, formula in [(21, 10, "nchwij,fcij->nfhw"), (10, 1, "nchwij,cxij->nchw")]:
    x, w = make((2, 10, 9, 11), (filters, channels, 3, 3))
    padded = np.pad(x.astype(int) - 77, [(0, 0), (0, 0), (1, 1), (1, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))
    node = f"ConvInteger<pads = [1, 1, 1, 1], group = {10 // channels}>"
    check(node, x, w, np.einsum(formula, windows, w.astype(int)))
