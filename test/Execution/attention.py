# RUN: %python %s %t
# RUN: %{run-everywhere} %t.mlir @%t.mlir.flags
"""Attention over several tiles of queries and blocks of keys, against the evaluator."""

import numpy as np
from contractions import tensor
from Inputs.gpu import Function


def define_array(f, values, element):
    kind = tensor(values.shape, element)
    return f.define(f'q.constant dense<"0x{values.tobytes().hex()}"> : {kind}') + f" : {kind}"


def attend(
    f, queries, keys, heads=2, groups=2, depths=(16, 16), attributes="", batch=2, **optional
):
    operands = [f.argument([batch, queries, heads, depths[0]], "f32")]
    operands += [f.argument([batch, groups, keys, depth], "f32") for depth in depths]
    names, kinds = (", ".join(column) for column in zip(*operands, strict=True))
    for name, values in optional.items():
        is_limit = name in ("begin", "end")
        values = np.asarray(values, np.int64 if is_limit else np.float32)
        names += f" {name} {define_array(f, values, 'i64' if is_limit else 'f32')}"
    kind = tensor([batch, "?" if isinstance(queries, tuple) else queries, heads, depths[1]], "f32")
    text = f"q.attention {names} {{scale = 0.75 : f32{attributes}}} : ({kinds}) -> {kind}"
    f.results.append((f.define(text), kind))


f = Function()
for queries in [0, 1, 17, 45]:
    attend(f, ("?", queries), ("?", 200), heads=4)
attend(f, 9, 5, depths=(7, 3), attributes=", cap = 1.5 : f32", sink=[0.5, -30])
# One task of tiles beside several of single queries, and the reverse.
for queries in [18, 34, 65]:
    attend(f, queries, 5, heads=1, groups=1, depths=(4, 4), batch=1)

positions = np.tile(np.arange(35), (2, 1))
attend(f, 35, ("?", 135), groups=1, end=positions + 101)
attend(f, 35, 135, begin=4 * positions - 20, end=4 * positions - 2)
attend(f, 35, 135, begin=positions)
attend(f, 3, ("?", 0), bias=np.zeros((2, 2, 3, 0)))

bias = f.random.uniform(-40, 40, (2, 2, 18, 110))
bias[:, :, :, :100] = -np.inf  # A whole block has no weight.
attend(f, 18, 110, bias=bias)
bias[0, :, 2] = bias[1, :, 17] = -np.inf
attend(f, 18, 110, attributes=", zero_nan", bias=bias)
f.verify("gfx942", "gfx1100")
