# RUN: %python %s %t
"""A library's table, called as C calls it."""

import ctypes
import platform
import sys
import threading
import unittest

import numpy as np
import onnx
from compiled import Compiled, Input, Output, read, sizes, write
from numpy.testing import assert_allclose, assert_array_equal
from onnx_models import parse, reference, runtime
from tool_runner import enter_empty_folder, run

enter_empty_folder()
RANDOM = np.random.default_rng(0)


def normal(*shape):
    return RANDOM.standard_normal(shape, np.float32)


AFFINE = parse(
    """(float[n, 3] x, float[n, 3] b, int64[2] k) => (float[n, 3] y, int64[2] same) {
        p = MatMul(x, w)
        y = Add(p, b)
        same = Identity(k)
    }""",
    w=normal(3, 3),
)
onnx.helper.set_model_props(AFFINE, {"labels": "a,b"})
MODEL = Compiled(AFFINE)
X, K = normal(2, 3), np.array([5, 6])


def expect_affine(x, b):
    return runtime(AFFINE, {"x": x, "b": b, "k": K})[0]


def view(output, shape):
    return np.ctypeslib.as_array(ctypes.cast(output.data, ctypes.POINTER(ctypes.c_float)), shape)


class Runs(unittest.TestCase):
    def test_description(self):
        table = MODEL.table
        self.assertEqual((table.formatVersion, table.inputCount, table.outputCount), (1, 3, 2))
        x, same = table.inputs[0], table.outputs[1]
        self.assertEqual((x.name, x.type, x.elementBytes), (b"x", onnx.TensorProto.FLOAT, 4))
        self.assertEqual((x.shape[: x.rank], x.axisNames[:2]), ([-1, 3], [b"n", b""]))
        self.assertEqual((same.name, same.type), (b"same", onnx.TensorProto.INT64))
        self.assertEqual(table.metadata[:3], [b"labels", b"a,b", None])

    def test_sizes(self):
        for rows in [4, 0, 100]:
            x, y, same = normal(rows, 3), np.zeros((101, 3), np.float32), np.zeros(2, np.int64)
            MODEL.run([x, x, K], [y, same])
            assert_allclose(y[:rows], expect_affine(x, x), atol=1e-5)
            assert_array_equal(y[rows:], 0)
            assert_array_equal(same, K)
            self.assertEqual(MODEL.outputs[0].shape[:2], [rows, 3])
            self.assertEqual(MODEL.outputs[0].bytes, x.nbytes)

    def test_unaligned(self):
        x, y = np.zeros(49, np.uint8)[1:].view(np.float32).reshape(2, 2, 3)
        x[:] = X
        MODEL.run([x, x, K], [y, K.copy()])
        assert_allclose(y, expect_affine(X, X), atol=1e-5)

    def test_lent_output_is_fed_back(self):
        state = expected = normal(50, 3)
        for _ in range(4):
            inputs = [read(state), read(state), Input(K.ctypes.data, 16)]
            expected = expect_affine(expected, expected)
            self.assertIsNone(MODEL.call(inputs, [Output(), Output()]))
            state = view(MODEL.outputs[0], (50, 3))
            assert_allclose(state, expected, rtol=1e-4, atol=1e-4)

    def test_c_library(self):
        """The plainest CPU calls the most functions."""
        operators = ["Sin", "Cos", "Atan", "Erf", "Exp", "Log", "Tanh", "Round", "Floor", "Ceil"]
        nodes = [f"{name}(x)" for name in operators] + ["Pow(x, x)", "Mod<fmod = 1>(x, d)"]
        flags = ["--target=x86-64"] if platform.machine() == "x86_64" else []
        for name, dtype in [("float", np.float32), ("double", np.float64)]:
            outputs = ", ".join(f"{name}[5] y{i}" for i in range(len(nodes)))
            body = " ".join(f"y{i} = {node}" for i, node in enumerate(nodes))
            model = parse(f"({name}[5] x) => ({outputs}) {{ {body} }}", d=dtype(0.7))
            x, y = np.linspace(0.5, 2.5, 5, dtype=dtype), np.zeros((len(nodes), 5), dtype)
            Compiled(model, *flags).run([x], y)
            assert_allclose(y, reference(model, {"x": x}), rtol=1e-5, atol=1e-6)

    def test_hostile_names(self):
        model = parse("(float[n] x) => (float[n] y) { y = Neg(x) }")
        names = ['*/ "\n#error\r', "%s%n \u202e ??/", "\n#error \\"]
        model.graph.input[0].name = model.graph.node[0].input[0] = names[0]
        model.graph.output[0].name = model.graph.node[0].output[0] = names[1]
        model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = names[2]
        compiled = Compiled(model)
        x, y = compiled.table.inputs[0], compiled.table.outputs[0]
        self.assertEqual([name.decode() for name in (x.name, y.name, x.axisNames[0])], names)
        self.assertIn(names[1], compiled.call([read(X[0])], [write(X[1, :1])]))
        source = f'#include "{compiled.name}.h"\nvoid f(void) {{ {compiled.name}_model(); }}'
        run("clang", "-std=c99", "-Wall", "-Werror", "-fsyntax-only", "-xc", "-", input=source)


