# RUN: %python %s %t.mlir
# RUN: %{run-everywhere} %t.mlir
# RUN: q-run %t.mlir --verify --emulate --target=gfx90a
# RUN: q-run %t.mlir --verify --emulate --target=gfx1201
"""Each elementwise kind and each cast, on ordinary and extreme values, against the evaluator."""

import sys

from contractions import Function, tensor

SIZE = 37
FLOATS = ["f32", "f64"]
INTEGERS = ["i8", "ui8", "i16", "ui16", "i32", "ui32", "i64", "ui64"]
ON_NUMBERS = {"abs": 1, "neg": 1, "add": 2, "sub": 2, "mul": 2, "div": 2, "max": 2, "min": 2}
ON_FLOATS = ["ceil", "floor", "round", "erf", "exp", "log", "sigmoid", "sqrt", "tanh"]
ON_FLOATS += ["sin", "cos", "atan", "expm1", "log1p", "gelu"]
ON_INTEGERS = ["and", "or", "xor", "shift_left", "shift_right"]
SPECIALS = {
    "f32": ["0x7FC00000", "0x7F800000", "0xFF800000"],
    "f64": ["0x7FF8000000000000", "0x7FF0000000000000", "0xFFF0000000000000"],
}
SMALL = ["0.0", "-0.0", "0.5", "-0.5", "1.5", "2.5", "-2.7", "1.0e-40", "-200.0"]
LARGE = ["300.0", "70000.0", "2147483648.0", "-3.0e9", "5.0e9", "1.0e19", "-1.0e19", "1.0e30"]

f = Function()


def operand(element, extremes):
    """Random values, then the extremes. Joining them to an argument keeps them from folding."""
    x, kind = f.argument([SIZE - len(extremes)], element)
    tail = tensor([len(extremes)], element)
    listed = f.define(f"q.constant dense<[{', '.join(map(str, extremes))}]> : {tail}")
    whole = tensor([SIZE], element)
    return f.define(f"q.concat {x}, {listed} {{axis = 0}} : ({kind}, {tail}) -> {whole}"), whole


def operands(element):
    if element in FLOATS:
        extremes = SPECIALS[element] + SMALL
        return operand(element, extremes), operand(element, extremes[::-1])
    if element == "i1":
        return operand(element, ["true", "false"]), operand(element, ["true", "true"])
    bits = int(element.lstrip("ui"))
    low, high = (0, 2**bits - 1) if "u" in element else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    return operand(element, [low, high, low, 5]), operand(element, [low + high, high, low, 0])


def apply(kind, inputs, element):
    names, kinds = (", ".join(column) for column in zip(*inputs, strict=True))
    result = tensor([SIZE], element)
    f.results.append((f.define(f"q.elementwise {kind} {names} : ({kinds}) -> {result}"), result))
    return f.results[-1]


for element in ["f32", "f64", "i8", "ui8", "i64", "ui32"]:
    pair = operands(element)
    for kind, arity in ON_NUMBERS.items():
        apply(kind, pair[:arity], element)
    for kind in ON_FLOATS if element in FLOATS else []:
        apply(kind, pair[:1], element)
    for kind in ["rem", *(["pow"] if element in FLOATS else ON_INTEGERS)]:
        apply(kind, pair, element)
    apply("equal", pair, "i1")
    apply("select", [apply("less", pair, "i1"), *pair], element)

for source in ["f32", "f64", "i1", "i8", "ui16", "i32", "ui64"]:
    is_float = source in FLOATS
    x, kind = operand(source, SPECIALS[source] + SMALL + LARGE) if is_float else operands(source)[0]
    for target in ["i1", *FLOATS, *(INTEGERS if source == "f32" else ["ui8", "i32", "i64"])]:
        result = tensor([SIZE], target)
        f.results.append((f.define(f"q.cast {x} : {kind} -> {result}"), result))
f.write(sys.argv[1])
