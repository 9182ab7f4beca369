# RUN: %python %s %t
# REQUIRES: x86
"""--report gives reasons, instructions and sizes, and --fail-on-fallback goes by them."""

import json
import re
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
from onnx_models import parse
from tool_runner import attempt, enter_empty_folder, refuse, run

enter_empty_folder()
CODES = np.random.default_rng(0).integers(-127, 128, (32, 16))
CONSTANTS = {
    "s": np.float32(0.5),
    "t": np.float32(0.25),
    "tiny": np.float32(1e-30),
    "z": np.uint8(3),
    "z16": np.int16(0),
    "z8": np.array(0, ml_dtypes.float8_e4m3fn),
    "w": CODES.astype(np.int8),
    "small": (CODES // 2).astype(np.int8),
    "w16": CODES.astype(np.int16),
    "w8": CODES.astype(ml_dtypes.float8_e4m3fn),
    "w4": (CODES // 16).astype(ml_dtypes.int4),
    "reals": CODES.astype(np.float32) / 7,
    "rows": np.linspace(1, 2, 32, dtype=np.float32),
    "blocks": np.linspace(1, 2, 32, dtype=np.float32).reshape(2, 16),
}
BYTES = "q = QuantizeLinear(x, s, z) a = DequantizeLinear(q, s, z)"
WEIGHTS = "b = DequantizeLinear(w, s)"
NIBBLES = "b = DequantizeLinear<axis = 0, block_size = 16>(w4, blocks)"
PRODUCT = "[layer] y = MatMul(a, b)"


def save(body, inputs="float[8, 32] x"):
    onnx.save(parse(f"({inputs}) => (y) {{ {body} }}", **CONSTANTS), "model.onnx")


def report(*flags):
    return json.loads(run("q-run", "model.onnx", "--report", "--json", *flags).stdout)["report"]


def find_layer(*flags):
    return next(node for node in report(*flags)["nodes"] if node["node"] == "layer")


def check_reasons():
    def activations(scale, zero):
        return f"q = QuantizeLinear(x, {scale}, {zero}) a = DequantizeLinear(q, {scale}, {zero})"

    dynamic = "q, d, o = DynamicQuantizeLinear(x) a = DequantizeLinear(q, d, o)"
    for factors, words, is_fallback in [
        ("a = Neg(x) b = Identity(reals)", "neither of its factors is quantized", False),
        (f"{BYTES} b = Identity(reals)", "its weights are not quantized", False),
        (f"a = Neg(x) {NIBBLES}", "only its weights are (int4)", False),
        (f"{activations('s', 'z8')} b = DequantizeLinear(w8, s)", "float8_e4m3fn", False),
        (f"{activations('s', 'z16')} {WEIGHTS}", "its input is int16", True),
        (f"{BYTES} b = DequantizeLinear(w16, s)", "its weight tensor is int16", True),
        (f"{BYTES} b = DequantizeLinear<axis = 0>(w, rows)", "scales along axis 0", True),
        (f"{BYTES} {NIBBLES}", "scales in blocks", True),
        (f"{dynamic} {WEIGHTS}", "not known until run time", True),
        (f"{activations('tiny', 'z')} b = DequantizeLinear(w, tiny)", "subnormal", True),
    ]:
        save(f"{factors} {PRODUCT}")
        layer = find_layer("--target=evaluator", "--optimize")
        assert layer["runs_as"] == "float" and words in layer["reason"], (words, layer)
        assert layer["fallback"] == is_fallback, layer
        if is_fallback:
            message = refuse("q-run", "model.onnx", "--fail-on-fallback")
            assert "node 'layer' (MatMul) is quantized, but runs in float" in message, message
            assert words in message, message
        else:
            run("q-run", "model.onnx", "--fail-on-fallback=all", "--target=evaluator", "--optimize")

    save(f"{BYTES} {WEIGHTS} {PRODUCT}")
    assert "not optimized" in refuse("q-run", "model.onnx", "--fail-on-fallback", "--optimize=0")


def check_other_nodes():
    again = "y = QuantizeLinear(r, t, z)"
    other = "c = DequantizeLinear(q, t, z)"
    for body, words, is_quantized in [
        (f"{BYTES} [layer] r = Softmax(a) {again}", "by nature", True),
        (f"{BYTES} [layer] r = Add(a, a) {again}", "no integer kernel", True),
        (f"{BYTES} {other} [layer] y = Concat<axis = 0>(a, c)", "not all quantized alike", False),
        (f"{BYTES} [layer] r = Add(a, x) {again}", "an input is not quantized", False),
        (f"{BYTES} [layer] y = Add(a, a)", "its result is not quantized", False),
    ]:
        save(body)
        flags = ["--target=evaluator", "--optimize"]
        layer = find_layer(*flags, "--fail-on-fallback")
        assert words in layer["reason"] and not layer["fallback"], (words, layer)
        result = attempt("q-run", "model.onnx", *flags, "--fail-on-fallback=all")
        assert result.returncode == is_quantized == ("'layer'" in result.stderr), result


def check_instructions():
    """The assembly is the oracle."""
    floats = "a = Neg(x) b = Identity(reals)"
    for factors, target, expected in [
        (f"{BYTES} {WEIGHTS}", "cascadelake", ["vpdpbusd"]),
        (f"{BYTES} {WEIGHTS}", "x86-64-v3", ["vpmaddubsw", "vpmaddwd"]),
        (f"{BYTES} {WEIGHTS}", "neoverse-n1", ["sdot"]),
        (f"{BYTES} b = DequantizeLinear(small, s)", "x86-64-v3", ["vpmaddubsw", "vpmaddwd"]),
        (f"{BYTES} {WEIGHTS}", "gfx942", ["v_mfma_i32_16x16x32_i8"]),
        (f"{BYTES} {WEIGHTS}", "gfx1100", ["v_wmma_i32_16x16x16_iu8"]),
        (floats, "x86-64-v3", ["fma"]),
        (floats, "x86-64", ["multiply+add"]),
    ]:
        save(f"{factors} {PRODUCT}", "float[64, 32] x")
        listed = find_layer(f"--target={target}", "--emulate")["instructions"]
        assert listed == expected, (target, listed)
        code = run("q-compile", "model.onnx", f"--target={target}", "--emit=asm", "-o", "-").stdout
        if listed == ["multiply+add"]:
            assert "mulps" in code and "fma" not in code
        else:
            assert all(name in code for name in listed), (target, listed)
    assert find_layer("--schedule=loops")["instructions"] == ["multiply+add"]


def check_sizes():
    # The weights are 32 x 16 floats, and the one buffer has 16 floats for each row.
    save("[layer] y = MatMul(x, reals)", "float[n, 32] x")
    flags = ["--target=x86-64", "--emulate"]
    for sizes, varies in [("--input-shape=100x32", True), ("--shape=n=100", False)]:
        found = report(*flags, sizes)
        assert (found["weight_bytes"], found["arena_bytes"]) == (2048, 6400), found
        assert found["arena_depends_on_inputs"] == varies, found

    printed = run("q-run", "model.onnx", "--report", *flags, "--json=report.json").stdout
    for line in [
        r"float +MatMul +layer",
        r"layer +no +neither of its factors is quantized",
        r"multiply\+add +layer",
        r"weights: 2048 bytes",
        r"arena: 64 bytes for these inputs' sizes",
    ]:
        assert re.search(f"^{line}$", printed, re.MULTILINE), printed
    with Path("report.json").open() as file:
        assert json.load(file)["report"]["summary"]["float"] == 1


def check_strange_names():
    model = parse("(float[2] x) => (y) { [NAME] y = Exp(x) }")
    with Path("model.onnx").open("wb") as file:
        file.write(model.SerializeToString().replace(b"NAME", b'"\xff\n\x1b'))
    assert report("--verify")["nodes"][0]["node"] == '"\ufffd\n\x1b'
    assert '"\\xFF\\x0A\\x1B' in run("q-run", "model.onnx", "--verify").stdout


check_reasons()
check_other_nodes()
check_instructions()
check_sizes()
check_strange_names()
