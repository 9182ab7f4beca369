# RUN: %python %s %t
"""Q/DQ of each integer type, bit for bit against the operations' formulas."""

from Inputs.quantized import check_quantization_with

check_quantization_with("i2", "ui2", "i4", "ui4", "i8", "ui8", "i16", "ui16", "i32", "ui32")
