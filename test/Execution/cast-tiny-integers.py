# RUN: %python %s %t
"""Casts of booleans and of 2- and 4-bit integers, bit for bit against the formats' definitions."""

from Inputs.casts import check_casts_from

check_casts_from("i1", "i2", "ui2", "i4", "ui4")
