# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""The compile cache gives back only what compiling would, and survives what happens to it."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np
import onnx
import qdialect
from numpy.testing import assert_array_equal
from onnx_models import parse

X = np.arange(1024, dtype=np.float32)


def scaled(factor):
    text = "(float[1024] x, float[n] other) => (float[1024] y) { y = Mul(x, w) }"
    return parse(text, w=X * factor)


def run(model, **options):
    session = qdialect.InferenceSession(model, **options)
    return session.run(None, {"x": X, "other": X[:2]})[0]


class CompileCache(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp(dir=".")).resolve()
        self.folder = self.root / "cache"
        self.model = self.root / "model.onnx"
        onnx.save(scaled(2), self.model)
        os.environ["QDIALECT_COMPILE_CACHE"] = str(self.folder)
        os.environ.pop("QDIALECT_COMPILE_CACHE_SIZE", None)

    def entries(self):
        return sorted(self.folder.glob("llvmcache-*"))

    def hits(self, model, **options):
        """Runs the model, and says whether no entry was written."""
        # An open file keeps its number from being used again.
        held = [entry.open() for entry in self.entries()]
        before = {os.fstat(file.fileno()).st_ino for file in held}
        self.result = run(model, **options)
        after = {entry.stat().st_ino for entry in self.entries()}
        for file in held:
            file.close()
        return after <= before

    def test_goes_by_content(self):
        self.assertFalse(self.hits(self.model))
        self.assertTrue(self.hits(self.model, threads=1))
        assert_array_equal(self.result, 2 * X * X)
        self.assertTrue(self.hits(shutil.copy(self.model, self.root / "copy.onnx")))

        times = self.model.stat()
        onnx.save(scaled(3), self.model)
        os.utime(self.model, ns=(times.st_atime_ns, times.st_mtime_ns))
        self.assertFalse(self.hits(self.model))
        assert_array_equal(self.result, 3 * X * X)

    def test_sees_external_data(self):
        onnx.save(scaled(2), self.model, save_as_external_data=True, location="weights")
        self.assertFalse(self.hits(self.model))
        self.assertTrue(self.hits(self.model))
        (self.root / "weights").write_bytes((5 * X).tobytes())
        self.assertFalse(self.hits(self.model))
        assert_array_equal(self.result, 5 * X * X)
        (self.root / "weights").unlink()
        self.assertRaisesRegex(qdialect.Error, "external data 'weights'", run, self.model)

    def test_goes_by_options(self):
        for options in [
            {},
            {"target": "x86-64", "emulate": True},
            {"target": "gfx942", "emulate": True},
            {"shapes": {"n": 2}},
        ]:
            self.assertEqual([self.hits(self.model, **options) for _ in range(2)], [False, True])
            assert_array_equal(self.result, 2 * X * X)

    def test_goes_by_the_compilers_build(self):
        run(self.model)
        subprocess.run(["q-run", self.model], check=True)
        subprocess.run(["q-run", self.model], check=True)
        self.assertEqual(len(self.entries()), 2)

    def test_keeps_what_describes_the_model(self):
        model = parse(
            """(float[1, p] past, float[1, n] x) => (float[1, t] present, uint8[1, t] y) {
                present = Concat<axis = 1>(past, x)
                y = QuantizeLinear(present, scale)
            }""",
            scale=np.float32("inf"),
        )
        model.producer_name = "maker"
        onnx.helper.set_model_props(model, {"names": "cat, dog"})
        for _ in range(2):
            with self.assertWarnsRegex(qdialect.ModelWarning, "scale"):
                session = qdialect.InferenceSession(
                    model.SerializeToString(), caches={"past": "present"}
                )
            self.assertEqual([(x.name, x.shape) for x in session.get_inputs()], [("x", [1, "n"])])
            self.assertEqual(session.get_modelmeta().producer_name, "maker")
            self.assertEqual(session.get_modelmeta().custom_metadata_map, {"names": "cat, dog"})
            cache = session.create_cache(8)
            for _ in range(2):
                session.run(None, {"x": X[None, :2]}, cache=cache)
            assert_array_equal(cache.read("past"), [[0, 1, 0, 1]])
        self.assertEqual(len(self.entries()), 1)

    def test_replaces_a_damaged_entry(self):
        run(scaled(3).SerializeToString())
        (other,) = self.entries()
        foreign = other.read_bytes()
        other.unlink()
        run(self.model)
        (entry,) = self.entries()
        good = entry.read_bytes()
        flips = [0, 4200, *range(len(good) - 40, len(good), 4)]
        flipped = [good[:i] + bytes([good[i] ^ 0x40]) + good[i + 1 :] for i in flips]
        for damaged in [b"", good[:9], good[:-1], good + b"x", bytes(len(good)), foreign, *flipped]:
            entry.write_bytes(damaged)
            assert_array_equal(run(self.model), 2 * X * X)
            self.assertEqual(entry.read_bytes(), good)

    def test_distrusts_an_entry_that_others_may_write(self):
        run(self.model)
        self.assertEqual(self.folder.stat().st_mode & 0o077, 0)
        self.entries()[0].chmod(0o666)
        self.assertEqual([self.hits(self.model) for _ in range(2)], [False, True])

    def test_drops_the_least_recently_used(self):
        first, second, third = (scaled(i).SerializeToString() for i in (3, 4, 5))
        run(first)
        size = self.entries()[0].stat().st_size
        os.environ["QDIALECT_COMPILE_CACHE_SIZE"] = str(size * 5 // 2)
        bystander = self.folder / "notes.txt"
        bystander.write_bytes(bytes(size))
        run(second)
        for entry in self.entries():
            os.utime(entry, (1, 1))
        run(first)
        run(third)
        self.assertEqual([self.hits(x) for x in (first, third, second)], [True, True, False])
        self.assertEqual(len(self.entries()), 2)
        self.assertTrue(bystander.exists())

    def test_skips_a_model_beyond_the_bound(self):
        os.environ["QDIALECT_COMPILE_CACHE_SIZE"] = "1k"
        run(self.model)
        self.assertEqual(self.entries(), [])

    def test_takes_concurrent_writers(self):
        folders = [self.root / f"out{i}" for i in range(6)]
        np.save(self.root / "x.npy", X)
        inputs = [f"--input={self.root}/x.npy"] * 2
        writers = [
            subprocess.Popen(
                ["q-run", self.model, *inputs, f"--output-dir={folder}", "--output-format=npy"]
            )
            for folder in folders
        ]
        for writer, folder in zip(writers, folders, strict=True):
            self.assertEqual(writer.wait(), 0)
            assert_array_equal(np.load(folder / "output_0.npy"), 2 * X * X)
        self.assertEqual(len(self.entries()), 1)

    def test_default_folder_and_off(self):
        def list_written(**variables):
            environment = {"PATH": os.environ["PATH"], "HOME": str(self.root / "home"), **variables}
            subprocess.run(
                ["q-run", self.model, *flags], env=environment, cwd=self.root, check=True
            )
            return {str(x.parent.relative_to(self.root)) for x in self.root.rglob("llvmcache-*")}

        flags = ["--compile-cache=off"]
        self.assertEqual(list_written(), set())
        flags = []
        self.assertEqual(list_written(QDIALECT_COMPILE_CACHE="off"), set())
        self.assertEqual(list_written(), {"home/.cache/qdialect"})
        self.assertIn("xdg/qdialect", list_written(XDG_CACHE_HOME=str(self.root / "xdg")))
        flags = ["--compile-cache=mine"]
        self.assertIn("mine", list_written(QDIALECT_COMPILE_CACHE="off"))

    def test_bad_settings_only_warn(self):
        os.environ["QDIALECT_COMPILE_CACHE_SIZE"] = "plenty"
        with self.assertWarnsRegex(
            qdialect.ModelWarning, "a size such as 500M or 8G, got 'plenty'"
        ):
            run(self.model)
        del os.environ["QDIALECT_COMPILE_CACHE_SIZE"]
        os.environ["QDIALECT_COMPILE_CACHE"] = str(self.model / "cache")
        with self.assertWarnsRegex(qdialect.ModelWarning, "cannot write to the compile cache"):
            assert_array_equal(run(self.model), 2 * X * X)


warnings.simplefilter("error", qdialect.ModelWarning)
sys.exit(not unittest.main(exit=False, warnings=False).result.wasSuccessful())
