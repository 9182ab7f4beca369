# RUN: %python %s %t
# RUN: %{run-everywhere} %t.mlir @%t.mlir.flags
"""Products with blocked weights, which stay packed, against the evaluator."""

from contractions import tensor
from Inputs.gpu import Function


def dequantize(f, operands, attributes, shape):
    names, kinds = (", ".join(column) for column in zip(*operands, strict=True))
    kind = tensor(shape, "f32")
    return f.define(f"q.dequantize {names} {{{attributes}}} : ({kinds}) -> {kind}"), kind


def repeat(f, value, shape, element):
    kind = tensor(shape, element)
    return f.define(f"q.constant dense<{value}> : {kind}"), kind


def multiply(f, rows, depth, columns, stored, block, zero=None, takes_bytes=False):
    """Without `block`, each column has one scale. Without `zero`, zero points differ."""
    shape = [-(-depth // block), columns] if block else [columns]
    zeros = f.constant(shape, stored) if zero is None else repeat(f, zero, shape, stored)
    operands = [f.constant([depth, columns], stored), f.constant(shape, "f32"), zeros]
    axis = f"axis = 0, block_size = {block}" if block else "axis = 1"
    w = dequantize(f, operands, axis, [depth, columns])
    if takes_bytes:
        scales = [*rows, depth // block]
        operands = [f.argument([*rows, depth], "i8"), f.argument(scales, "f32")]
        operands.append(repeat(f, 0, scales, "i8"))
        x = dequantize(f, operands, f"axis = {len(rows)}, block_size = {block}", [*rows, depth])
    else:
        x = f.argument([*rows, depth], "f32")
    result = ["?" if isinstance(size, tuple) else size for size in [*rows, columns]]
    f.contract("q.matmul", x, w, "", result, ["f32", "f32"], ())


def add_extremes(f, stored, code):
    """The largest sums, which must not saturate."""
    (x, kind), (lowest, _) = f.argument([5, 256], "i8"), repeat(f, -128, [5, 256], "i8")
    x = f.define(f"q.elementwise min {x}, {lowest} : ({kind}, {kind}) -> {kind}"), kind
    operands = [x, repeat(f, code, [256, 8], stored), repeat(f, 1.0, [2, 8], "f32")]
    operands += [repeat(f, 0, [2, 8], stored), repeat(f, 1.0, [5, 2], "f32")]
    names, kinds = (", ".join(column) for column in zip(*operands, strict=True))
    text = f"q.block_matmul {names} {{block_size = 128}} : ({kinds}) -> tensor<5x8xf32>"
    f.results.append((f.define(text), "tensor<5x8xf32>"))


f = Function()
multiply(f, [1], 256, 19, "ui4", 32)
multiply(f, [("?", 37)], 77, 200, "i4", 32, zero=0)  # The last block is short.
multiply(f, [2, ("?", 0)], 64, 7, "i2", 16)
multiply(f, [5], 30, 33, "i8", None)
multiply(f, [2], 13, 7, "ui4", 4)  # Its blocks are not whole words.
multiply(f, [1], 128, 40, "ui4", 32, zero=8, takes_bytes=True)
multiply(f, [2, 7], 128, 21, "i4", 64, takes_bytes=True)
multiply(f, [5], 48, 16, "ui2", 16, takes_bytes=True)
multiply(f, [6], 512, 9, "ui8", 256, takes_bytes=True)
add_extremes(f, "ui4", 15)
add_extremes(f, "ui8", 255)
f.verify("gfx942")
