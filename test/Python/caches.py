# RUN: %python %s
"""A kept cache gives what ONNX Runtime does when each present is fed back as the past."""

import unittest

import numpy as np
import onnxruntime
import qdialect
from numpy.testing import assert_allclose, assert_array_equal
from onnx_models import parse

onnxruntime.set_default_logger_severity(3)
RANDOM = np.random.default_rng(0)
TARGETS = [{}, {"target": "evaluator"}, {"target": "gfx942", "emulate": True}]


def normal(*shape):
    return RANDOM.standard_normal(shape, np.float32)


# Attention as exporters write it. It also reads the past's size and its elements.
CONCAT = parse(
    """(float[b, 2, s, 8] x, float[b, 2, p, 8] past_key, float[b, 2, p, 8] past_value)
    => (float[b, 2, s, 8] y, int64[4] size, float[b, 2, p, 8] old,
        float[b, 2, t, 8] present_key, float[b, 2, t, 8] present_value) {
        value = Neg(x)
        present_key = Concat<axis = 2>(past_key, x)
        present_value = Concat<axis = 2>(past_value, value)
        keys = Transpose<perm = [0, 1, 3, 2]>(present_key)
        scores = MatMul(x, keys)
        weights = Softmax(scores)
        y = MatMul(weights, present_value)
        size = Shape(past_key)
        old = Relu(past_value)
    }"""
)

# As onnxruntime-genai's builder writes it, with the caches' depth left open.
ANGLES = normal(32, 8)
GROUPED = parse(
    """(float[b, s, 128] x, int32[b] last, int32 total,
        float[b, 2, p, d] past_key, float[b, 2, p, d] past_value)
    => (float[b, s, 64] y, float[b, 2, t, d] present_key, float[b, 2, t, d] present_value) {
        y, present_key, present_value = com.microsoft.GroupQueryAttention
            <num_heads = 4, kv_num_heads = 2, do_rotary = 1>
            (x, "", "", past_key, past_value, last, total, cos, sin)
    }""",
    cos=np.cos(ANGLES),
    sin=np.sin(ANGLES),
)

SCATTER = parse(
    """(float[b, 2, s, 8] x, int64[b] at, float[b, 2, 6, 8] memory)
    => (float[b, 2, 6, 8] y, float[b, 2, 6, 8] updated) {
        updated = TensorScatter(memory, x, at)
        y = Neg(updated)
    }""",
    opset=24,
)


def open_session(model, caches=True, **options):
    return qdialect.InferenceSession(model.SerializeToString(), caches=caches, **options)


class Pair:
    """A session with a cache, and ONNX Runtime with plain tensors."""

    def __init__(self, model, capacity, shape, pairs=None, **options):
        self.session = open_session(model, pairs or True, **options)
        self.cache = self.session.create_cache(capacity, batch=shape[0])
        self.peer = onnxruntime.InferenceSession(model.SerializeToString())
        self.pairs = pairs or {name: name.replace("past", "present") for name in self.cache.names}
        self.past = {name: np.zeros(shape, np.float32) for name in self.pairs}

    def step(self, **feeds):
        names = [output.name for output in self.session.get_outputs()]
        expected = self.peer.run([*names, *self.pairs.values()], feeds | self.past)
        self.past = dict(zip(self.pairs, expected[len(names) :], strict=True))
        actual = self.session.run(None, feeds, cache=self.cache)
        actual += map(self.cache.read, self.pairs)
        for ours, theirs in zip(actual, expected, strict=True):
            assert_allclose(ours, theirs, rtol=1e-5, atol=1e-5, strict=True)

    def truncate(self, length):
        self.cache.truncate(length)
        self.past = {name: past[:, :, :length].copy() for name, past in self.past.items()}


