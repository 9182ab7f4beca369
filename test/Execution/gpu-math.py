# RUN: %python %s %t
"""The series that stand in for the device libraries, against NumPy's long doubles."""

import math

import numpy as np
import onnx
from Inputs.exact_model import Model
from Inputs.number_formats import Exact
from tool_runner import enter_empty_folder, gpu_flags, run

SIZES = [0, 5e-324, 1e-310, 1e-40, 1e-9, 0.17, 0.5, 1 - 2**-53, 1, 1 + 2**-52, 2, 2.5, 3, 5.99, 6]
SIZES += [19, 40, 88.7, 104, 709.7, 709.8, 745.1, 745.2, 2**53 - 1, 2**53, 1e38, 1.7e308, np.inf]
SPECIALS = np.array([*SIZES, *np.negative(SIZES), np.nan])

model = Model()
random = np.random.default_rng(0)
checks = []


def apply(kind, oracle, element, steps, *operands):
    """The result may be `steps` neighbouring floats away from the true value."""
    inputs = [model.numbers(element, values) for values in operands]
    names, types = (", ".join(getattr(x, field) for x in inputs) for field in ["name", "type"])
    model.expect(f"q.elementwise {kind} {names} : ({types}) ->", element, inputs[0].codes)
    checks.append((f"{kind} on {element}", inputs, oracle(*(x.values for x in inputs)), steps))


ordinary = random.uniform(-7, 7, 300)
anywhere = np.exp(random.uniform(-740, 709, 300))
x = np.concatenate([SPECIALS, ordinary, ordinary / 20, ordinary * 100, anywhere])
# The bounds are OpenCL's.
apply("exp", np.exp, "f64", 3, x)
apply("log", np.log, "f64", 3, x)
apply("tanh", np.tanh, "f64", 5, x)
apply("erf", np.vectorize(lambda value: Exact(math.erf(value))), "f64", 16, x)
apply("expm1", np.expm1, "f64", 3, x)
apply("log1p", np.log1p, "f64", 2, x)
apply("atan", np.arctan, "f64", 5, x)
bases, exponents = (side.ravel() for side in np.meshgrid(SPECIALS, SPECIALS))
bases = np.concatenate([bases, np.abs(ordinary), ordinary])
exponents = np.concatenate([exponents, ordinary[::-1] * 4, np.rint(ordinary[::-1] * 4)])
for element in ["f32", "f64"]:
    apply("pow", np.power, element, 16, bases, exponents)
    apply("rem", np.fmod, element, 0, bases, exponents)
    apply("sin", np.sin, element, 4, x)
    apply("cos", np.cos, element, 4, x)

enter_empty_folder()
model.save()
problems = []
for chip in ["gfx942", "gfx1100"]:
    run("q-run", "model.mlir", "--input-dir=.", "--output-dir=.", *gpu_flags([chip])[0])
    for i, (subject, inputs, exact, steps) in enumerate(checks):
        found = onnx.numpy_helper.to_array(onnx.load_tensor(f"output_{i}.pb"))
        nearest = exact.astype(found.dtype)
        errors = np.abs(found - exact) / np.spacing(np.abs(nearest))
        is_right = (errors <= steps) | (found == nearest)
        is_right &= np.signbit(found) == np.signbit(nearest)
        wrong = np.flatnonzero(~np.where(np.isnan(exact), np.isnan(found), is_right))
        for j in wrong[:5]:
            operands = [float(x.values[j]) for x in inputs]
            problems.append(f"{chip}: {subject}: {operands} gives {found[j]}, not {nearest[j]}")
assert not problems, "\n".join(problems)
