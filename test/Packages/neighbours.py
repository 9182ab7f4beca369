"""Loads packages and libraries in the given order, and then uses each package."""

import ctypes
import importlib
import os
import sys

import numpy as np

names = [name for name in sys.argv[1:] if name != "--global"]
if "--global" in sys.argv:
    sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
modules = {}
for name in names:
    if ".so" in name:
        ctypes.CDLL(name, sys.getdlopenflags())
    else:
        modules[name] = importlib.import_module(name)

TEXT = '<ir_version: 8, opset_import: ["" : 17]> g (float[2] x) => (float[2] y) { y = Relu(x) }'
qdialect = modules["qdialect"]
session = qdialect.InferenceSession("digits/model.onnx", compile_cache=False)
assert session.run(None, {"images": np.load("digits/inputs/digit_3.npy")})[0].argmax() == 3
try:
    qdialect.InferenceSession(TEXT.replace("[2]", f"[{10**30}]").encode())
except qdialect.Error:
    pass  # That was a C++ exception at first.
else:
    raise AssertionError("expected a refusal")

if onnx := modules.get("onnx"):
    model = importlib.import_module("onnx.parser").parse_model(TEXT)
    onnx.checker.check_model(model, full_check=True)
    x = np.float32([-1, 2])
    assert importlib.import_module("qdialect.backend").run(model, [x])[0].tolist() == [0, 2]
    if onnxruntime := modules.get("onnxruntime"):
        session = onnxruntime.InferenceSession(model.SerializeToString())
        assert session.run(None, {"x": x})[0].tolist() == [0, 2]
if torch := modules.get("torch"):
    image = torch.from_numpy(np.load("digits/inputs/digit_3.npy")).relu()
    session = qdialect.InferenceSession("digits/model.onnx")
    assert session.run(None, {"images": image})[0].argmax() == 3
