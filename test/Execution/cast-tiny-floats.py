# RUN: %python %s %t
"""Casts of 4- and 8-bit floats, bit for bit against the formats' definitions."""

from Inputs.casts import check_casts_from

check_casts_from("f4E2M1FN", "f8E4M3FN", "f8E4M3FNUZ", "f8E5M2", "f8E5M2FNUZ", "f8E8M0FNU")
