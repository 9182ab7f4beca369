# RUN: %python %s %t
"""In a .npy file, a type that NumPy lacks is held in float32, int8 or uint8."""

from pathlib import Path

import numpy as np
from tool_runner import enter_empty_folder, refuse, run

# The name in messages, values that the type holds, and one that it does not.
CASES = {
    "bf16": ("bfloat16", np.float32([-256, np.inf, np.nan]), 257),
    "f8E4M3FN": ("float8_e4m3fn", np.float32([-448, 2**-9, np.nan]), np.inf),
    "f8E5M2FNUZ": ("float8_e5m2fnuz", np.float32([-57344, 0, 1.25]), 1.125),
    "f4E2M1FN": ("float4_e2m1fn", np.float32([-6, 0.5, 3]), np.nan),
    "f8E8M0FNU": ("float8_e8m0fnu", np.float32([2**-127, 1, 2**127]), 0),
    "i4": ("int4", np.int8([-8, -1, 7]), 8),
    "ui4": ("uint4", np.uint8([0, 8, 15]), 16),
    "i2": ("int2", np.int8([-2, -1, 1]), -3),
    "ui2": ("uint2", np.uint8([0, 2, 3]), 4),
}
COMMAND = ["q-run", "model.mlir", "--input=x.npy", "--output-dir=.", "--output-format=npy"]


def check_round_trip(element, values):
    kind = f"tensor<?x{element}>"
    Path("model.mlir").write_text(f"""func.func @main(%x: {kind}) -> ({kind}, tensor<?xf64>) {{
      %wide = q.cast %x : {kind} -> tensor<?xf64>
      return %x, %wide : {kind}, tensor<?xf64>
    }}""")
    np.save("x.npy", values)
    run(*COMMAND)
    np.testing.assert_array_equal(np.load("output_0.npy"), values, strict=True)
    np.testing.assert_array_equal(np.load("output_1.npy"), values.astype(np.float64), strict=True)


def expect_refusal(values, *parts):
    np.save("x.npy", values)
    message = refuse(*COMMAND)
    assert all(part in message for part in parts), message


enter_empty_folder()
for element, (name, values, inexact) in CASES.items():
    check_round_trip(element, values)
    expect_refusal(np.array([inexact], values.dtype), "x.npy", f"values that {name} holds exactly")
    expect_refusal(np.float64([1]), name, "float64")

# NumPy has this one, so nothing stands in for it.
check_round_trip("f16", np.float16([-65504, 2**-24, np.nan]))
expect_refusal(np.float32([1]), "float16", "float32")
