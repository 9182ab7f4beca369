# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""`compile` writes libraries that sessions open, and `compile_cache` chooses the cache."""

import ctypes
import os
import unittest
from pathlib import Path
from unittest.mock import patch

import numpy as np
import onnx
import qdialect
from onnx_models import parse

PROTO = parse("(float[n] x) => (float[n] y) { y = Add(x, x) }")
onnx.helper.set_model_props(PROTO, {"labels": "cat,dog"})
MODEL = PROTO.SerializeToString()
Path("model.onnx").write_bytes(MODEL)


def double(session):
    return session.run(None, {"x": np.float32([1, 2])})[0].tolist()


class Compile(unittest.TestCase):
    def test_library(self):
        session = qdialect.InferenceSession(qdialect.compile("model.onnx", "twice.so"))
        self.assertEqual(double(session), [2, 4])
        self.assertEqual(session.get_inputs(), [qdialect.NodeArg("x", "tensor(float)", ["n"])])
        self.assertEqual(session.get_modelmeta().custom_metadata_map, {"labels": "cat,dog"})
        self.assertIn("twice_model", Path("twice.h").read_text())

    def test_options(self):
        qdialect.compile(MODEL, Path("a.so"), shapes={"n": 2}, name="mine", header="api.h")
        self.assertEqual(qdialect.InferenceSession("a.so").get_inputs()[0].shape, [2])
        self.assertTrue(ctypes.CDLL("./a.so").mine_model)
        self.assertIn("mine_model", Path("api.h").read_text())
        qdialect.compile(MODEL, "b.o", header=False)
        self.assertEqual(Path("b.o").read_bytes()[16], 1)  # ET_REL
        self.assertFalse(Path("a.h").exists() or Path("b.h").exists())

    def test_gpu(self):
        qdialect.compile(MODEL, "gpu.so", target="gfx942")
        session = qdialect.InferenceSession("gpu.so", emulate=True)
        self.assertEqual(double(session), [2, 4])
        self.assertEqual(len(session.get_providers()), 2)

    def test_refusals(self):
        for model, output, options, message in [
            ("absent.onnx", "bad.so", {}, "absent.onnx: No such file"),
            (MODEL[:20], "bad.so", {}, "truncated"),
            (MODEL, "bad.so", {"target": "abacus"}, "unknown target 'abacus'"),
            (MODEL, "bad/folder.so", {}, "cannot write"),
        ]:
            with self.assertRaisesRegex(qdialect.Error, message):
                qdialect.compile(model, output, **options)
        self.assertEqual(list(Path().glob("bad*")), [])

    def test_compile_cache(self):
        def list_files(folder):
            return {x: x.stat().st_ino for x in Path(folder).rglob("*") if x.is_file()}

        with patch.dict(os.environ, QDIALECT_COMPILE_CACHE="usual"):
            self.assertEqual(double(qdialect.InferenceSession(MODEL, compile_cache=False)), [2, 4])
            self.assertEqual(double(qdialect.InferenceSession(MODEL, compile_cache="own")), [2, 4])
            written = list_files("own")
            self.assertTrue(written and not list_files("usual") and not Path("off").exists())
            self.assertEqual(double(qdialect.InferenceSession(MODEL, compile_cache="own")), [2, 4])
            self.assertEqual(list_files("own"), written)
            qdialect.InferenceSession(MODEL)
            self.assertTrue(list_files("usual"))


unittest.main()
