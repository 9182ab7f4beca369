# RUN: %python %s %t
"""Functions of one number, within a few steps of NumPy's long doubles even where they are tiny."""

import sys

import numpy as np
from onnx_models import Graph, load_tensor
from tool_runner import describe, enter_empty_folder

SIZES = [0, 1e-30, 1e-9, 1e-4, 0.03, 0.5, 0.9999, 1, 1.0001, np.pi / 2, np.pi, 7, 30, 80]
SIZES += [1e4, 123456789, 1e20, 3e38, np.inf]
FUNCTIONS = {
    "Acos": np.arccos,
    "Acosh": np.arccosh,
    "Asin": np.arcsin,
    "Asinh": np.arcsinh,
    "Atan": np.arctan,
    "Atanh": np.arctanh,
    "Cos": np.cos,
    "Cosh": np.cosh,
    "Elu": lambda x: np.where(x < 0, np.expm1(x), x),
    "Mish": lambda x: x * np.tanh(np.logaddexp(0, x)),
    "Sign": np.sign,
    "Sin": np.sin,
    "Sinh": np.sinh,
    "Softplus": lambda x: np.logaddexp(0, x),
    "Softsign": lambda x: x / (1 + np.abs(x)),
    "Tan": np.tan,
}
STEPS = {np.float16: 1, np.float32: 16, np.float64: 16}

enter_empty_folder()
np.seterr(all="ignore")
g = Graph("functions", opset=22, chips=["gfx942"])
subjects = []
for dtype in STEPS:
    # At 89 a float32 exponential overflows, but not yet its half.
    values = np.array([*SIZES, *np.negative(SIZES), 89, np.nan]).astype(dtype)
    x = g.input(values, ["N"])
    for name, function in FUNCTIONS.items():
        g.output(g(name, x), function(np.longdouble(values)).astype(dtype))
        subjects.append((name, values))

for target, result in g.run():
    assert result.returncode == 0, describe(result)
    for i, ((name, values), wanted) in enumerate(zip(subjects, g.expected, strict=True)):
        found = load_tensor(f"functions/{target}/output_{i}.pb")
        limits = np.finfo(values.dtype)
        margin = STEPS[values.dtype.type] * limits.eps
        wrong = ~np.isclose(found, wanted, margin, limits.smallest_normal, equal_nan=True)
        if wrong.any():
            facts = f"{values[wrong]!r} gives {found[wrong]}, not {wanted[wrong]}"
            Graph.problems.append(f"{target}: {name} of {facts}")
sys.exit("\n".join(Graph.problems) or 0)
