# RUN: %python %s %t
"""Casts of 8- and 16-bit integers, bit for bit against the formats' definitions."""

from Inputs.casts import check_casts_from

check_casts_from("i8", "ui8", "i16", "ui16")
