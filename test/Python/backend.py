# RUN: rm -rf %t && mkdir %t && cd %t && env ONNX_HOME=%t %python %s
"""ONNX's own runner drives the backend. An argument is another pattern of tests to run."""

import sys
import unittest
import warnings

import numpy as np
import onnx.backend.test
import qdialect
from onnx import helper
from onnx_models import parse
from qdialect import backend

QUICK = (
    "^test_(qlinearconv|qlinearmatmul_2D_int8_float16|quantizelinear_int4|dequantizelinear_e4m3fn|"
    "dynamicquantizelinear|cast_FLOAT_to_BFLOAT16|and2d|if|top_k|constant|operator_clip|sign_model)_cpu$"
)

with warnings.catch_warnings(action="ignore"):  # Making the tests overflows on purpose.
    runner = onnx.backend.test.BackendTest(backend, __name__)
runner.include(sys.argv[1] if sys.argv[1:] else QUICK)
result = unittest.TextTestRunner().run(runner.test_suite)
assert result.wasSuccessful() and result.testsRun - len(result.skipped) >= 12

x = np.float32([-1, 2])
model = parse("(float[2] x) => (float[2] y) { y = Relu(x) }")
prepared = backend.prepare(model, threads=1, rtol=1e-3)
for inputs in [x, [x], {"x": x}]:
    assert prepared.run(inputs)["y"].tolist() == [0, 2]
assert backend.run_model(model, [x])[0].tolist() == [0, 2]
clip = helper.make_node("Clip", ["x", "", "high"], ["y"])
assert backend.run_node(clip, [x, np.float32(1)]).y.tolist() == [-1, 1]
old_clip = helper.make_node("Clip", ["x"], ["y"], min=0.0)
assert backend.run_node(old_clip, [x], opset_version=9).y.tolist() == [0, 2]

case = unittest.TestCase()
assert backend.supports_device("CPU") and not backend.supports_device("CUDA")
with case.assertRaisesRegex(qdialect.InvalidArgument, "device 'CUDA' is not available"):
    backend.prepare(model, "CUDA")
with case.assertRaisesRegex(qdialect.InvalidArgument, "expected 1 inputs, got 2"):
    prepared.run([x, x])
