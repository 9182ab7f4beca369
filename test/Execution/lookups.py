# RUN: %python %s %t.onnx
# RUN: %{run-everywhere} %t.onnx --input-shape=n=3x5x67
"""Functions of a byte in tails, in vector loops of any width and in transposes."""

import sys

import numpy as np
import onnx
from onnx_models import parse

random = np.random.default_rng(0)
SOURCES = {
    "a": ("u", "Identity(u)"),
    "b": ("s", "Identity(s)"),
    "c": ("u", "Identity(n)"),
    "d": ("u", "QLinearMatMul(u, scale, uz, w, small, sz, scale, uz)"),
    "e": ("u", "QLinearMatMul(u, scale, uz, few, small, sz, scale, uz)"),
    "f": ("u", "Transpose(u)"),
}
# HardSwish is plain arithmetic, so the table must have the very bits of the formula.
nodes = " ".join(
    f"""{name}0 = {source}
        {name}1 = DequantizeLinear({name}0, scale, {sign}z)
        {name}2 = HardSwish({name}1)
        {name}3 = Softsign({name}2)
        {name} = QuantizeLinear({name}3, small, {sign}z)"""
    for name, (sign, source) in SOURCES.items()
)
model = parse(
    f"""(uint8[70, 37] u, int8[1003] s, uint8[x, y, z] n)
        => (uint8[70, 37] a, int8[1003] b, uint8[x, y, z] c, uint8[70, 85] d, uint8[70, 7] e,
            uint8[37, 70] f) {{ {nodes} }}""",
    scale=np.float32(1 / 32),
    small=np.float32(1 / 256),
    uz=np.uint8(101),
    sz=np.int8(-3),
    w=random.integers(-60, 60, (37, 85), np.int8),
    few=random.integers(-60, 60, (37, 7), np.int8),
)
onnx.save(model, sys.argv[1])
