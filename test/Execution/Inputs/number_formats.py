"""Each element type, from its definition alone. Tensors are arrays of bit patterns ("codes").

Values are long doubles, which hold every 64-bit integer, so nothing here rounds twice.
"""

import numpy as np
from onnx import TensorProto

Exact = np.longdouble
assert np.finfo(Exact).nmant >= 63
np.seterr(all="ignore")


class Format:
    def __init__(self, name, bits, onnx_name):
        self.name, self.bits, self.onnx_type = name, bits, getattr(TensorProto, onnx_name)
        self.storage = np.dtype(f"u{max(bits // 8, 1)}")

    def all_codes(self):
        return np.arange(2**self.bits).astype(self.storage)


class Boolean(Format):
    def decode(self, codes):
        return codes.astype(Exact)

    def encode(self, values):
        return (values != 0).astype(self.storage)


class Integer(Format):
    def __init__(self, bits, signed):
        prefix = "" if signed else "u"
        super().__init__(f"{prefix}i{bits}", bits, f"{prefix}int{bits}".upper())
        self.low = -(2 ** (bits - 1)) if signed else 0
        self.high = self.low + 2**bits - 1

    def decode(self, codes):
        values = codes.astype(Exact)
        return np.where(values > Exact(self.high), values - Exact(2) ** self.bits, values)

    def wrap(self, whole):
        codes = np.where(whole < 0, whole + Exact(2) ** 64, whole).astype(np.uint64)
        return (codes & np.uint64(2**self.bits - 1)).astype(self.storage)

    def encode(self, values):
        limits = self if self.bits >= 32 else FORMATS["i32"]
        whole = np.clip(np.trunc(values), Exact(limits.low), Exact(limits.high))
        return self.wrap(np.where(np.isnan(values), 0, whole))


class WideFloat(Format):
    def decode(self, codes):
        return codes.view(f"f{self.bits // 8}").astype(Exact)

    def encode(self, values):
        return values.astype(f"f{self.bits // 8}").view(self.storage)


class NarrowFloat(Format):
    """`largest`, `infinity` and `nan` are codes. `nan` is the one that conversions give."""

    def __init__(self, name, bits, onnx_name, fraction, bias, largest, nan=None, infinity=None):
        super().__init__(name, bits, onnx_name)
        self.sign, self.largest, self.nan, self.infinity = 2 ** (bits - 1), largest, nan, infinity
        # One step beyond the largest value, since overflow is judged after rounding.
        exponents, fractions = np.divmod(np.arange(largest + 2), 2**fraction)
        significands = (fractions + (exponents > 0) * 2**fraction).astype(Exact)
        self.steps = np.ldexp(significands, np.maximum(exponents, 1) - bias - fraction)
        self.ties = (self.steps[:-1] + self.steps[1:]) / 2

        magnitudes = np.full(self.sign, np.nan, Exact)
        magnitudes[: largest + 1] = self.steps[:-1]
        if infinity:
            magnitudes[infinity] = np.inf
        self.values = np.concatenate([magnitudes, -magnitudes])
        self.values[np.isnan(self.values) | (self.all_codes() == nan)] = np.nan

    def decode(self, codes):
        return self.values[codes]

    def encode(self, values, saturate=False):
        below = np.searchsorted(self.ties, np.abs(values), side="left")
        above = np.searchsorted(self.ties, np.abs(values), side="right")
        codes = np.where(below % 2 == 0, below, above)
        is_nan = np.isnan(values)
        if saturate or self.nan is None:
            codes = np.minimum(codes, self.largest)
        elif self.infinity is None:
            is_nan |= codes > self.largest
        has_sign = np.signbit(values) & ((codes != 0) | (self.nan != self.sign))
        codes = np.where(is_nan, self.nan or self.sign, codes + has_sign * self.sign)
        return codes.astype(self.storage)


class PowerOfTwo(Format):
    steps = np.ldexp(Exact(1), np.arange(-127, 128))
    ties = 1.5 * steps

    def decode(self, codes):
        return np.append(self.steps, np.nan)[codes]

    def encode(self, values, rounding="up", saturate=False):
        size = np.abs(values)
        codes = {
            "up": np.searchsorted(self.steps, size, side="left"),
            "down": np.searchsorted(self.steps, size, side="right") - 1,
            "nearest": np.searchsorted(self.ties, size, side="right"),
        }[rounding]
        is_outside = (size < self.steps[0]) | (size > self.steps[-1])
        is_nan = np.isnan(values) | (is_outside & (not saturate))
        return np.where(is_nan, 255, np.clip(codes, 0, 254)).astype(self.storage)


FORMATS = {
    each.name: each
    for each in [
        Boolean("i1", 1, "BOOL"),
        *(Integer(bits, signed) for bits in [2, 4, 8, 16, 32, 64] for signed in [True, False]),
        NarrowFloat("f4E2M1FN", 4, "FLOAT4E2M1", 1, 1, 0x7),
        NarrowFloat("f8E4M3FN", 8, "FLOAT8E4M3FN", 3, 7, 0x7E, nan=0x7F),
        NarrowFloat("f8E4M3FNUZ", 8, "FLOAT8E4M3FNUZ", 3, 8, 0x7F, nan=0x80),
        NarrowFloat("f8E5M2", 8, "FLOAT8E5M2", 2, 15, 0x7B, nan=0x7E, infinity=0x7C),
        NarrowFloat("f8E5M2FNUZ", 8, "FLOAT8E5M2FNUZ", 2, 16, 0x7F, nan=0x80),
        PowerOfTwo("f8E8M0FNU", 8, "FLOAT8E8M0"),
        NarrowFloat("f16", 16, "FLOAT16", 10, 15, 0x7BFF, nan=0x7E00, infinity=0x7C00),
        NarrowFloat("bf16", 16, "BFLOAT16", 7, 127, 0x7F7F, nan=0x7FC0, infinity=0x7F80),
        WideFloat("f32", 32, "FLOAT"),
        WideFloat("f64", 64, "DOUBLE"),
    ]
}
