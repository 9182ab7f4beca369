# RUN: %python %s %t %{source}/examples/digits/model.onnx
"""A user's mistake gets exit status 1 and a message that says what to change."""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx_models import parse
from tool_runner import enter_empty_folder, refuse


def expect(command, *phrases):
    message = refuse(*command.split())
    assert all(phrase in message for phrase in phrases), f"{command}: {message}"


def check_models():
    whole = Path(sys.argv[2]).read_bytes()
    Path("empty.onnx").touch()
    Path("truncated.onnx").write_bytes(whole[: len(whole) // 2])
    Path("picture.onnx").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(100))
    Path("page.onnx").write_text("<html>Not found</html>")
    Path("stray.onnxtxt").write_text('<opset_import: ["" : 21]> g (float x) => (x) {} }')
    onnx.save(parse("(float[2, 2] x) => (y) { h = Rare(x) y = Odd(h) }"), "exotic.onnx")
    for tool in ["q-run", "q-translate --import-onnx"]:
        for model, phrases in {
            "missing.onnx": ["No such file"],
            "empty.onnx": ["the file is empty"],
            "truncated.onnx": ["truncated"],
            "picture.onnx": ["not an ONNX model"],
            "page.onnx": ["not an ONNX model"],
            "stray.onnxtxt": ["not an ONNX model", "line: 1"],
            "exotic.onnx": ["operator Odd, in node 'y'", "operator Rare, in node 'h'"],
        }.items():
            expect(f"{tool} {model}", f"error: {model}: ", *phrases)


def check_failure_leaves_the_output():
    Path("out").mkdir()
    Path("out/old.mlir").write_text("earlier result")
    for name in ["old", "new"]:
        expect(f"q-translate --import-onnx exotic.onnx -o out/{name}.mlir")
    assert list(Path("out").iterdir()) == [Path("out/old.mlir")]
    assert Path("out/old.mlir").read_text() == "earlier result"


def check_inputs():
    onnx.save(parse("(float[N, 3] a, float[N, 3] b) => (y) { y = Sub(a, b) }"), "sub.onnx")
    for name, shape in {"good": (2, 3), "wide": (2, 4), "flat": (6,), "tall": (5, 3)}.items():
        np.save(f"{name}.npy", np.zeros(shape, np.float32))
    np.save("double.npy", np.zeros((2, 3)))
    Path("short.npy").write_bytes(Path("good.npy").read_bytes()[:-4])
    Path("text.pb").write_text("1, 2, 3")
    for flags, phrase in {
        "--input=wide.npy": "input 'b': expected float32[N, 3], got float32[2, 4]",
        "--input=flat.npy": "input 'b': expected float32[N, 3], got float32[6]",
        "--input=double.npy": "input 'b': expected float32[N, 3], got float64[2, 3]",
        "--input=tall.npy": "input 'b': expected dimension 'N' to be 2, as in input 'a'",
        "--input=c=good.npy": "no input is named 'c'; the inputs are 'a', 'b'",
        "--input=a=good.npy": "input 'a' is given twice",
        "": "input 'b': expected a file of float32[N, 3], got none",
        "--input=good.npy --input=good.npy": "expected 2 inputs, got more",
        "--input=missing.npy": "input 'b': missing.npy: No such file",
        "--input=short.npy": "short.npy: expected 24 bytes of data for float32[2, 3], got 20",
        "--input=text.pb": "text.pb: not an ONNX tensor",
        "--input-shape=2x3": "--input-shape is for random inputs",
    }.items():
        expect(f"q-run sub.onnx --input=good.npy {flags}", "error: sub.onnx: ", phrase)


def check_options():
    for flags, phrase in {
        "--input-dir=nowhere": "nowhere/input_0.pb: No such file",
        "--input-shape=2,3": "expected a shape such as 1x3x224x224, got '2,3'",
        "--target=abacus": "unknown target 'abacus'",
        "--target=evaluator --verify": "choose another target",
        "--output-dir=good.npy/out": "good.npy/out",
    }.items():
        expect(f"q-run sub.onnx {flags}", phrase)


enter_empty_folder()
check_models()
check_failure_leaves_the_output()
check_inputs()
check_options()
