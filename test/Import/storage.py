# RUN: %python %s %t
"""Weights survive each way that ONNX stores them, and each way that MLIR does."""

from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx_models import code_of, find_difference, parse
from tool_runner import enter_empty_folder, refuse, run

WEIGHTS = np.arange(600, dtype=np.float32).reshape(20, 30)


def save(path, tensors):
    model = parse("() => () {}")
    model.graph.initializer.extend(tensors)
    model.graph.output.extend(onnx.ValueInfoProto(name=tensor.name) for tensor in tensors)
    Path(path).write_bytes(model.SerializeToString())
    return path


def expect(path, arrays):
    run("q-run", path, "--target=evaluator", f"--output-dir={path}.out")
    difference = find_difference(f"{path}.out", arrays, rtol=0, atol=0)
    assert not difference, f"{path}: {difference}"


def expect_error(path, words):
    message = refuse("q-translate", "--import-onnx", path)
    assert all(part in message for part in [path, "initializer 'w'", words]), message


def external(**entries):
    tensor = onnx.TensorProto(name="w", data_type=onnx.TensorProto.FLOAT, dims=WEIGHTS.shape)
    tensor.data_location = onnx.TensorProto.EXTERNAL
    for key, value in entries.items():
        tensor.external_data.add(key=key, value=str(value))
    return save("model/external.onnx", [tensor])


def check_fields():
    arrays = [np.array([True, False]), np.float32([0.1, -np.inf]), np.float64([0.1, 1e300])]
    for sign in ["int", "uint"]:
        limits = [np.iinfo(f"{sign}{bits}") for bits in [8, 16, 32, 64]]
        arrays += [np.array([limit.min, limit.max], limit.dtype) for limit in limits]
    raw = [numpy_helper.from_array(array, str(array.dtype)) for array in arrays]
    typed = [
        helper.make_tensor(tensor.name, tensor.data_type, array.shape, array)
        for tensor, array in zip(raw, arrays, strict=True)
    ]
    assert not any(tensor.HasField("raw_data") for tensor in typed)
    expect(save("raw.onnx", raw), arrays)
    expect(save("typed.onnx", typed), arrays)

    short = numpy_helper.from_array(WEIGHTS, "w")
    short.raw_data = short.raw_data[:-1]
    expect_error(save("short.onnx", [short]), "expected 2400 bytes for float32[20, 30], got 2399")


def check_narrow_types():
    """Bytes written by hand. Each row ends within a byte where the type is narrower than one."""
    cases = [
        (ml_dtypes.int4, "8f 07", [-1, -8, 7]),
        (ml_dtypes.uint4, "8f 07", [15, 8, 7]),
        (ml_dtypes.int2, "39 01", [1, -2, -1, 0, 1]),
        (ml_dtypes.uint2, "39 01", [1, 2, 3, 0, 1]),
        (ml_dtypes.float4_e2m1fn, "f1 05", [0.5, -6, 3]),
        (ml_dtypes.float8_e4m3fn, "7e ff 01", [448, np.nan, 2**-9]),
        (ml_dtypes.float8_e4m3fnuz, "ff 80 01", [-240, np.nan, 2**-10]),
        (ml_dtypes.float8_e5m2, "7b fc 01", [57344, -np.inf, 2**-16]),
        (ml_dtypes.float8_e5m2fnuz, "7f 80 01", [57344, np.nan, 2**-17]),
        (ml_dtypes.float8_e8m0fnu, "00 ff 80", [2**-127, np.nan, 2]),
        (np.float16, "003c fffb", [1, -65504]),
        (ml_dtypes.bfloat16, "803f 80ff", [1, -np.inf]),
    ]
    arrays, raw, typed, outside = [], [], [], []
    for dtype, digits, values in cases:
        arrays.append(np.array(values).astype(dtype)[:, None])
        name, data = dtype.__name__, bytes.fromhex(digits)
        header = {"name": name, "data_type": code_of(dtype), "dims": arrays[-1].shape}
        raw.append(onnx.TensorProto(**header, raw_data=data))
        entries = np.frombuffer(data, f"<u{arrays[-1].itemsize}")
        typed.append(onnx.TensorProto(**header, int32_data=entries))
        Path(f"{name}.bin").write_bytes(b"?" + data)
        outside.append(onnx.TensorProto(**header, data_location=onnx.TensorProto.EXTERNAL))
        outside[-1].external_data.add(key="location", value=f"{name}.bin")
        outside[-1].external_data.add(key="offset", value="1")
    for name, tensors in [("raw", raw), ("typed", typed), ("outside", outside)]:
        expect(save(f"narrow-{name}.onnx", tensors), arrays)
    run("q-translate", "--import-onnx", "narrow-raw.onnx", "-o", "narrow.mlir")
    expect("narrow.mlir", arrays)

    header = {"name": "w", "data_type": onnx.TensorProto.INT4, "dims": [3]}
    unpacked = onnx.TensorProto(**header, raw_data=bytes(3))
    expect_error(save("unpacked.onnx", [unpacked]), "expected 2 bytes for int4[3], got 3")
    unpacked = onnx.TensorProto(**header, int32_data=[1, 2, 3])
    expect_error(save("unpacked.onnx", [unpacked]), "expected 2 values for int4[3], got 3")


