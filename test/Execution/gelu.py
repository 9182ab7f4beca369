# RUN: %python %s %t
"""GELU over all of float32's range, against the C library's erfc."""

import math
from pathlib import Path

import numpy as np
from tool_runner import enter_empty_folder, gpu_flags, run

enter_empty_folder()
Path("model.mlir").write_text("""
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = q.elementwise gelu %x : (tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}""")
sizes = np.concatenate([np.linspace(0, 15, 6001), np.geomspace(1e-30, 3e38, 500), [np.inf, np.nan]])
x = np.concatenate([sizes, -sizes]).astype(np.float32)
np.save("x.npy", x)
expected = np.array([each * math.erfc(-each / math.sqrt(2)) / 2 for each in x.tolist()])
for flags in [["--target=host"], *gpu_flags(["gfx1100"])]:
    run(
        "q-run",
        "model.mlir",
        "--input=input_0=x.npy",
        "--output-dir=.",
        "--output-format=npy",
        *flags,
    )
    y = np.load("output_0.npy")
    finite = np.isfinite(x)
    np.testing.assert_array_equal(y[~finite], expected[~finite])
    assert np.all(np.abs(y[finite] - expected[finite]) <= 2e-7 * np.abs(x[finite]))
    assert np.all(y[finite & (x < -15)] == 0)
