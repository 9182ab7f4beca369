"""Writes `q` IR with many contractions, whose operands are arguments or seeded constants."""

from pathlib import Path

import ml_dtypes
import numpy as np

DTYPES = {"bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64}


def tensor(shape, element):
    return "tensor<" + "".join(f"{size}x" for size in shape) + element + ">"


class Function:
    """A size may be a pair ("?", 3): dynamic in the type, and 3 when the test runs."""

    def __init__(self):
        self.random = np.random.default_rng(0)
        self.arguments, self.lines, self.results, self.flags = [], [], [], []

    def argument(self, shape, element):
        index = len(self.arguments)
        kind = tensor([s[0] if isinstance(s, tuple) else s for s in shape], element)
        self.arguments.append(f"%a{index}: {kind}")
        sizes = "x".join(str(s[1] if isinstance(s, tuple) else s) for s in shape)
        self.flags += [f"--input-shape=input_{index}={sizes}"] if shape else []
        return f"%a{index}", kind

    def constant(self, shape, element):
        if element in DTYPES:
            values = self.random.uniform(-1, 1, shape).astype(DTYPES[element])
        else:
            values = self.random.integers(0, 256, shape).astype(np.uint8)
        kind = tensor(shape, element)
        return self.define(f'q.constant dense<"0x{values.tobytes().hex()}"> : {kind}'), kind

    def define(self, text):
        self.lines.append(f"  %v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def contract(self, op, x, w, attributes, shape, types, zero_points):
        """`zero_points` is empty, or the shape of the weights' zero point."""
        factors = [x[0], w[0]]
        for i, zero_shape in enumerate([[], *zero_points] if zero_points else []):
            factors[i] += " minus {} : {}".format(*self.constant(zero_shape, types[i]))
        kind = tensor(shape, {"bf16": "f32", "f32": "f32", "f64": "f64"}.get(types[0], "i32"))
        text = f"{op} {', '.join(factors)} {attributes} : ({x[1]}, {w[1]}) -> {kind}"
        self.results.append((self.define(text), kind))

    def matmul(self, x_shape, w_shape, types=("ui8", "i8"), zero_points=(), constant=True):
        x = self.argument(x_shape, types[0])
        w = (self.constant if constant else self.argument)(w_shape, types[1])
        shape = ["?" if isinstance(s, tuple) else s for s in [*x_shape[:-1], w_shape[-1]]]
        self.contract("q.matmul", x, w, "", shape, types, zero_points)

    def conv(self, x_shape, w_shape, types=("ui8", "i8"), zero_points=(), constant=True, **given):
        rank = len(x_shape) - 2
        strides, dilations = given.get("strides", [1] * rank), given.get("dilations", [1] * rank)
        pads = given.get("pads", [0] * 2 * rank)
        shape = ["?" if isinstance(x_shape[0], tuple) else x_shape[0], w_shape[0]]
        for i, (size, window) in enumerate(zip(x_shape[2:], w_shape[2:], strict=True)):
            slack = pads[i] + pads[rank + i] - (window - 1) * dilations[i] - 1
            shape.append("?" if isinstance(size, tuple) else (size + slack) // strides[i] + 1)
        lists = {"strides": strides, "dilations": dilations, "pads": pads}
        fields = [f"{name} = array<i64: {str(values)[1:-1]}>" for name, values in lists.items()]
        attributes = f"{{{', '.join(fields)}, groups = {x_shape[1] // w_shape[1]}}}"
        x = self.argument(x_shape, types[0])
        w = (self.constant if constant else self.argument)(w_shape, types[1])
        self.contract("q.conv", x, w, attributes, shape, types, zero_points)

    def write(self, path):
        names, kinds = (", ".join(column) for column in zip(*self.results, strict=True))
        header = f"func.func @main({', '.join(self.arguments)}) -> ({kinds}) {{"
        lines = [header, *self.lines, f"  return {names} : {kinds}", "}"]
        Path(path).write_text("\n".join(lines))
        Path(f"{path}.flags").write_text("\n".join(self.flags))
