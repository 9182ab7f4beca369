# RUN: %python %s %t
"""q.scatter, q.scan and q.bitcast, against NumPy."""

import numpy as np
from Inputs.exact_model import Model
from Inputs.number_formats import FORMATS
from tool_runner import enter_empty_folder

STEPS = {"sum": np.add, "product": np.multiply, "max": np.maximum, "min": np.minimum}

model = Model()
random = np.random.default_rng(0)


def draw(element, shape, dynamic=()):
    """Small whole numbers, whose sums and products are exact."""
    return model.numbers(element, random.choice([1, 1, 1, 1, 2, 0, -1], shape), dynamic)


def encode(like, values):
    return like.format.encode(values.ravel()).reshape(values.shape)


def scatter(kind, element, shape, count, dynamic=()):
    x, values = draw(element, shape, dynamic), draw(element, (count, *shape[1:]), dynamic)
    entries = random.integers(-2, shape[0] + 2, count)
    entries[:2] = [2**62, -(2**63)][:count]
    indices = model.numbers("i64", entries, {0} & set(dynamic))
    result = x.values.copy()
    for entry, value in zip(entries, values.values, strict=True):
        if 0 <= entry < shape[0]:
            result[entry] = STEPS[kind](result[entry], value) if kind else value
    names, types = (
        ", ".join(getattr(v, f) for v in [x, indices, values]) for f in ["name", "type"]
    )
    model.expect(f"q.scatter {kind} {names} : ({types}) ->", element, encode(x, result), dynamic)


def scan(kind, element, shape, dynamic=()):
    x = draw(element, shape, dynamic)
    result = STEPS[kind].accumulate(x.values, axis=-1)
    model.expect(f"q.scan {kind} {x.name} : {x.type} ->", element, encode(x, result), dynamic)


def bitcast(source, target):
    bits = FORMATS[source].bits
    codes = np.array([0, 1, 2 ** (bits - 1), 2 ** (bits - 2) + 1], FORMATS[source].storage)
    x = model.input(source, np.tile(codes, 5), dynamic=[0])
    result = np.uint8(x.codes != 0) if target == "i1" else x.codes
    model.expect(f"q.bitcast {x.name} : {x.type} ->", target, result, dynamic=[0])


for kind, element in zip(STEPS, ["f16", "i64", "ui8", "f32"], strict=True):
    scatter(kind, element, (7, 3), 20)
    scan(kind, element, (3, 2, 19))
for element in ["i1", "i4", "f64"]:
    scatter("", element, (9,), 30)
for shape, count in [((100,), 7), ((11, 2, 130), 5), ((4, 3), 0), ((0, 3), 2), ((3, 0), 2)]:
    scatter("sum", "f32", shape, count, dynamic=range(len(shape)))
    scan("sum", "i32", shape, dynamic=range(len(shape)))
for pair in [("f32", "ui32"), ("i64", "f64"), ("f16", "bf16"), ("ui4", "i4"), ("ui8", "i1")]:
    bitcast(*pair)

enter_empty_folder()
model.check(chips=["gfx942"])
