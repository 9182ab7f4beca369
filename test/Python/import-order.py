# RUN: %python %s qdialect onnxruntime onnx
# RUN: %python %s onnxruntime qdialect onnx
# RUN: %python %s onnx onnxruntime qdialect
# RUN: llvm-nm --dynamic --defined-only %{build}/python/qdialect/_native*.so \
# RUN:   | grep -v TypeIDResolver | FileCheck %s
# CHECK-NOT: {{.}}
# CHECK: {{^[0-9a-f]+}} T PyInit__native
# CHECK-NOT: {{.}}
"""The package shares a process with others that have their own ONNX and protobuf."""

import importlib
import sys

modules = {name: importlib.import_module(name) for name in sys.argv[1:]}
onnx = modules["onnx"]
model = onnx.parser.parse_model(
    '<ir_version: 10, opset_import: ["" : 21]> g (float[2] x) => (float[2] y) { y = Relu(x) }'
)
for name in ["qdialect", "onnxruntime"]:
    session = modules[name].InferenceSession(model.SerializeToString())
    assert session.run(None, {"x": [-1.0, 2.0]})[0].tolist() == [0, 2]
onnx.checker.check_model(model, full_check=True)
