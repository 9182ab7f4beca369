# RUN: %python %s
"""A session's cache stays on the GPU, and nothing that a caller reads is stale."""

import numpy as np
import qdialect
from numpy.testing import assert_array_equal
from onnx_models import parse

# `flat` lies in the cache's memory.
model = parse(
    """(float[1, 1, 2] x, int64[1] at, float[1, 4, 2] past)
    => (float[1, 8] flat, float[1, 4, 2] present) {
        present = TensorScatter(past, x, at)
        flat = Flatten(present)
    }""",
    opset=24,
)
session = qdialect.InferenceSession(
    model.SerializeToString(), target="gfx942", emulate=True, caches=True
)
caches = [session.create_cache(4), session.create_cache(4)]
expected = np.zeros((2, 4, 2), np.float32)
for step in range(6):
    which, at = step % 2, step // 2
    expected[which, at] = step + 1
    feeds = {"x": expected[None, None, which, at], "at": np.int64([at])}
    (flat,) = session.run(None, feeds, cache=caches[which])
    assert_array_equal(flat.ravel(), expected[which].ravel())

del session
for cache, entries in zip(caches, expected, strict=True):
    assert_array_equal(cache.read("past")[0], entries)
