# RUN: %python %s %t
"""Pads and counts whose sizes are read from a tensor, and moves of narrow types, against NumPy."""

import numpy as np
from Inputs.exact_model import Model
from Inputs.number_formats import FORMATS
from tool_runner import enter_empty_folder

model = Model()
random = np.random.default_rng(0)


def read_sizes(element, sizes):
    x = model.numbers(element, sizes)
    return [model.define(f"q.to_size {x.name}, {i} : {x.type}") for i in range(x.codes.size)]


def choose(element, shape, dynamic=()):
    format = FORMATS[element]
    return model.input(element, random.integers(0, 2**format.bits, shape, format.storage), dynamic)


def pad(x, mode, amounts):
    """The first two axes have amounts that are given at run time, and the last fixed ones."""
    a, b, c, d = read_sizes("i64", amounts)
    widths = [*amounts, (2, 1)]
    if mode == "constant":
        value = choose(x.format.name, ())
        how, codes = f", {value.name}", np.pad(x.codes, widths, constant_values=value.codes)
    else:
        how, codes = f" mode {mode}", np.pad(x.codes, widths, mode)
    text = f"q.pad {x.name}{how} low [{a}, {c}, 2] high [{b}, {d}, 1] : {x.type} ->"
    model.expect(text, x.format.name, codes, dynamic=[0, 1])


for mode in ["constant", "edge", "reflect", "wrap"]:
    pad(choose("i16", (3, 4, 19)), mode, [(0, 0), (0, 0)])
    pad(choose("i16", (3, 4, 19)), mode, [(1, 2), (9, 14)])
    pad(choose("i4", (1, 2, 5), dynamic=[0, 1]), mode, [(3, 1), (0, 5)])
    # An empty axis has nothing to repeat, which is no fault unless it is padded.
    pad(choose("bf16", (0, 2, 5), dynamic=[0]), mode, [(0, 0), (1, 1)])
pad(choose("f32", (0, 2, 5)), "constant", [(1, 2), (0, 1)])
pad(choose("f32", (0, 2, 5), dynamic=[0]), "constant", [(1, 2), (0, 1)])

counts = [0, 1, 37, 100_000]
for size, count in zip(read_sizes("i32", counts), counts, strict=True):
    model.expect(f"q.iota [{size}] :", "i64", np.arange(count, dtype=np.uint64), dynamic=[0])
model.expect("q.iota [5] :", "i64", np.arange(5, dtype=np.uint64))

# Moving keeps every bit, also of a NaN.
for element in ["i2", "ui4", "f4E2M1FN", "f8E5M2", "f8E8M0FNU", "f16"]:
    x = choose(element, (7, 45))
    model.expect(f"q.transpose {x.name} [1, 0] : {x.type} ->", element, x.codes.T)
    i = model.numbers("i32", random.integers(-5, 50, (7, 21)))
    picked = np.take_along_axis(x.codes, np.clip(i.values, 0, 44).astype(int), axis=1)
    text = f"q.gather {x.name}, {i.name} {{axis = 1, batched}} : ({x.type}, {i.type}) ->"
    model.expect(text, element, picked)

enter_empty_folder()
model.check(chips=["gfx1201"])