class Refusals(unittest.TestCase):
    def refuse(self, x, message):
        self.assertEqual(MODEL.call([x, read(X), read(K)], [Output(), Output()]), message)

    def test_inputs(self):
        data = X.ctypes.data
        for x, message in [
            (Input(None, 24, sizes(2, 3)), "expected data, got null"),
            (Input(data, 24), "expected a shape, since the model leaves axis 0 open, got null"),
            (Input(data, 24, sizes(3, 2)), "expected size 3 on axis 1, got 2"),
            (Input(data, 24, sizes(-2, 3)), "expected a size of 0 or more on axis 0, got -2"),
            (Input(data, 24, sizes(2**62 + 2, 3)), "expected at most 2^48 elements"),
            (Input(data, 48, sizes(2, 3)), "expected 24 bytes for its shape, got 48"),
        ]:
            self.refuse(x, f"input 'x': {message}")
        self.refuse(
            read(X[:1]), "input 'b': expected dimension 'n' to be 1, as in input 'x', got 2"
        )

    def test_small_buffer(self):
        y = np.zeros((2, 3), np.float32)
        message = MODEL.call([read(X), read(X), read(K)], [write(y[:1]), Output()])
        self.assertEqual(message, "output 'y': expected a buffer of at least 24 bytes, got 12")
        self.assertEqual(MODEL.outputs[0].shape[:2], [2, 3])
        self.assertEqual([output.bytes for output in MODEL.outputs], [24, 16])
        assert_array_equal(y, 0)

    def test_arguments(self):
        table, context = MODEL.table, ctypes.c_void_p(1)
        self.assertEqual(table.run(None, None, None), b"expected a context, got null")
        self.assertEqual(table.run(MODEL.context, None, None), b"expected inputs, got null")
        self.assertEqual(table.run(MODEL.context, Input(), None), b"expected outputs, got null")
        self.assertIn(b"expected a place for the context", table.createContext(1, None))
        self.assertEqual(table.createContext(-1, context), b"expected 0 or more threads")
        self.assertIsNone(context.value)
        table.destroyContext(None)
        self.assertIn("compiled for a CPU", MODEL.call([], [], stream=0))

    def test_model_fails_and_recovers(self):
        model = Compiled(parse("(float[6] x, int64[1] s) => (float[n] y) { y = Expand(x, s) }"))
        x, y = X.ravel(), np.zeros(6, np.float32)
        self.assertIn("Expand", model.call([read(x), read(np.array([4]))], [write(y)]))
        model.run([x, np.array([6])], [y])
        assert_array_equal(y, x)

    def test_shared_context(self):
        """Threads that share a context are refused, rather than given wrong results."""
        x = normal(100_000, 3)
        messages = set()

        def work():
            inputs, outputs = (Input * 3)(read(x), read(x), read(K)), (Output * 2)()
            while messages <= {None}:
                messages.add(MODEL.table.run(MODEL.context, inputs, outputs))

        threads = [threading.Thread(target=work) for _ in range(2)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        busy = b"the context is in another run; each thread needs its own"
        self.assertEqual(messages, {None, busy})


class Caches(unittest.TestCase):
    def test_decoding(self):
        decoder = parse(
            """(float[2, s, 4] x, float[2, p, 4] past) => (float[2, 1, 4] y, float[2, t, 4] present)
            <int64[1] axes = {1}> {
                present = Concat<axis = 1>(past, x)
                y = ReduceSum(present, axes)
            }"""
        )
        for flag in ["--keep-caches", "--keep-caches=past=present"]:
            model = Compiled(decoder, flag)
            info = model.table.caches[0]
            self.assertEqual((info.input, info.output, info.axis, info.grows), (1, 1, 1, 1))
            cache, past = np.zeros((2, 5, 4), np.float32), normal(2, 0, 4)
            y, length, new_length = normal(2, 1, 4), np.array(0), np.array(0)
            outputs = [write(y), Output(), write(new_length)]
            for x in [normal(2, 3, 4), normal(2, 1, 4)]:
                self.assertIsNone(model.call([read(x), read(cache), read(length)], outputs))
                length[()] = new_length
                expected, past = runtime(decoder, {"x": x, "past": past})
                assert_allclose(y, expected, atol=1e-5)
                assert_array_equal(cache[:, :length], past)
                self.assertEqual(model.outputs[1].data, cache.ctypes.data)

        x = normal(2, 2, 4)
        self.assertIn("cache", model.call([read(x), read(cache), read(length)], outputs))
        odd = Input(cache.ctypes.data + 1, 32, sizes(2, 1, 4))
        self.assertIn("aligned to 4 bytes", model.call([read(x), odd, read(length)], outputs))


unittest.main(argv=sys.argv[:1])
