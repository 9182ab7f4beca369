# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""InferenceSession behaves as ONNX Runtime's does, and refuses bad input with an exception."""

import ctypes
import mmap
import pickle
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import qdialect
from numpy.testing import assert_array_equal
from onnx_models import parse

MODEL = parse(
    """(float[n, 3] x, int64[?] k) => (float[n, 3] y, int64[?] twice) {
        y = Mul(x, w)
        twice = Add(k, k)
    }""",
    w=np.float32([1, 2, 3]),
).SerializeToString()
X = np.arange(12, dtype=np.float32).reshape(4, 3)
FEEDS = {"x": X, "k": np.int64([5, 6])}
SESSION = qdialect.InferenceSession(MODEL, threads=2)
PEER = onnxruntime.InferenceSession(MODEL)


def assert_same(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        assert_array_equal(ours, theirs, strict=True)


class Runs(unittest.TestCase):
    def test_descriptions(self):
        for method in ["get_inputs", "get_outputs"]:
            ours, theirs = (
                [(each.name, each.type, each.shape) for each in getattr(session, method)()]
                for session in (SESSION, PEER)
            )
            self.assertEqual(ours[0], theirs[0])
            self.assertEqual(ours[1][1:], ("tensor(int64)", [None]))

    def test_outputs_by_name(self):
        for names in [None, [], ["twice"], ["twice", "y"]]:
            assert_same(SESSION.run(names, FEEDS), PEER.run(names, FEEDS))

    def test_layouts(self):
        unaligned = np.frombuffer(b"\0" + X.tobytes(), np.float32, offset=1).reshape(4, 3)
        for x in [np.asfortranarray(X), X[::-2], X.astype(">f4"), unaligned, X.tolist(), X[:0]]:
            y, twice = SESSION.run(None, {"x": x, "k": [1]})
            assert_same([y, twice], [np.float32(x) * np.float32([1, 2, 3]), np.int64([2])])

    def test_no_copy(self):
        model = parse("(uint8[n] x) => (uint8 y) { y = Gather(x, i) }", i=np.int64(0))
        session = qdialect.InferenceSession(model.SerializeToString())
        # All but its first page would end the process when read.
        memory = mmap.mmap(-1, 2**20)
        x = np.frombuffer(memory, np.uint8)
        x[0] = 7
        x.flags.writeable = False
        rest = ctypes.c_void_p(x.ctypes.data + 2**16)
        self.assertEqual(ctypes.CDLL(None).mprotect(rest, x.size - 2**16, 0), 0)

        class OnlyDLPack:
            __dlpack__, __dlpack_device__ = x.__dlpack__, x.__dlpack_device__

        for each in [x, x[:-1], memoryview(memory), OnlyDLPack()]:
            self.assertEqual(session.run(None, {"x": each})[0], 7)

    def test_any_byte_is_true(self):
        model = parse("(bool[4] x) => (bool[4] y, int32[4] z) { y = Not(x) z = Cast<to = 6>(x) }")
        x = np.uint8([0, 1, 2, 255]).view(bool)
        results = qdialect.InferenceSession(model.SerializeToString()).run(None, {"x": x})
        assert_same(results, [np.array([True, False, False, False]), np.int32([0, 1, 1, 1])])
        assert_array_equal(x.view(np.uint8), [0, 1, 2, 255])

    def test_names_are_any_bytes(self):
        model = parse("(float[1] abcd) => (float[1] efgh) { efgh = Neg(abcd) }").SerializeToString()
        model = model.replace(b"abcd", b"a\xff\xfe ").replace(b"efgh", "\u00e9\0h".encode())
        session = qdialect.InferenceSession(model)
        (x,), (y,) = session.get_inputs(), session.get_outputs()
        self.assertEqual(session.run([y.name], {x.name: [1]})[0], -1)

    def test_outputs_are_the_callers(self):
        session = qdialect.InferenceSession(MODEL)
        y = session.run(None, FEEDS)[0]
        session.run(None, {**FEEDS, "x": -X})
        del session
        y += 1
        assert_array_equal(y, X * [1, 2, 3] + 1)

    def test_targets(self):
        Path("model.onnx").write_bytes(MODEL)
        for options in [{"target": "evaluator"}, {"target": "gfx942", "emulate": True}]:
            session = qdialect.InferenceSession(Path("model.onnx"), **options)
            assert_same(session.run(None, FEEDS), PEER.run(None, FEEDS))

    def test_shapes(self):
        for shapes in [{"x": (4, None)}, {"n": 4}]:
            session = qdialect.InferenceSession(MODEL, shapes=shapes)
            self.assertEqual(session.get_outputs()[0].shape, [4, 3])
            assert_same(session.run(None, FEEDS), PEER.run(None, FEEDS))
        with self.assertRaisesRegex(qdialect.Error, r"expected float32\[4, 3\]"):
            session.run(None, {**FEEDS, "x": X[:2]})

    def test_types_that_numpy_lacks(self):
        types = {
            "bfloat16": (ml_dtypes.bfloat16, [-1.5, 256]),
            "float8e4m3fn": (ml_dtypes.float8_e4m3fn, [-1.5, 448]),
            "float4e2m1": (ml_dtypes.float4_e2m1fn, [-1.5, 6]),
            "int4": (ml_dtypes.int4, [-8, 7]),
            "uint4": (ml_dtypes.uint4, [15, 0]),
            "float16": (np.float16, [-1.5, 2048]),
        }
        inputs = ", ".join(f"{name}[2] in_{name}" for name in types)
        outputs = ", ".join(f"{name}[2] out_{name}, float[2] f_{name}" for name in types)
        nodes = " ".join(
            f"out_{name} = Identity(in_{name}) f_{name} = Cast<to = 1>(in_{name})" for name in types
        )
        model = parse(f"({inputs}) => ({outputs}) {{ {nodes} }}", opset=23)
        session = qdialect.InferenceSession(model.SerializeToString())
        self.assertEqual([x.type for x in session.get_inputs()], [f"tensor({x})" for x in types])
        feeds = {f"in_{name}": np.array(values, dtype) for name, (dtype, values) in types.items()}
        results = session.run(None, feeds)
        for given, same, real in zip(feeds.values(), results[::2], results[1::2], strict=True):
            self.assertEqual((same.dtype, same.tobytes()), (given.dtype, given.tobytes()))
            assert_array_equal(real, given.astype(np.float32))

    def test_many_empty_rows(self):
        model = parse("(float[a, b, c] x) => (float y) { y = ReduceSum<keepdims = 0>(x) }")
        session = qdialect.InferenceSession(model.SerializeToString())
        assert_array_equal(session.run(None, {"x": np.ones((2**40, 32, 0), np.float32)})[0], 0)

    def test_threads_share_a_session(self):
        def work(seed):
            x = np.full((100 + seed, 3), seed, np.float32)
            for _ in range(100):
                assert_array_equal(SESSION.run(["y"], {**FEEDS, "x": x})[0], x * [1, 2, 3])

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))

    def test_other_threads_go_on(self):
        model = parse("(float[n, n] x) => (float[n, n] y) { y = MatMul(x, x) }")
        session = qdialect.InferenceSession(model.SerializeToString(), target="evaluator")
        feeds = {"x": np.ones((300, 300), np.float32)}
        worker = threading.Thread(target=session.run, args=(None, feeds))
        worker.start()
        turns = 0
        while worker.is_alive():
            time.sleep(0.001)
            turns += 1
        self.assertGreater(turns, 5)


