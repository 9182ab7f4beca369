"""Writes small ONNX models and compares what q-run makes of them with expected tensors."""

import shutil
from pathlib import Path
from typing import ClassVar

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from tool_runner import attempt, describe, gpu_flags, is_refusal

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
    flags = ["--input-dir=.", f"--output-dir={target}", "--threads=2"]
    flags += gpu_flags([target])[0] if target.startswith("gfx") else [f"--target={target}"]
    return attempt("q-run", "model.onnx", *flags, cwd=folder)


def compare(actual, wanted, rtol, atol):
    """Describes how two arrays differ. Integers must be equal; 0 equals -0 and NaN equals NaN."""
    if actual.dtype != wanted.dtype:
        return f"expected {wanted.dtype}, got {actual.dtype}"
    try:
        # NumPy knows neither the kind nor the NaNs of ml_dtypes' floats.
        if "float" in wanted.dtype.name:
            actual, wanted = actual.astype(np.float64), wanted.astype(np.float64)
            np.testing.assert_allclose(actual, wanted, rtol=rtol, atol=atol, strict=True)
        else:
            np.testing.assert_array_equal(actual, wanted, strict=True)
    except AssertionError as error:
        return str(error)
    return None


def find_difference(folder, expected, rtol, atol):
    """Describes how the outputs in `folder` differ from `expected`."""
    for i, wanted in enumerate(expected):
        if difference := compare(load_tensor(f"{folder}/output_{i}.pb"), wanted, rtol, atol):
            return f"output {i}: {difference}"
    return None


def reference(model, feeds):
    return ReferenceEvaluator(model).run(None, feeds)


def runtime(model, feeds):
    """The answers of an unoptimized ONNX Runtime."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # It shares buffers by inferred shapes, which are wrong for the caches of some operators.
    options.enable_mem_reuse = False
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)


def code_of(dtype):
    """The number that attributes such as `to` give this type."""
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


class Graph:
    """A model that grows node by node. It has many outputs, so that it is compiled only once.

    The checks add what they find to `Graph.problems`.
    """

    problems: ClassVar[list[str]] = []

    def __init__(self, name, opset=21, chips=()):
        self.name = name
        self.targets = [*TARGETS, *chips]
        self.model = parse("() => () {}", opset)
        self.feeds = {}
        self.expected = []

    def input(self, array, shape=None):
        """In `shape`, a string stands for a size that is unknown at compile time."""
        name, array = f"x{len(self.feeds)}", np.asarray(array)
        self.feeds[name] = array
        declared = helper.make_tensor_value_info(name, code_of(array.dtype), shape or array.shape)
        self.model.graph.input.append(declared)
        return name

    def constant(self, array):
        name = f"c{len(self.model.graph.initializer)}"
        self.model.graph.initializer.append(numpy_helper.from_array(np.asarray(array), name))
        return name

    def __call__(self, operator, *inputs, results=1, **attributes):
        """Adds a node and returns the name of its result. Arrays become initializers."""
        domain, _, op_type = operator.rpartition(".")
        inputs = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        names = [f"v{len(self.model.graph.node)}_{i}" for i in range(results)]
        node = helper.make_node(op_type, inputs, names, domain=domain, **attributes)
        self.model.graph.node.append(node)
        return names[0] if results == 1 else names

    def output(self, name, expected=None):
        self.model.graph.output.add(name=name)
        self.expected.append(expected)

    def run(self):
        write_case(self.name, self.model, map(numpy_helper.from_array, self.feeds.values()))
        return [(target, run_case(self.name, target)) for target in self.targets]

    def check(self, oracle=None, tolerance=0):
        """Compares the outputs with the oracle's, or else with what `output` was given."""
        expected = oracle(self.model, self.feeds) if oracle else self.expected
        nodes = {name: node for node in self.model.graph.node for name in node.output}
        for target, result in self.run():
            if result.returncode != 0:
                self.problems.append(f"{self.name}: {describe(result)}")
                continue
            for i, (output, wanted) in enumerate(
                zip(self.model.graph.output, expected, strict=True)
            ):
                actual = load_tensor(f"{self.name}/{target}/output_{i}.pb")
                if difference := compare(actual, np.asarray(wanted), tolerance, tolerance):
                    node = onnx.printer.to_text(nodes[output.name])
                    self.problems.append(f"{self.name}: {node} on {target}: {difference}")

    def check_refusal(self, words):
        """The model, or these inputs to it, must be refused with a message that has `words`."""
        for _, result in self.run():
            if not (is_refusal(result) and words in result.stderr):
                self.problems.append(f"{self.name}: expected '{words}' from {describe(result)}")
