# RUN: %python %s %t
"""Functions, bit operations, scans and scatters keep their answers after export."""

import numpy as np
from exporting import assert_same, export, floats, run_in_onnxruntime
from onnx_models import parse
from round_trip import build, check, finish
from tool_runner import enter_empty_folder

enter_empty_folder()
names = ["Sin", "Cos", "Atan", "Gelu", "Elu", "Softplus", "Sinh", "Asinh"]
model = build("float[N] x", [*(f"{name}(x)" for name in names), "Mod <fmod = 1> (x, y1)"])
check("functions", model, [np.float32([-9, -1, -1e-9, 0, 1e-4, 0.5, 3])], since=11)

# The forms for expm1 and log1p keep their relative accuracy.
tiny = np.float32([-1e-20, 1e-9, 1e-5])
model = build("float[N] x", ["Sinh(x)", "Atanh(x)"])
assert_same([y / tiny for y in run_in_onnxruntime(export(model), [tiny])], 2 * [tiny**0], 1e-6)

nodes = [f"Bitwise{name}(a, b)" for name in ["And", "Or", "Xor"]]
nodes += [f'BitShift <direction = "{side}"> (a, b)' for side in ["LEFT", "RIGHT"]]
nodes += ["Less(a, b)", "Equal(a, b)", "Xor(y5, y6)"]
feeds = [np.uint8([255, 3, 0, 129]), np.uint8([7, 3, 1, 0])]
check("bits", build("uint8[N] a, uint8[N] b", nodes), feeds, since=18)

nodes = ["CumSum <reverse = 1> (x, zero)", "ScatterND(x, i, u)"]
inputs = "float[N, 3] x, int64[2, 1] i, float[2, 3] u"
feeds = [floats(4, 3), np.int64([[-1], [1]]), floats(2, 3)]
check("scatter", build(inputs, nodes, zero=0), feeds, since=12)
nodes = [f'ScatterND <reduction = "{name}"> (x, i, u)' for name in ["add", "mul", "max", "min"]]
check("combining-scatter", build(inputs, nodes), feeds, since=18)

# An entry outside the axis changes nothing, where ONNX Runtime would fail.
model = parse(f"({inputs}) => (y) {{ y = ScatterND(x, i, u) }}")
feeds[1] = np.int64([[4], [-5]])
assert_same(run_in_onnxruntime(export(model), feeds), feeds[:1])
finish()
