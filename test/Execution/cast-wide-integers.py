# RUN: %python %s %t
"""Casts of 32- and 64-bit integers, bit for bit against the formats' definitions."""

from Inputs.casts import check_casts_from

check_casts_from("i32", "ui32", "i64", "ui64")
