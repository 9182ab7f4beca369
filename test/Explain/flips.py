# RUN: %python %s %t
"""A quantize that rounds the other way after a float sum is reported, and is no fault."""

import json

import numpy as np
import onnx
from onnx_models import parse
from tool_runner import enter_empty_folder, gpu_flags, run

enter_empty_folder()

# In float32 each tiny term is lost against the 2.5, which then rounds down to even. The exact sum
# is above the tie. A second layer then multiplies the difference.
x = np.full((1, 64), 1e-8, np.float32)
x[0, 0] = 2.5
np.save("x.npy", x)
graph = """(float[1, 64] x) => (y) {
    [sum] s = MatMul(x, ones)
    [quantize] q = QuantizeLinear(s, one)
    [next] y = MatMulInteger(q, w)
}"""
weights = {"ones": np.ones((64, 1), np.float32), "w": np.int8([[100, -100]])}
onnx.save(parse(graph, one=np.float32(1), **weights), "model.onnx")

for flags in [["--schedule=loops"], *gpu_flags(["gfx1030"])]:
    command = ["q-run", "model.onnx", "--input=x.npy", "--verify", *flags]
    found = json.loads(run(*command, "--json").stdout)["verify"]
    layers = {layer["node"]: layer for layer in found["layers"] if layer["result"] != "equal"}
    assert list(layers) == ["sum"], found
    assert layers["sum"]["result"] == "flips" and layers["sum"]["nodes"] == ["sum", "quantize"]
    assert (layers["sum"]["differing"], layers["sum"]["largest_difference"]) == (1, 1), found
    assert found["verified"] and not found["outputs_match"] and not found["first_diverging"]

printed = run(*command).stdout
assert "rounding spreads: output 'y' has 200 at [0, 0], but the evaluator gives 300" in printed