class Caches(unittest.TestCase):
    def test_concat(self):
        for options in TARGETS:
            pair = Pair(CONCAT, 9, (2, 2, 0, 8), **options)
            for count in [4, 1, 1]:
                pair.step(x=normal(2, 2, count, 8))
            self.assertEqual((pair.cache.length, pair.cache.capacity), (6, 9))
            with self.assertRaisesRegex(qdialect.Error, "no room .* holds 6 of 9 entries"):
                pair.session.run(None, {"x": normal(2, 2, 4, 8)}, cache=pair.cache)
            pair.step(x=normal(2, 2, 3, 8))
            pair.truncate(2)
            pair.step(x=normal(2, 2, 1, 8))

    def test_grouped_query_attention(self):
        def step(total, count, lengths):
            x = normal(len(lengths), count, 128)
            pair.step(x=x, last=np.int32(lengths) - 1, total=np.array(total, np.int32))

        for options in TARGETS:
            pair = Pair(GROUPED, 8, (2, 2, 0, 16), **options)
            step(5, 5, [5, 5])
            step(6, 1, [6, 6])
            step(7, 1, [7, 7])
            pair.truncate(4)
            # The shorter sequence has a zero where the cache has held an entry.
            step(5, 1, [5, 4])

    def test_tensor_scatter(self):
        for options in TARGETS:
            pair = Pair(SCATTER, 6, (2, 2, 6, 8), {"memory": "updated"}, **options)
            pair.step(x=normal(2, 2, 3, 8), at=np.int64([0, 1]))
            pair.step(x=normal(2, 2, 1, 8), at=np.int64([3, 5]))
            pair.cache.reset()
            self.assertFalse(pair.cache.read("memory").any())
        with self.assertRaisesRegex(qdialect.Error, "the capacity that the model fixes, 6, got 7"):
            pair.session.create_cache(7)

    def test_equals_the_plain_form(self):
        kept, plain = open_session(CONCAT), open_session(CONCAT, caches=False)
        self.assertEqual([each.name for each in kept.get_inputs()], ["x"])
        # Large enough that whole pages are cleared.
        first, second = kept.create_cache(1000), kept.create_cache(1000)
        key = value = normal(1, 2, 0, 8)
        kept.run(None, {"x": normal(1, 2, 700, 8)}, cache=first)
        first.reset()
        for count in [300, 1]:
            x = normal(1, 2, count, 8)
            y, _, _, key, value = plain.run(None, {"x": x, "past_key": key, "past_value": value})
            assert_array_equal(kept.run(["y"], {"x": x}, cache=first)[0], y)
            kept.run(None, {"x": -x}, cache=second)
        assert_array_equal(first.read("past_key"), key)
        assert_array_equal(second.read("past_key"), -key)

    def test_fixed_batch(self):
        session = open_session(CONCAT, target="evaluator", shapes={"b": 2})
        for cache in [session.create_cache(4), session.create_cache(4, batch=2)]:
            self.assertEqual(cache.read("past_key").shape, (2, 2, 0, 8))
        with self.assertRaisesRegex(qdialect.Error, "the batch that the model fixes, 2, got 3"):
            session.create_cache(4, batch=3)

    def test_stored_marks_spare_the_callers_arrays(self):
        session = qdialect.InferenceSession(
            b"""func.func @main(%x: tensor<3xf32> {q.cache}, %v: tensor<1xf32>) -> tensor<3xf32> {
                %one = q.constant dense<1> : tensor<i64>
                %y = q.update %x, %v, %one {axis = 0}
                    : (tensor<3xf32>, tensor<1xf32>, tensor<i64>) -> tensor<3xf32>
                return %y : tensor<3xf32>
            }"""
        )
        x = np.zeros(3, np.float32)
        assert_array_equal(session.run(None, {"input_0": x, "input_1": [5.0]})[0], [0, 5, 0])
        assert_array_equal(x, 0)

    def test_refusals(self):
        session, other = (open_session(CONCAT, target="evaluator") for _ in range(2))
        plain = open_session(CONCAT, caches=False, target="evaluator")
        cache, feeds = session.create_cache(4), {"x": normal(1, 2, 1, 8)}
        for action, message in [
            (lambda: session.run(None, feeds), "expected a cache that this session has created"),
            (lambda: other.run(None, feeds, cache=cache), "that this session has created"),
            (lambda: plain.run(None, feeds, cache=cache), "keeps no caches"),
            (lambda: plain.create_cache(4), "keeps no caches"),
            (lambda: session.create_cache(0), "at least 1, got 0 and 1"),
            (lambda: session.create_cache(2**60), "not enough memory"),
            (lambda: session.run(None, {"x": normal(3, 2, 1, 8)}, cache=cache), "dimension 'b'"),
            (lambda: cache.truncate(1), "expected a length from 0 to 0, got 1"),
            (lambda: cache.read("x"), "no tensor 'x'; it has past_key, past_value"),
        ]:
            with self.assertRaisesRegex(qdialect.Error, message):
                action()


unittest.main()
