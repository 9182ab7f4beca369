# RUN: %python %s %t
"""TensorScatter against ONNX's reference, and its export against ONNX Runtime."""

import sys

import numpy as np
import onnx
from emulated import check_with_gpu
from onnx_models import Graph, reference, runtime
from tool_runner import enter_empty_folder, run

enter_empty_folder()
random = np.random.default_rng(0)
g = Graph("scatter", opset=24)
cache = g.input(random.integers(0, 99, (2, 3, 7, 5), np.int32), ["N", 3, "L", 5])
new = g.input(random.integers(0, 99, (2, 3, 4, 5), np.int32), ["N", 3, "S", 5])
g.output(g("TensorScatter", cache, new))
g.output(g("TensorScatter", cache, new, g.input([3, 1], ["N"])))
g.output(g("TensorScatter", cache, new, g.input([5, 16], ["N"]), mode="circular"))
rows = g.input(np.float16([[1, 2, 3], [4, 5, 6]]))
g.output(g("TensorScatter", rows, np.float16([[7], [8]]), [2, 0], axis=1))
check_with_gpu(g, reference)

run("q-translate", "--import-onnx", "scatter/model.onnx", "-o", "model.mlir")
run("q-translate", "--export-onnx", "model.mlir", "-o", "exported.onnx")
exported = runtime(onnx.load("exported.onnx"), g.feeds)
for actual, expected in zip(exported, reference(g.model, g.feeds), strict=True):
    np.testing.assert_array_equal(actual, expected, strict=True)

g = Graph("too-long", opset=24)
g.output(g("TensorScatter", np.zeros((1, 2, 1)), g.input(np.zeros((1, 3, 1)), [1, "S", 1])))
g.check_refusal("the update's length")
sys.exit("\n".join(Graph.problems) or 0)
