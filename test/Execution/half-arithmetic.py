# RUN: %python %s %t
"""f16 and bf16 arithmetic, bit for bit: each operation computes in f32 and rounds its result."""

import numpy as np
from Inputs.exact_model import Model
from Inputs.number_formats import FORMATS, Exact
from tool_runner import enter_empty_folder


def maximum(a, b):
    """NumPy leaves the order of -0 and +0 open."""
    return np.where(a == b, np.where(np.signbit(a), b, a), np.maximum(a, b))


UNARY = {
    "abs": np.abs,
    "neg": np.negative,
    "ceil": np.ceil,
    "floor": np.floor,
    "round": np.rint,
    "sqrt": np.sqrt,
}
BINARY = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "max": maximum,
    "min": lambda a, b: -maximum(-a, -b),
}
COMPARISONS = {"equal": np.equal, "less": np.less, "less_equal": np.less_equal}
SPECIALS = np.array([0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 65504, 2.0**-24], Exact)

model = Model()
random = np.random.default_rng(0)


def apply(add, kind, operands, element, codes):
    names, types = (", ".join(getattr(x, field) for x in operands) for field in ["name", "type"])
    return add(f"q.elementwise {kind} {names} : ({types}) ->", element, codes)


def calculate(add, kind, *operands):
    format = operands[0].format
    result = (UNARY | BINARY)[kind](*(x.values.astype(np.float32) for x in operands))
    return apply(add, kind, operands, format.name, format.encode(result.astype(Exact)))


def cast(add, x, element):
    return add(f"q.cast {x.name} : {x.type} ->", element, FORMATS[element].encode(x.values))


for element in ["f16", "bf16"]:
    format = FORMATS[element]
    codes = format.all_codes()
    # Operands of similar size give ties and cancellation, which unrelated ones seldom do.
    nearby = codes + random.integers(-300, 300, codes.size).astype(np.uint16)
    left, right = (format.encode(side.ravel()) for side in np.meshgrid(SPECIALS, SPECIALS))
    x = model.input(element, np.concatenate([codes, codes, left]))
    y = model.input(element, np.concatenate([random.permutation(codes), nearby, right]))
    for kind in UNARY:
        calculate(model.expect, kind, x)
    for kind in BINARY:
        calculate(model.expect, kind, x, y)
    for kind, compare in COMPARISONS.items():
        mask = apply(model.expect, kind, [x, y], "i1", compare(x.values, y.values).view(np.uint8))
    apply(model.expect, "select", [mask, x, y], element, np.where(mask.codes, x.codes, y.codes))

    # Within one kernel, no rounding may be skipped.
    calculate(model.expect, "add", calculate(model.compute, "mul", y, x), y)
    wide = model.input("f32", random.integers(0, 2**32, 9999, np.uint32))
    cast(model.expect, cast(model.compute, wide, element), "f32")
    double = model.numbers("f64", format.ties[:-1:7] * (1 + Exact(2) ** -40))
    cast(model.expect, cast(model.compute, double, "f32"), element)

for element in ["i1", "i8", "ui8", "i64", "ui64", "f32", "f64"]:
    pairs = np.meshgrid(*2 * [[0, 1, -1, 200, 2.0**63, -(2.0**63), np.inf, np.nan]])
    x, y = (model.numbers(element, side.ravel()) for side in pairs)
    apply(model.expect, "less_equal", [x, y], "i1", (x.values <= y.values).view(np.uint8))

enter_empty_folder()
model.check(folds=True, chips=["gfx942", "gfx1100"])