def check_round_trips():
    # These names become the same key for a resource.
    arrays = {"a.b": WEIGHTS, "a/b": -WEIGHTS, "a b": WEIGHTS % 3 == 0}
    arrays["int4"] = (np.arange(2001) % 16 - 8).astype(ml_dtypes.int4)
    arrays["float4"] = (np.arange(2001) % 7 - 3).astype(ml_dtypes.float4_e2m1fn)
    arrays["bfloat16"] = WEIGHTS.astype(ml_dtypes.bfloat16)
    save("large.onnx", [numpy_helper.from_array(array, name) for name, array in arrays.items()])
    run("q-translate", "--import-onnx", "large.onnx", "-o", "1.mlir")
    run("q-translate", "--import-onnx", "large.onnx", "--emit-bytecode", "-o", "2.mlirbc")
    run("q-opt", "1.mlir", "--emit-bytecode", "-o", "3.mlirbc")
    run("q-opt", "2.mlirbc", "-o", "4.mlir")
    Path("large.onnx").unlink()
    for path in ["1.mlir", "2.mlirbc", "3.mlirbc", "4.mlir"]:
        expect(path, list(arrays.values()))


def check_external_data():
    Path("model/data").mkdir(parents=True)
    Path("model/whole.bin").write_bytes(WEIGHTS.tobytes())
    Path("model/data/unaligned.bin").write_bytes(b"abc" + WEIGHTS.tobytes() + b"def")
    Path("model/inside.bin").symlink_to("whole.bin")
    expect(external(location="whole.bin"), [WEIGHTS])
    expect(external(location="inside.bin"), [WEIGHTS])
    path = external(location="data/unaligned.bin", offset=3, length=2400)
    expect(path, [WEIGHTS])
    run("q-translate", "--import-onnx", path, "-o", "self-contained.mlir")
    Path("model/data/unaligned.bin").write_bytes(bytes(100))
    expect("self-contained.mlir", [WEIGHTS])
    expect_error(path, "expected 2400 bytes at offset 3, but the file has only 100")

    # A download cache links both the model and its data into another folder.
    Path("snapshot").mkdir()
    Path("snapshot/model.onnx").symlink_to(Path("..", external(location="weights.bin")))
    Path("snapshot/weights.bin").symlink_to("../model/whole.bin")
    expect("snapshot/model.onnx", [WEIGHTS])

    outside = Path("model-outside.bin").resolve()
    outside.write_bytes(WEIGHTS.tobytes())
    Path("model/escape.bin").symlink_to(outside)
    for location in [f"../{outside.name}", outside]:
        expect_error(external(location=location), "expected a relative path without '..'")
    for location in ["escape.bin", "data"]:
        expect_error(external(location=location), "a regular file under the model's folder")
    expect_error(external(location="absent.bin"), "external data 'absent.bin': No such file")
    expect_error(external(location="whole.bin", offset=-1), "invalid external data offset '-1'")
    expect_error(external(location="whole.bin", offset=2**64 - 1), "the file has only 2400")
    expect_error(external(location="whole.bin", length=8), "expected 2400 bytes for float32")


enter_empty_folder()
check_fields()
check_narrow_types()
check_round_trips()
check_external_data()
