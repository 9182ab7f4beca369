# RUN: %python %s %t
"""A GPU indexes with 32 bits, yet an int64 index beyond them still reads the nearest end."""

from pathlib import Path

import numpy as np
from tool_runner import enter_empty_folder, gpu_flags, run

enter_empty_folder()
Path("model.mlir").write_text("""
func.func @main(%i: tensor<4xi64>) -> tensor<4xi32> {
  %table = q.constant dense<[10, 11, 12]> : tensor<3xi32>
  %0 = q.gather %table, %i {axis = 0} : (tensor<3xi32>, tensor<4xi64>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}""")
np.save("i.npy", np.int64([2**32 + 1, 2**31, 1 - 2**32, 1]))
for flags in gpu_flags(["gfx942", "gfx1100"]):
    assert "[12, 12, 10, 11]" in run("q-run", "model.mlir", "--input=i.npy", *flags).stdout
