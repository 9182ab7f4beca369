# RUN: %python %s %t
"""q.sort and the batched q.gather that goes with it, against NumPy's stable sort."""

import numpy as np
from Inputs.exact_model import Model
from tool_runner import enter_empty_folder

# Few distinct values give many ties. Integers take them saturated or wrapped.
VALUES = [0.0, -0.0, 1, -1, 2.5, 200, -200, 2.0**63, np.inf, -np.inf, np.nan, -np.nan]

model = Model()
random = np.random.default_rng(0)


def sort(x, count, descending, dynamic=(), is_count_known=True):
    # Ranks can be negated, unlike unsigned values and NaN, which np.unique puts last.
    ranks = np.unique(x.values, return_inverse=True)[1].reshape(x.codes.shape)
    order = np.argsort(-ranks if descending else ranks, axis=-1, kind="stable")[..., :count]
    last = order.ndim - 1
    size, dynamic = count, set(dynamic) - {last}
    if not is_count_known:
        size = model.define(f"q.to_size {model.numbers('i64', [count]).name}, 0 : tensor<1xi64>")
        dynamic.add(last)
    text = f"q.sort {'descending' * descending} {x.name} [{size}] : {x.type} ->"
    indices = model.expect(text, "i64", order.astype(np.uint64), dynamic)
    if last > 0 and x.codes.shape[-1] > 0:
        text = f"q.gather {x.name}, {indices.name} {{axis = {last}, batched}}"
        picked = np.take_along_axis(x.codes, order, axis=-1)
        model.expect(f"{text} : ({x.type}, {indices.type}) ->", x.format.name, picked, dynamic)


for element in ["f16", "bf16", "f32", "f64", "i8", "ui8", "ui16", "i32", "i64", "ui64"]:
    x = model.numbers(element, random.choice(VALUES, (5, 37)))
    sort(x, 37, descending=False)
    sort(x, 14, descending=True)

x = model.numbers("f32", random.choice(VALUES, (2, 3, 8)))
for count in [0, 1, 2, 8]:
    sort(x, count, descending=True)

for shape in [(1,), (1000,), (3, 0), (0, 4), (300, 2, 65)]:
    dynamic = range(len(shape))
    x = model.numbers("f32", random.normal(0, 9, shape).round(), dynamic)
    for count in sorted({0, shape[-1] // 2, shape[-1]}):
        sort(x, count, descending=False, dynamic=dynamic, is_count_known=False)
    sort(x, min(shape[-1], 3), descending=True, dynamic=dynamic)

enter_empty_folder()
model.check(chips=["gfx942"])
