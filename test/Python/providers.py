# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: env QDIALECT_HIP_LIBRARY=%{build}/lib/libQDialectHipEmulator.so \
# RUN:   QDIALECT_EMULATED_CHIP=gfx90a %python %s
"""A GPU's provider means the chip that the driver lists. The emulator stands for HIP."""

import os
import unittest
from pathlib import Path
from unittest.mock import patch

import numpy as np
import qdialect
import qdialect.backend
from onnx_models import parse
from qdialect import _providers

MODEL = parse("(float[2] x) => (float[2] y) { y = Neg(x) }").SerializeToString()
CPU, ROCM, MIGRAPHX = (f"{name}ExecutionProvider" for name in ["CPU", "ROCM", "MIGraphX"])

# A CPU, an old GPU, two MI200s and an RX 7900.
for node, version in {0: 0, 1: 90006, 2: 90010, 3: 90010, 10: 110000}.items():
    Path(f"nodes/{node}").mkdir(parents=True)
    Path(f"nodes/{node}/properties").write_text(f"simd_count 1\ngfx_target_version {version}\n")
_providers.TOPOLOGY = Path("nodes")
os.environ.pop("HIP_VISIBLE_DEVICES", None)


def negate(session):
    return session.run(None, {"x": np.float32([1, -2])})[0].tolist()


class Providers(unittest.TestCase):
    def test_present(self):
        self.assertEqual(qdialect.get_available_providers(), [MIGRAPHX, ROCM, CPU])
        self.assertEqual(qdialect.get_device(), "GPU")
        for providers, chosen in [(None, [CPU]), ([CPU, ROCM], [CPU]), ([ROCM], [ROCM, CPU])]:
            session = qdialect.InferenceSession(MODEL, providers=providers)
            self.assertEqual((session.get_providers(), negate(session)), (chosen, [-1, 2]))
        session.set_providers([CPU])
        self.assertEqual((session.get_providers(), negate(session)), ([CPU], [-1, 2]))
        session.set_providers([MIGRAPHX], [{"device_id": 1}])
        self.assertEqual(session.get_provider_options(), {MIGRAPHX: {"device_id": "1"}, CPU: {}})
        session = qdialect.backend.prepare(MODEL, "GPU").session
        self.assertEqual((session.get_providers(), negate(session)), ([MIGRAPHX, CPU], [-1, 2]))

    def test_choice_of_chip(self):
        for variables, options in [
            ({}, {"device_id": 3}),
            ({"HIP_VISIBLE_DEVICES": "3,1"}, {}),
            ({"ROCR_VISIBLE_DEVICES": "1,3", "HIP_VISIBLE_DEVICES": "1"}, {}),
            ({"HSA_OVERRIDE_GFX_VERSION": "11.0.0"}, {}),
        ]:
            with patch.dict(os.environ, variables):
                session = qdialect.InferenceSession(MODEL, providers=[(ROCM, options)])
            with self.assertRaisesRegex(qdialect.Error, "compiled for gfx1100") as caught:
                negate(session)
            self.assertNotIsInstance(caught.exception, qdialect.InvalidArgument)
        with self.assertWarnsRegex(UserWarning, "runs on the first gfx90a"):
            qdialect.InferenceSession(MODEL, providers=[(ROCM, {"device_id": 2})])

    def test_falls_through(self):
        for variables, options, reason in [
            ({}, {"device_id": 0}, "does not support gfx906"),
            ({}, {"device_id": 4}, "expected a device_id below 4, got 4"),
            ({"HIP_VISIBLE_DEVICES": "-1"}, {}, "found no AMD GPU"),
            ({"QDIALECT_HIP_LIBRARY": "./absent.so"}, {}, "found no AMD GPU with ROCm"),
        ]:
            with patch.dict(os.environ, variables), self.assertWarnsRegex(UserWarning, reason):
                session = qdialect.InferenceSession(MODEL, providers=[(ROCM, options), CPU])
            self.assertEqual((session.get_providers(), negate(session)), ([CPU], [-1, 2]))

    def test_no_driver(self):
        with patch.object(_providers, "TOPOLOGY", Path("absent")):
            self.assertEqual(qdialect.get_available_providers(), [CPU])
            self.assertEqual(qdialect.get_device(), "CPU")


unittest.main()
