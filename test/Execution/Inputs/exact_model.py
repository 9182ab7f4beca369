"""Writes `q` IR with the bits that each result must have, and checks them on each path."""

import platform
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from contractions import tensor
from Inputs.number_formats import FORMATS, Exact, Format, Integer
from tool_runner import attempt, gpu_flags, run

# f16 is converted in software on the first, and in hardware on the second.
TARGETS = ["x86-64", "x86-64-v3"] if platform.machine() == "x86_64" else ["host"]
PATHS = [*(f"--target={name}" for name in ["evaluator", *TARGETS]), "--schedule=loops"]


@dataclass
class Value:
    name: str
    format: Format
    codes: np.ndarray
    type: str

    @property
    def values(self):
        return self.format.decode(self.codes)


def pack(format, codes):
    """As in a TensorProto: the first of several elements in a byte has the lowest bits."""
    if format.bits not in [2, 4]:
        return codes.tobytes()
    shifts = np.arange(0, 8, format.bits, dtype=np.uint8)
    rows = np.pad(codes.ravel(), (0, -codes.size % shifts.size)).reshape(-1, shifts.size)
    return np.bitwise_or.reduce(rows << shifts, axis=1).tobytes()


def unpack(format, raw):
    codes = np.frombuffer(raw, format.storage)
    if format.bits not in [2, 4]:
        return codes
    return (codes[:, None] >> np.arange(0, 8, format.bits)).ravel() % 2**format.bits


class Model:
    def __init__(self):
        self.inputs, self.lines, self.results = [], [], []

    def make(self, element, codes, dynamic=()):
        shape = ["?" if axis in dynamic else size for axis, size in enumerate(codes.shape)]
        name = f"%v{len(self.inputs) + len(self.lines)}"
        return Value(name, FORMATS[element], codes, tensor(shape, element))

    def input(self, element, codes, dynamic=()):
        self.inputs.append(self.make(element, codes, dynamic))
        return self.inputs[-1]

    def numbers(self, element, values, dynamic=()):
        """An input with these values, rounded to its type."""
        codes = FORMATS[element].encode(np.array(values, Exact, ndmin=1))
        return self.input(element, codes.reshape(np.shape(values)), dynamic)

    def define(self, text):
        """Adds an operation whose result is not a tensor."""
        self.lines.append(f"%size{len(self.lines)} = {text}")
        return f"%size{len(self.lines) - 1}"

    def compute(self, text, element, codes, dynamic=()):
        """Adds an operation, given up to its result type, that should give `codes`."""
        value = self.make(element, codes, dynamic)
        self.lines.append(f"{value.name} = {text} {value.type}")
        return value

    def expect(self, *arguments, **options):
        """Like `compute`, and makes a result of it."""
        value = self.compute(*arguments, **options)
        self.results.append((value, self.lines[-1]))
        return value

    def write(self, path, has_arguments):
        """Without arguments, the inputs are constants."""
        arguments, lines, resources = [], [], []
        for value in self.inputs:
            if has_arguments:
                arguments.append(f"{value.name}: {value.type}")
                continue
            key, codes = value.name[1:], value.codes
            if isinstance(value.format, Integer) and value.format.bits < 8:
                codes = value.values.astype(np.int8)
            lines.append(f"{value.name} = q.constant dense_resource<{key}> : {value.type}")
            resources.append(f'{key}: "0x08000000{codes.tobytes().hex()}"')
        names = ", ".join(value.name for value, _ in self.results)
        types = ", ".join(value.type for value, _ in self.results)
        header = f"func.func @main({', '.join(arguments)}) -> ({types}) {{"
        lines = [header, *lines, *self.lines, f"return {names} : {types}", "}"]
        lines.append(f"{{-# dialect_resources: {{builtin: {{{', '.join(resources)}}}}} #-}}")
        Path(path).write_text("\n".join(lines))

    def compare(self, subject):
        """Describes each output that differs, and removes the files."""
        for i, (wanted, line) in enumerate(self.results):
            path = Path(f"output_{i}.pb")
            actual = onnx.load_tensor(path)
            path.unlink()
            codes, format = wanted.codes.ravel(), wanted.format
            if (actual.data_type, tuple(actual.dims)) != (format.onnx_type, wanted.codes.shape):
                yield f"{subject}: {line}: got type {actual.data_type} and sizes {actual.dims}"
            elif actual.raw_data != pack(format, codes):
                found = unpack(format, actual.raw_data)[: codes.size]
                wrong = np.flatnonzero(found != codes)
                examples = [f"{found[j]:#x} for {codes[j]:#x} at {j}" for j in wrong[:3]]
                yield f"{subject}: {line}: {wrong.size} differ, such as {', '.join(examples)}"

    def save(self):
        """Writes the model and its inputs."""
        self.write("model.mlir", has_arguments=True)
        for i, value in enumerate(self.inputs):
            proto = onnx.TensorProto(data_type=value.format.onnx_type, dims=value.codes.shape)
            proto.raw_data = pack(value.format, value.codes)
            onnx.save_tensor(proto, f"input_{i}.pb")

    def check(self, folds=False, paths=PATHS, chips=()):
        """With `folds`, constant inputs must also fold to the results."""
        self.save()
        differences = []
        for path in [*paths, *map(" ".join, gpu_flags(chips))]:
            command = ["q-run", "model.mlir", "--input-dir=.", "--output-dir=.", *path.split()]
            result = attempt(*command)
            if "which this CPU lacks" in result.stderr:
                result = attempt(*command, "--emulate")
            assert result.returncode == 0, (path, result.returncode, result.stderr)
            differences += self.compare(path)
        if folds:
            self.write("constant.mlir", has_arguments=False)
            fold = "--q-fold-constants=widen-weights"
            run("q-opt", "constant.mlir", fold, "--emit-bytecode", "-o", "folded.mlirbc")
            text = run("q-opt", "folded.mlirbc", "--mlir-elide-resource-strings-if-larger=0").stdout
            assert text.count(" = q.") == text.count(" = q.constant"), text
            run("q-run", "folded.mlirbc", "--target=evaluator", "--output-dir=.")
            differences += self.compare("folded")
        if differences:
            sys.exit("\n".join(differences))
