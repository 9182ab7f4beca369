# RUN: %python %s %t
"""What --external-data writes, who can read it, and what a failure leaves behind."""

import shutil
from pathlib import Path

import numpy as np
import onnx
from exporting import assert_same, export, floats, run_in_onnxruntime, run_in_qdialect, stored
from ml_dtypes import int4
from onnx_models import parse
from tool_runner import enter_empty_folder, refuse

GRAPH = """(float[N, 1] x) => (a, b, c, d, e) {
  a = Add(x, small)  b = Add(x, least)  c = Add(x, odd)  d = Add(x, large)
  n = DequantizeLinear(nibbles, s)  e = Add(x, n)
}"""
WEIGHTS = {
    "small": floats(255),
    "least": floats(256),
    "odd": floats(257),
    "large": floats(2**18),
    "nibbles": stored(np.int8, 2049, reach=8).astype(int4),
}
MODEL = parse(GRAPH, s=np.float32(1), **WEIGHTS)


def read_folder(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def check_answers(path):
    x = floats(2, 1)
    expected = [x + np.float32(weights) for weights in WEIGHTS.values()]
    assert_same(run_in_onnxruntime(path, [x]), expected)
    assert_same(run_in_qdialect(path, [x]), expected)


def check_layout():
    Path("first").mkdir()
    model = export(MODEL, "--external-data", output="first/m.onnx")
    files = read_folder("first")
    assert set(files) == {"m.onnx", "m.onnx.data"}
    originals = {tensor.name: tensor.raw_data for tensor in MODEL.graph.initializer}
    external, end = set(), 0
    for tensor in model.graph.initializer:
        if tensor.data_location != onnx.TensorProto.EXTERNAL:
            continue
        external.add(tensor.name)
        entries = {entry.key: entry.value for entry in tensor.external_data}
        offset, length = int(entries["offset"]), int(entries["length"])
        alignment = 4096 if tensor.name == "large" else 64
        assert entries["location"] == "m.onnx.data" and not tensor.raw_data
        assert offset % alignment == 0 and 0 <= offset - end < alignment
        end = offset + length
        assert files["m.onnx.data"][offset:end] == originals[tensor.name]
    assert external == {"least", "odd", "large", "nibbles"}
    assert end == len(files["m.onnx.data"])


def check_pair_can_move():
    shutil.move("first", "moved")
    check_answers("moved/m.onnx")


def check_export_over_its_source():
    export("moved/m.onnx", "--external-data", "--opset=23", output="moved/m.onnx")
    check_answers("moved/m.onnx")


def check_one_file():
    Path("one").mkdir()
    export("moved/m.onnx", output="one/inline.onnx")
    check_answers("one/inline.onnx")
    tiny = parse("(float[2] x) => (y) { y = Add(x, w) }", w=floats(2))
    export(tiny, "--external-data", output="one/tiny.onnx")
    assert set(read_folder("one")) == {"inline.onnx", "tiny.onnx"}


def check_failures():
    onnx.save(MODEL, "model.onnx")
    command = ["q-translate", "--export-onnx", "--external-data", "model.onnx"]
    assert "a model with external data needs a named output file" in refuse(*command)

    before = read_folder("moved")
    assert "the model needs opset 21" in refuse(*command, "--opset=13", "-o", "moved/m.onnx")
    assert read_folder("moved") == before

    Path("blocked/m.onnx.data").mkdir(parents=True)
    Path("blocked/m.onnx").write_bytes(b"old")
    assert "m.onnx.data" in refuse(*command, "-o", "blocked/m.onnx")
    assert read_folder("blocked") == {"m.onnx": b"old"}

    assert "missing/m.onnx" in refuse(*command, "-o", "missing/m.onnx")


enter_empty_folder()
check_layout()
check_pair_can_move()
check_export_over_its_source()
check_one_file()
check_failures()
