# RUN: %python %s %t
"""A full disk or a kill in the middle of writing leaves every existing file as it was."""

import resource
import signal
from pathlib import Path

import numpy as np
import onnx
from onnx_models import parse
from tool_runner import attempt, describe, enter_empty_folder, is_refusal, run


def look():
    return {path: path.read_bytes() for path in Path("out").iterdir()}


def limit_files(size, is_full):
    """A write beyond the size fails if its signal is blocked, and else kills the process."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if is_full:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])


def check(*command):
    """Stops the command at the last byte of its largest file, so after the smaller ones."""
    Path("out").mkdir(exist_ok=True)
    run(*command)
    size = max(map(len, look().values())) - 1
    for path in look():
        path.write_text("old")
    before = look()
    for is_full in [True, False]:
        result = attempt(*command, preexec_fn=lambda full=is_full: limit_files(size, full))
        assert is_refusal(result) if is_full else result.returncode != 0, describe(result)
        assert look() == before, describe(result)
    for path in before:
        path.unlink()


enter_empty_folder()
graph = "(float[300] x) => (float[1] a, float[300] b) { a = ReduceMax(x) b = Add(x, w) }"
model = parse(graph, w=np.arange(300, dtype=np.float32))
onnx.save(model, "model.onnx")
np.save("x.npy", np.ones(300, np.float32))
run("q-translate", "--import-onnx", "model.onnx", "-o", "model.mlir")

check("q-translate", "--import-onnx", "model.onnx", "-o", "out/model.mlir")
check("q-opt", "model.mlir", "-o", "out/model.mlir")
check("q-run", "model.onnx", "--input", "x=x.npy", "--output-dir=out")
check("q-compile", "model.onnx", "-o", "out/model.o")
check("q-translate", "--export-onnx", "model.onnx", "--external-data", "-o", "out/model.onnx")

# New weights under the old model would give wrong numbers without a word.
model.metadata_props.add(key="padding", value="." * 2000)
onnx.save(model, "long.onnx")
check("q-translate", "--export-onnx", "long.onnx", "--external-data", "-o", "out/model.onnx")

Path("out/model.so").write_text("old")
assert is_refusal(attempt("q-compile", "model.onnx", "-o", "out/model.so", "--header=/dev/full"))
assert look() == {Path("out/model.so"): b"old"}

names = [f"y{i}" for i in range(100)]
nodes = " ".join(f"{name} = Identity(x)" for name in names)
onnx.save(parse(f"(float[300] x) => ({', '.join(names)}) {{ {nodes} }}"), "many.onnx")
command = ["q-run", "many.onnx", "--input", "x=x.npy", "--output-dir=many"]
run(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (50, 50)))
assert len(list(Path("many").iterdir())) == len(names)
