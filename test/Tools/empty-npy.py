# RUN: %python %s %t
"""An empty array takes no time to read or to move, however many rows it has."""

import numpy as np
import onnx
from onnx_models import TARGETS, parse
from tool_runner import enter_empty_folder, run

enter_empty_folder()
onnx.save(parse("(float[n,m] x) => (y) { y = Concat<axis = 1>(x, x) }"), "model.onnx")
np.save("x.npy", np.empty((2**46, 0), np.float32))
for target in TARGETS:
    result = run("q-run", "model.onnx", "--input=x.npy", f"--target={target}")
    assert f"float32[{2**46}, 0] = []" in result.stdout