class Refusals(unittest.TestCase):
    def test_inputs(self):
        for names, feeds, message in [
            (None, {"x": X}, r"input 'k' is missing: expected int64\[\?\]"),
            (None, {**FEEDS, "z": X}, "unknown input 'z'; expected one of: x, k"),
            (["z"], FEEDS, "unknown output 'z'; expected one of: y, twice"),
            (None, {**FEEDS, "x": X.T}, r"expected float32\[n, 3\], got float32\[3, 4\]"),
            (None, {**FEEDS, "x": np.float64(X)}, r"input 'x': .* got float64\[4, 3\]"),
            (None, {**FEEDS, "x": np.complex64(X)}, "input 'x': .* got one of complex64"),
            (None, {**FEEDS, "x": None}, "input 'x': .* got one of object"),
        ]:
            with self.assertRaisesRegex(qdialect.InvalidArgument, message):
                SESSION.run(names, feeds)
        for names, feeds in [(None, {0: X}), (None, [X]), (None, None), ([0], FEEDS), (1, FEEDS)]:
            self.assertRaises(TypeError, SESSION.run, names, feeds)
        assert_same(SESSION.run(None, FEEDS), PEER.run(None, FEEDS))

    def test_models(self):
        external = onnx.load_from_string(MODEL)
        onnx.save(external, "external.onnx", save_as_external_data=True, size_threshold=0)
        for model, options, message in [
            ("missing.onnx", {}, "missing.onnx: No such file"),
            (b"", {}, "the file is empty"),
            (MODEL[:-9], {}, "truncated"),
            (MODEL, {"target": "abacus"}, "unknown target 'abacus'"),
            (MODEL, {"threads": -1}, "expected 0 or more threads"),
            (MODEL, {"caches": True}, "found no caches"),
            (MODEL, {"shapes": {"z": [1]}}, "'z'"),
            (Path("external.onnx").read_bytes(), {}, "without the path of its file"),
        ]:
            with self.assertRaisesRegex(qdialect.Error, message):
                qdialect.InferenceSession(model, **options)

    def test_classes(self):
        self.assertRaises(FileNotFoundError, qdialect.InferenceSession, "missing.onnx")
        self.assertRaisesRegex(ValueError, "null bytes", qdialect.InferenceSession, "a\0b")
        for kind in [qdialect.Error, qdialect.InvalidArgument, qdialect.NoSuchFile]:
            error = pickle.loads(pickle.dumps(kind("text")))
            self.assertEqual((type(error), str(error)), (kind, "text"))
            self.assertIsInstance(error, qdialect.Error)

    def test_warning(self):
        model = parse("(bfloat16[2] x) => (bfloat16[2] y) { y = Relu(x) }", opset=11)
        with self.assertWarnsRegex(qdialect.ModelWarning, "Relu.*bfloat16"):
            qdialect.InferenceSession(model.SerializeToString(), target="evaluator")


unittest.main()
