"""Writes small ONNX models and compares what q-run makes of them with expected tensors."""

import shutil
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from tool_runner import attempt

TARGETS = ["evaluator", "host"]


def parse(graph, opset=21, **initializers):
    """A model from the text of its graph, with arrays as further initializers."""
    opsets = f'["" : {opset}, "com.microsoft" : 1]'
    model = onnx.parser.parse_model(f"<ir_version: 10, opset_import: {opsets}> g {graph}")
    for name, array in initializers.items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
    return model


def load_tensor(path):
    return numpy_helper.to_array(onnx.load_tensor(path))


def write_case(folder, model, inputs):
    """Lays out a model and its inputs, which are TensorProtos, for `run_case`."""
    Path(folder).mkdir()
    onnx.save(model, f"{folder}/model.onnx")
    for i, tensor in enumerate(inputs):
        onnx.save_tensor(tensor, f"{folder}/input_{i}.pb")


def run_case(folder, target):
    shutil.rmtree(f"{folder}/{target}", ignore_errors=True)
    flags = ["--input-dir=.", f"--output-dir={target}", f"--target={target}", "--threads=2"]
    return attempt("q-run", "model.onnx", *flags, cwd=folder)


def find_difference(folder, expected, rtol, atol):
    """Describes how the outputs in `folder` differ from `expected`. Integers must be equal."""
    try:
        for i, wanted in enumerate(expected):
            actual = load_tensor(f"{folder}/output_{i}.pb")
            if wanted.dtype.kind == "f":
                np.testing.assert_allclose(actual, wanted, rtol=rtol, atol=atol, strict=True)
            else:
                np.testing.assert_array_equal(actual, wanted, strict=True)
    except AssertionError as error:
        return f"output {i}: {error}"
    return None
