# RUN: %python %s %t
"""Sparse tensors give their dense values, and other files and huge ones are named as such."""

import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import onnx
import qdialect
from onnx import helper, numpy_helper
from onnx_models import parse
from tool_runner import enter_empty_folder, refuse

enter_empty_folder()
ADD = "(float[2, 3] x) => (y) { y = Add(x, w) }"
X = np.arange(6, dtype=np.float32).reshape(2, 3)


def make_sparse(values, indices, dims=(2, 3)):
    values = numpy_helper.from_array(np.float32(values), "w")
    return helper.make_sparse_tensor(values, numpy_helper.from_array(np.asarray(indices)), dims)


def with_initializer(sparse):
    model = parse(ADD)
    model.graph.sparse_initializer.append(sparse)
    return model


def with_constant(sparse):
    model = parse(ADD)
    model.graph.node.insert(0, helper.make_node("Constant", [], ["w"], sparse_value=sparse))
    return model


def expect_refusal(contents, phrase):
    is_model = isinstance(contents, onnx.ModelProto)
    Path("model.onnx").write_bytes(contents.SerializeToString() if is_model else contents)
    message = refuse("q-run", "model.onnx")
    assert phrase in message, message


for make in [with_initializer, with_constant]:
    for sparse, dense in [
        (make_sparse([7, 9], [1, 5]), [[0, 7, 0], [0, 0, 9]]),
        (make_sparse([7, 9], [[0, 2], [1, 0]]), [[0, 0, 7], [9, 0, 0]]),
        (make_sparse([], np.int64([])), 0),
    ]:
        (y,) = qdialect.InferenceSession(make(sparse).SerializeToString()).run(None, {"x": X})
        np.testing.assert_array_equal(y, X + dense)
    for sparse, phrase in [
        (make_sparse([7], [6]), "index 6 is out of range for a size of 6"),
        (make_sparse([7], [[1, -1]]), "index -1 is out of range for a size of 3"),
        (make_sparse([7, 9], [1]), "expected int64 indices for 2 values"),
        (make_sparse([7], np.int32([1])), "got int32[1]"),
        (make_sparse([7], [1], [2, -3]), "invalid shape"),
        (make_sparse([7], [1], [1 << 20, 1 << 20]), "larger than 2 GiB"),
    ]:
        expect_refusal(make(sparse), phrase)

whole = parse(ADD, w=X).SerializeToString()
zipped, tarred = io.BytesIO(), io.BytesIO()
with zipfile.ZipFile(zipped, "w") as archive:
    archive.writestr("model.onnx", whole)
with tarfile.open(fileobj=tarred, mode="w") as archive:
    archive.addfile(tarfile.TarInfo("model.onnx"))
for contents, phrase in [
    (b"version https://git-lfs.github.com/spec/v1\nsize 9\n", "this is a Git LFS pointer"),
    (b"\n<!DOCTYPE HTML>\n<html></html>", "this is a web page"),
    (b'{"error": "Not found"}', "this is JSON"),
    (zipped.getvalue(), "this is a zip archive"),
    (gzip.compress(whole), "this is a gzip archive"),
    (tarred.getvalue(), "this is a tar archive"),
    (b"<ir_version: 10> g (" + b"seq(" * 100_000, "nests too deeply"),
]:
    expect_refusal(contents, phrase)

ones = ", ".join("1" * 64)
(y,) = qdialect.InferenceSession(
    parse(f"(float[{ones}] x) => (y) {{ y = Neg(x) }}").SerializeToString()
).run(None, {"x": np.ones([1] * 64, np.float32)})
assert y.ndim == 64 and y.item() == -1
expect_refusal(parse(f"(float[1, {ones}] x) => (y) {{ y = Neg(x) }}"), "'x' has rank 65")
growing = parse(f"(float[{ones}] x) => (y) {{ y = Unsqueeze(x, axes) }}", axes=np.int64([0]))
expect_refusal(growing, "has rank 65, and the limit is 64")
growing = parse(f"(float[{ones}] x, int64[1, 1] i) => (y) {{ y = Gather(x, i) }}")
expect_refusal(growing, "'y' has rank 65, and the limit is 64")
unplaced = parse("(float[3] x, int64[17] axes) => (y) { y = Unsqueeze(x, axes) }")
expect_refusal(unplaced, "more than 16 axes are not known until run time")
for node in ["Reshape(x, s)", "Col2Im(x, s, s)"]:
    model = parse(f"(float[1, 5, N] x, int64[255] s) => (y) {{ y = {node} }}")
    expect_refusal(model, "a shape has rank 255, and the limit is 64")
