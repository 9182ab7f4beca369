# RUN: %python %s %t
"""--float-model against NumPy and ONNX Runtime, on what ONNX Runtime's quantizer writes."""

import json

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator
from onnx_models import parse, runtime
from onnxruntime import quantization
from tool_runner import attempt, enter_empty_folder, run

enter_empty_folder()
random = np.random.default_rng(0)
x = random.standard_normal((16, 4, 6, 6), np.float32)
np.save("x.npy", x)
weights = {name: random.standard_normal((4, 4, 1, 1), np.float32) for name in ["u", "v", "w"]}
# A channel that is nearly dead, and a huge weight for it, cost the second layer its precision.
weights["u"][0] *= 1e-3
weights["v"][0, 0] = 40
LAYERS = {
    "first": ("x", "b", "[first] a = Conv(x, u) [relu] b = Relu(a)"),
    "second": ("b", "c", "[second] c = Conv(b, v)"),
    "third": ("c", "y", "[third] y = Conv(c, w)"),
}


def make_model(source, result, body):
    signature = f"(float[16, 4, 6, 6] {source}) => (float[16, 4, 6, 6] {result})"
    return parse(f"{signature} {{ {body} }}", 19, **weights)


onnx.save(make_model("x", "y", " ".join(body for *_, body in LAYERS.values())), "float.onnx")


class Samples(quantization.CalibrationDataReader):
    def __init__(self):
        self.feeds = iter([{"x": x}])

    def get_next(self):
        return next(self.feeds, None)


def read_tensors(path):
    """The real numbers in each quantized tensor. ONNX Runtime's QLinearConv may saturate."""
    model = onnx.load(path)
    constants = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
    produced = {name for node in model.graph.node for name in node.output}
    del model.graph.output[:]
    # QLinearConv takes the Relu in, and keeps the name of its own result.
    sources = "xacy" if "a_quantized" in produced else "xbcy"
    for name in sources:
        (stored,) = produced & {f"{name}_quantized", f"{name}_QuantizeLinear_Output"}
        model.graph.output.add(name=stored)
    stored = ReferenceEvaluator(model).run(None, {"x": x})
    return {
        name: (codes.astype(np.float32) - constants[f"{source}_zero_point"])
        * constants[f"{source}_scale"]
        for name, source, codes in zip("xbcy", sources, stored, strict=True)
    }


def ratio(signal, noisy):
    return 10 * np.log10(np.sum(signal.astype(float) ** 2) / np.sum((signal - noisy) ** 2))


def check(path, noisy):
    clean = {"x": x}
    expected = {"x": (ratio(x, noisy["x"]),) * 2}
    for node, (source, result, body) in LAYERS.items():
        layer = make_model(source, result, body)
        (clean[result],) = runtime(layer, {source: clean[source]})
        (resumed,) = runtime(layer, {source: noisy[source]})
        expected[node] = ratio(resumed, noisy[result]), ratio(clean[result], noisy[result])

    command = ["q-run", path, "--input=x.npy", "--float-model=float.onnx", "--verify"]
    layers = json.loads(run(*command, "--json").stdout)["sqnr"]["layers"]
    assert [layer["node"] for layer in layers] == sorted(expected, key=expected.get), layers
    assert layers[0]["node"] == "second", layers
    for layer in layers:
        figures = layer["own_db"], layer["total_db"]
        np.testing.assert_allclose(figures, expected[layer["node"]], atol=0.05)
    row = f"{layers[0]['own_db']:.1f} dB {layers[0]['total_db']:.1f} dB Conv second c"
    assert f"Node Tensor {row}" in " ".join(run(*command).stdout.split())


for form in quantization.QuantFormat:
    options = {"quant_format": form, "activation_type": quantization.QuantType.QUInt8}
    quantization.quantize_static("float.onnx", "quantized.onnx", Samples(), **options)
    noisy = read_tensors("quantized.onnx")
    check("quantized.onnx", noisy)

    # With other names for the tensors, the nodes' names are enough.
    model = onnx.load("quantized.onnx")
    constants = {each.name for each in model.graph.initializer}
    for node in model.graph.node:
        for names in [node.input, node.output]:
            names[:] = [name if name in {*constants, "x"} else f"other {name}" for name in names]
    model.graph.output[0].name = "other y"
    del model.graph.value_info[:]
    onnx.save(model, "renamed.onnx")
    check("renamed.onnx", noisy)

onnx.save(parse("(float[16, 4, 6, 6] p) => (r) { r = Neg(p) }"), "unrelated.onnx")
onnx.save(parse("(float[2] x) => (y) { y = Neg(x) }"), "small.onnx")
for path, words in {
    "missing.onnx": "No such file",
    "unrelated.onnx": "it shares no tensor and no node",
    "small.onnx": "it must take the quantized model's inputs",
}.items():
    result = attempt("q-run", "quantized.onnx", f"--float-model={path}")
    assert result.returncode == 1 and f"float model {path}: {words}" in result.stderr, result
