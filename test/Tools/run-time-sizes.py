# RUN: %python %s %t
"""Sizes that are read from an input are checked before anything is allocated or read."""

from pathlib import Path

import numpy as np
from tool_runner import enter_empty_folder, refuse, run

PAD = "q.pad %x mode reflect low [%n] high [0] : tensor<?xi64> -> tensor<?xi64>"
SORT = "q.sort %x [%n] : tensor<?xi64> -> tensor<?xi64>"
IOTA = "q.iota [%n] : tensor<?xi64>"
# The operation, the length of its input, the size, and what the message is about.
CASES = [
    (PAD, 3, -1, "the padding of axis 0"),
    (PAD, 3, 2**63 - 1, "the padding of axis 0"),
    (PAD, 0, 1, "the size of axis 0"),
    (SORT, 3, 4, "the number of elements to take"),
    (SORT, 3, -1, "the number of elements to take"),
    (IOTA, 3, -1, "q.iota"),
    (IOTA, 3, 2**47, "memory"),
    (IOTA, 3, 2**61, "a tensor"),
]
COMMAND = ["q-run", "model.mlir", "--input=x.npy", "--input=size.npy"]


def write(operation, length, size, source="%size"):
    Path("model.mlir").write_text(f"""
    func.func @main(%x: tensor<?xi64>, %size: tensor<i64>) -> tensor<?xi64> {{
      %computed = q.elementwise abs %size : (tensor<i64>) -> tensor<i64>
      %n = q.to_size {source}, 0 : tensor<i64>
      %y = {operation}
      return %y : tensor<?xi64>
    }}""")
    np.save("x.npy", np.arange(length, dtype=np.int64))
    np.save("size.npy", np.int64(size))


enter_empty_folder()
for *case, wanted in CASES:
    write(*case)
    for target in ["evaluator", "host"]:
        message = refuse(*COMMAND, f"--target={target}")
        assert wanted in message, (case, target, message)

# A size may also come from a kernel.
write(IOTA, 0, -3, source="%computed")
for target in ["evaluator", "host"]:
    assert run(*COMMAND, f"--target={target}").stdout == "output_0: int64[3] = [0, 1, 2]\n"
