# RUN: %python %s %t
"""Which opset and IR version a model gets."""

from pathlib import Path

import numpy as np
import onnx
from exporting import export
from ml_dtypes import float4_e2m1fn, float8_e5m2, float8_e8m0fnu, int2, int4
from onnx import helper
from onnx_models import parse
from tool_runner import enter_empty_folder, refuse, run

NEWEST = 27
PLAIN = parse("(float[2] x) => (y) { y = Add(x, w) }", 7, w=np.float32([1, 2]))


def check_every_opset():
    for opset in range(7, NEWEST + 1):
        model = export(PLAIN, f"--opset={opset}")
        assert model.opset_import[0].version == opset
        # The table lists ONNX's releases. Before IR version 4, each initializer is an input too.
        versions = [row[1] for row in helper.VERSION_TABLE if row[2] >= opset]
        assert model.ir_version == max(4, min(versions, default=onnx.IR_VERSION)), opset


def check_default():
    assert export(PLAIN).opset_import[0].version == 17
    firsts = {
        np.int8: 17,
        float8_e5m2: 19,
        int4: 21,
        float4_e2m1fn: 23,
        float8_e8m0fnu: 24,
        int2: 25,
    }
    for dtype, opset in firsts.items():
        code = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        model = parse(f"(float[2] x) => (y) {{ y = Cast <to = {code}> (x) }}", NEWEST)
        assert export(model).opset_import[0].version == opset, dtype


def check_range():
    onnx.save(PLAIN, "plain.onnx")
    for opset in [-1, 0, 6, NEWEST + 1]:
        message = refuse("q-translate", "--export-onnx", f"--opset={opset}", "plain.onnx")
        assert f"expected an opset from 7 to {NEWEST}, got {opset}" in message


def check_streams():
    """A pipe gives the same bytes as files do, and so does a second run."""
    export("plain.onnx")
    with Path("plain.onnx").open() as source:
        run("sh", "-c", "q-translate --export-onnx > piped.onnx", stdin=source)
    assert Path("piped.onnx").read_bytes() == Path("exported.onnx").read_bytes()


enter_empty_folder()
check_every_opset()
check_default()
check_range()
check_streams()
