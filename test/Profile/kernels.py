# RUN: %python %s %t
"""A profile names each call's nodes, and counts its work as done by hand here."""

import json
import sys
import unittest
from pathlib import Path

import numpy as np
from onnx import numpy_helper
from onnx_models import parse, write_case
from tool_runner import enter_empty_folder, run

enter_empty_folder()
EMULATED = ["--target=gfx942", "--emulate"]


def ones(*shape):
    return np.ones(shape, np.float32)


def write(name, model, *inputs):
    write_case(name, model, map(numpy_helper.from_array, inputs))
    return ["q-run", f"{name}/model.onnx", f"--input-dir={name}", "--threads=2"]


def profile(command):
    return json.loads(run(*command, "--profile", "--json").stdout)["profile"]


def by_node(report):
    # A change of layout is named after the layer that it serves.
    layers = [kernel for kernel in report["kernels"] if kernel["kind"] != "transpose"]
    return {kernel["nodes"][0]["name"]: kernel for kernel in layers}


def trace(command):
    run(*command, "--trace=trace.json")
    return json.loads(Path("trace.json").read_text())


layers = parse(
    """(float[n, 8, 9, 9] x, int64[k] i) => (float[n, 8, 5, 5] y, float[k, 16] z) {
        [first] a = Conv<pads = [1, 1, 1, 1]>(x, w)
        [second] b = Conv<pads = [1, 1, 1, 1]>(a, w)
        [thin] y = Conv<pads = [1, 1, 1, 1], strides = [2, 2], group = 8>(b, d)
        [lookup] rows = Gather(table, i)
        [product] z = MatMul(rows, m)
    }""",
    w=ones(8, 8, 3, 3),
    d=ones(8, 1, 3, 3),
    table=ones(1000, 4),
    m=ones(4, 16),
)
ODD_NAME = 'pro"duct\n\x1b[0m\0é'
layers.graph.node[-1].name = ODD_NAME
LAYERS = write("layers", layers, ones(3, 8, 9, 9), np.arange(5))

loop = parse(
    """(int64 n, float[4] x) => (float[4] y) {
        y = Loop(n, "", x) <body = step (int64 i, bool go, float[4] a) => (bool on, float[4] b) {
            on = Identity(go)
            [inner] b = Sin(a)
        }>
    }"""
)


class Summary(unittest.TestCase):
    def test_work_at_the_runs_sizes(self):
        for flags in [[], EMULATED]:
            report = profile(LAYERS + flags)
            kernels = by_node(report)
            self.assertEqual(report["emulated"], bool(flags))
            self.assertEqual(kernels["second"]["operations"], 2 * (3 * 9 * 9 * 8) * (8 * 3 * 3))
            self.assertEqual(kernels["second"]["shape"], "3x9x9 c8 n8 w3x3")
            self.assertEqual(kernels["second"]["bytes_written"], 4 * 3 * 9 * 9 * 8)
            self.assertEqual(kernels["thin"]["kind"], "depthwise")
            self.assertEqual(kernels["thin"]["operations"], 2 * (3 * 5 * 5 * 8) * (3 * 3))
            self.assertEqual(kernels[ODD_NAME]["operations"], 2 * 5 * 4 * 16)
            self.assertLess(kernels["lookup"]["bytes_read"], 1000)

            seconds = [kernel["seconds"] for kernel in report["kernels"]]
            self.assertEqual(seconds, sorted(seconds, reverse=True))
            self.assertAlmostEqual(sum(kernel["share"] for kernel in report["kernels"]), 1)
            self.assertGreater(kernels["second"]["operations_per_second"], 0)

    def test_table(self):
        table = run(*LAYERS, *EMULATED, "--profile").stdout
        self.assertRegex(table, r"share +ms/run +best +calls +GOP/s +GB/s +threads +kernel")
        self.assertRegex(table, r"conv +f32 x f32 +3x9x9 c8 n8 w3x3 +second\n")
        self.assertIn('m5 k4 n16 pro"duct\\x0a\\x1b[0m\\x00é', " ".join(table.split()))
        self.assertRegex(table, r"100\.0%.* total\n")
        self.assertIn("times and rates mean nothing", table)

    def test_loop(self):
        command = write("loop", loop, np.array(7), ones(4))
        for flags in [[], EMULATED]:
            inner = by_node(profile(command + flags))["inner"]
            self.assertEqual((inner["calls"], inner["bytes_read"]), (7, 7 * 16))

    def test_no_kernels(self):
        model = parse("(float[4] x) => (float[4] y) { y = Identity(x) }")
        report = profile(write("none", model, ones(4)))
        self.assertEqual((report["kernels"], report["total"]["share"]), ([], 0))


class Trace(unittest.TestCase):
    def test_slices_nest(self):
        slices = [event for event in trace(LAYERS) if event["ph"] == "X"]
        parents = {"Session": None, "Node": "Session", "Tasks": "Node"}
        latest = {}
        for event in slices:
            latest[event["cat"]] = event
            if parent := latest.get(parents[event["cat"]]):
                self.assertLessEqual(parent["ts"], event["ts"])
                self.assertLess(event["ts"] + event["dur"], parent["ts"] + parent["dur"] + 1e-4)
        self.assertLessEqual(
            {"model_run", "first", "second", ODD_NAME}, {e["name"] for e in slices}
        )

    def test_is_bounded(self):
        events = trace(write("long", loop, np.array(300_000), ones(4)))
        self.assertLess(len(events), 201_000)
        self.assertRegex(events[0]["args"]["name"], r"the first 1 of \d+ runs")


unittest.main(argv=sys.argv[:1])
