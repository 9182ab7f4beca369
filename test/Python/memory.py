# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""A session holds its weights once, and nothing for which it has no use."""

import re
import unittest
from pathlib import Path

import numpy as np
import onnx
import qdialect
from numpy.testing import assert_array_equal
from onnx_models import parse

MIB = 2**20


def resident():
    """Leaves out the code of libraries, which the system shares and can drop."""
    return 1024 * int(re.search(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def save_product(path, size, **options):
    graph = f"(float[n, {size}] x) => (float[n, {size}] y) {{ y = MatMul(x, w) }}"
    onnx.save(parse(graph, w=2 * np.eye(size, dtype=np.float32)), path, **options)


class Memory(unittest.TestCase):
    def test_weights_are_held_once(self):
        save_product("small.onnx", 64)
        save_product("large.onnx", 3072, save_as_external_data=True, location="large.data")
        qdialect.InferenceSession("small.onnx", threads=1)
        before = resident()
        session = qdialect.InferenceSession("large.onnx", threads=1)
        x = np.ones((1, 3072), np.float32)
        assert_array_equal(session.run(None, {"x": x})[0], 2 * x)
        self.assertLess(resident() - before, 1.25 * 36 * MIB)
        self.assertNotIn("large.data", Path("/proc/self/maps").read_text())

    def test_compilers_code_is_dropped(self):
        save_product("small.onnx", 64)
        qdialect.InferenceSession("small.onnx", threads=1)
        mappings = Path("/proc/self/smaps").read_text()
        sizes = re.findall(r"r-xp .*/lib(?:MLIR|LLVM)\b(?:.*\n)*?Rss: *(\d+)", mappings)
        self.assertEqual(len(sizes), 2)
        self.assertLess(1024 * sum(map(int, sizes)), 16 * MIB)

    def test_short_runs_give_back_what_a_long_one_took(self):
        model = parse("(float[n] x) => (float[n] y) { y = Neg(x) }")
        session = qdialect.InferenceSession(model.SerializeToString(), threads=1)
        x = np.ones(8 * MIB, np.float32)
        before = resident()
        session.run(None, {"x": x})
        session.run(None, {"x": x[:10]})
        self.assertGreater(resident() - before, 28 * MIB)
        for _ in range(3):
            session.run(None, {"x": x[:10]})
        self.assertLess(resident() - before, 4 * MIB)

    def test_cache_is_resident_as_far_as_it_is_used(self):
        model = parse(
            """(float[4, p, 256] past, float[4, s, 256] x) => (float[4, t, 256] present) {
                present = Concat<axis = 1>(past, x)
            }"""
        )
        session = qdialect.InferenceSession(model.SerializeToString(), caches=True)
        x = np.ones((4, 2048, 256), np.float32)
        before = resident()
        cache = session.create_cache(capacity=65536)  # 256 MiB, of which x fills 8.
        session.run(None, {"x": x}, cache=cache)
        self.assertAlmostEqual((resident() - before) / MIB, 8, delta=2)
        cache.reset()
        self.assertLess(resident() - before, 2 * MIB)

    def test_offset_beyond_32_bits(self):
        values, offset = np.arange(100, dtype=np.float32), 2**32 + 64
        with Path("sparse.data").open("wb") as file:
            self.addCleanup(Path("sparse.data").unlink)
            file.seek(offset)
            file.write(values.tobytes())
        model = parse("(float[100] x) => (float[100] y) { y = Add(x, w) }", w=values)
        weights = model.graph.initializer[0]
        onnx.external_data_helper.set_external_data(weights, "sparse.data", offset, values.nbytes)
        weights.ClearField("raw_data")
        Path("sparse.onnx").write_bytes(model.SerializeToString())
        session = qdialect.InferenceSession("sparse.onnx")
        assert_array_equal(session.run(None, {"x": values})[0], 2 * values)


unittest.main()
