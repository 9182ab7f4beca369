# RUN: %python %s %t
"""Products of a few rows with 4-bit weights, which stay packed, against the evaluator."""

from contractions import tensor
from Inputs.gpu import Function


def multiply(f, rows, depth, columns, stored, block, real="f32", is_centered=False):
    """Without `block`, each column has one scale."""
    shape = [-(-depth // block), columns] if block else [columns]
    w, scale = f.constant([depth, columns], stored), f.constant(shape, real)
    kind = tensor(shape, stored)
    zero = (f.define(f"q.constant dense<0> : {kind}"), kind)
    operands = [w, scale, zero if is_centered else f.constant(shape, stored)]
    names, kinds = (", ".join(column) for column in zip(*operands, strict=True))
    axis = f"{{axis = 0, block_size = {block}}}" if block else "{axis = 1}"
    kind = tensor([depth, columns], real)
    w = f.define(f"q.dequantize {names} {axis} : ({kinds}) -> {kind}"), kind
    result = ["?" if isinstance(size, tuple) else size for size in [*rows, columns]]
    f.contract("q.matmul", f.argument([*rows, depth], real), w, "", result, [real, real], ())


f = Function()
multiply(f, [1], 256, 19, "ui4", 32)
multiply(f, [3], 96, 8, "i4", 16, is_centered=True)
multiply(f, [("?", 11)], 77, 5, "i4", 32)
multiply(f, [2], 13, 7, "ui4", 4)  # Too short to share among lanes.
multiply(f, [2], 64, 7, "i2", 16)
f.verify("gfx942")

f = Function()
multiply(f, [1], 2112, 3, "i4", 128, "f16")
multiply(f, [2, ("?", 2)], 100, 9, "ui4", 24, "bf16")
multiply(f, [8], 64, 6, "ui4", None)
multiply(f, [9], 64, 6, "i4", 32)  # Enough rows for tiles.
multiply(f, [("?", 0)], 32, 6, "ui4", 32)
f.verify("gfx1201")
