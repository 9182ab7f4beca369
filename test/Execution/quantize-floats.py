# RUN: %python %s %t
"""Q/DQ of each 4- and 8-bit float, bit for bit against the operations' formulas."""

from Inputs.quantized import check_quantization_with

check_quantization_with("f4E2M1FN", "f8E4M3FN", "f8E4M3FNUZ", "f8E5M2", "f8E5M2FNUZ")
