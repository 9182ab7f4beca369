"""Classifies a 3 in each way that the package offers, loading nothing from the given folders."""

import importlib.metadata
import importlib.resources
import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import qdialect

MODEL, IMAGE = "digits/model.onnx", "digits/inputs/digit_3.npy"
loaded = set()


def call(*command):
    traced = {**os.environ, "LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": "trace"}
    with subprocess.Popen(command, env=traced, stdout=subprocess.DEVNULL) as process:
        assert process.wait() == 0, command
    libraries = re.findall(r"calling init: (.+)", Path(f"trace.{process.pid}").read_text())
    assert any("libMLIR" in library for library in libraries), command
    loaded.update(libraries)


for name in ["onnx", "onnxruntime", "ml_dtypes"]:
    assert not importlib.util.find_spec(name), name
assert qdialect.__version__ == importlib.metadata.version("qdialect")
assert (importlib.resources.files(qdialect) / "py.typed").is_file()

call("q-translate", "--import-onnx", MODEL, "-o", "model.mlir")
call("q-opt", "model.mlir", "--q-optimize", "-o", "optimized.mlir")
call("q-compile", "optimized.mlir", "-o", "tool.so")
qdialect.compile(MODEL, "python.so")

emulated = ["--target=gfx942", "--emulate"]
for i, arguments in enumerate([[MODEL], [MODEL, *emulated], ["optimized.mlir"], ["python.so"]]):
    call("q-run", *arguments, f"--input={IMAGE}", f"--output-dir={i}", "--output-format=npy")
    assert np.load(f"{i}/output_0.npy").argmax() == 3, arguments
for model, options in [
    (MODEL, {}),
    (MODEL, {"compile_cache": False}),
    (MODEL, {"target": "gfx942", "emulate": True}),
    ("tool.so", {}),
]:
    session = qdialect.InferenceSession(model, **options)
    assert session.run(None, {"images": np.load(IMAGE)})[0].argmax() == 3, (model, options)


loaded.update(re.findall(r" (/.+)", Path("/proc/self/maps").read_text()))
for folder in sys.argv[1:]:
    strays = [path for path in loaded if Path(path).resolve().is_relative_to(folder)]
    assert not strays, strays
