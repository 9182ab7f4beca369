# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Sessions on models whose weights are in other files."""

import unittest
from pathlib import Path

import numpy as np
import onnx
import qdialect
from numpy.testing import assert_array_equal
from onnx_models import parse


class ExternalData(unittest.TestCase):
    def test_file_is_released(self):
        graph = "(float[n, 1536] x) => (float[n, 1536] y) { y = MatMul(x, w) }"
        model = parse(graph, w=2 * np.eye(1536, dtype=np.float32))
        onnx.save(model, "large.onnx", save_as_external_data=True, location="large.data")
        session = qdialect.InferenceSession("large.onnx", threads=1)
        self.assertNotIn("large.data", Path("/proc/self/maps").read_text())
        # The short runs make the session give back what the long one took.
        for rows in [700, 1, 1, 1, 1, 1, 700]:
            x = np.full((rows, 1536), rows, np.float32)
            assert_array_equal(session.run(None, {"x": x})[0], 2 * x)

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
