"""Exports models, and runs the results in ONNX Runtime and in QDialect."""

import shutil
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper
from onnx_models import load_tensor
from tool_runner import run

random = np.random.default_rng(0)


def floats(*shape):
    return random.uniform(-1, 1, shape).astype(np.float32)


def stored(dtype, *shape, reach=128):
    """Bytes within `reach` of the middle of their range."""
    middle = 128 if dtype == np.uint8 else 0
    return random.integers(middle - reach, middle + reach, shape).astype(dtype)


def transform(source, *passes):
    """Runs passes on a file, and names the result. Bytecode keeps the names of nodes."""
    if not source.endswith(".mlir"):
        run("q-translate", "--import-onnx", "--emit-bytecode", source, "-o", "imported.mlirbc")
        source = "imported.mlirbc"
    run("q-opt", *passes, "--emit-bytecode", source, "-o", "transformed.mlirbc")
    return "transformed.mlirbc"


def export(source, *flags, passes=(), output="exported.onnx"):
    """Exports a file or a ModelProto, and insists on a valid model of the default domain."""
    if isinstance(source, onnx.ModelProto):
        onnx.save(source, "source.onnx")
        source = "source.onnx"
    if passes:
        source = transform(source, *passes)
    run("q-translate", "--export-onnx", *flags, source, "-o", output)
    onnx.checker.check_model(output, full_check=True)
    model = onnx.load(output, load_external_data=False)
    assert [opset.domain for opset in model.opset_import] == [""]
    return model


def get_operators(model):
    return [node.op_type for node in model.graph.node]


def get_initializers(model):
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}


def run_in_onnxruntime(model, feeds):
    """Runs a file or a ModelProto as it is written, with no fusion."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    if isinstance(model, onnx.ModelProto):
        model = model.SerializeToString()
    session = onnxruntime.InferenceSession(model, options)
    names = [declared.name for declared in session.get_inputs()]
    return session.run(None, dict(zip(names, feeds, strict=True)))


def run_in_qdialect(path, feeds):
    shutil.rmtree("data", ignore_errors=True)
    Path("data").mkdir()
    for i, feed in enumerate(feeds):
        onnx.save_tensor(numpy_helper.from_array(feed), f"data/input_{i}.pb")
    run("q-run", path, "--input-dir=data", "--output-dir=data", "--target=evaluator")
    count = len(list(Path("data").glob("output_*")))
    return [load_tensor(f"data/output_{i}.pb") for i in range(count)]


def assert_same(actual, expected, tolerance=0):
    """Integers, and floats of other types than float32, must be equal."""
    for i, (got, wanted) in enumerate(zip(actual, expected, strict=True)):
        assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape), (i, got, wanted)
        limit = tolerance if wanted.dtype == np.float32 else 0
        np.testing.assert_allclose(np.float64(got), np.float64(wanted), limit, limit, True, f"{i=}")
