# RUN: %python %s %t
"""Casts of 16-, 32- and 64-bit floats, bit for bit against the formats' definitions."""

from Inputs.casts import check_casts_from

check_casts_from("f16", "bf16", "f32", "f64")
