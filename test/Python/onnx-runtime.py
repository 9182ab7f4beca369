# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""A script that is written for ONNX Runtime does the same with `import qdialect as ort`."""

import json
import unittest
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import qdialect
from numpy.testing import assert_array_equal
from onnx_models import parse

PROTO = parse("(float[n, 3] x) => (float[n, 3] y) { y = Mul(x, w) }", w=np.float32([1, 2, 3]))
PROTO.graph.node[0].name = "scale"
PROTO.producer_name, PROTO.domain, PROTO.model_version = "me", "org.example", 7
PROTO.doc_string, PROTO.graph.doc_string = "The model.", "The graph."
onnx.helper.set_model_props(PROTO, {"names": "{0: 'café'}", "stride": "32"})
MODEL = PROTO.SerializeToString()
FEEDS = {"x": np.ones((2, 3), np.float32)}
WANTED = [[1, 2, 3]] * 2


def fields(value):
    names = [name for name in dir(value) if not name.startswith("_")]
    return {name: getattr(value, name) for name in names if not callable(getattr(value, name))}


class BothPackages(unittest.TestCase):
    def agree(self, script):
        self.assertEqual(script(qdialect), script(onnxruntime))

    def test_defaults(self):
        def script(ort):
            options = {**fields(ort.SessionOptions()), "profile_file_prefix": ""}
            values = [x for x in options.items() if not x[0].startswith("_")]
            return {key: getattr(value, "name", value) for key, value in values}

        ours, theirs = script(qdialect), script(onnxruntime)
        self.assertEqual(ours, {key: theirs[key] for key in ours})
        self.agree(lambda ort: ort.RunOptions().terminate)
        for enum in ["GraphOptimizationLevel", "ExecutionMode", "ExecutionOrder"]:
            ours, theirs = (getattr(ort, enum).__members__ for ort in (qdialect, onnxruntime))
            self.assertEqual(dict(ours), {key: int(value) for key, value in theirs.items()})

    def test_options(self):
        def script(ort):
            options = ort.SessionOptions()
            options.intra_op_num_threads = options.inter_op_num_threads = 2
            options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
            options.execution_mode = ort.ExecutionMode.ORT_PARALLEL
            options.enable_cpu_mem_arena = options.enable_mem_pattern = False
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            session = ort.InferenceSession(MODEL, options, ["CPUExecutionProvider"], [{}])
            session.set_providers(["CPUExecutionProvider"])
            with self.assertRaises(AttributeError):
                options.threads = 1
            with self.assertRaises(RuntimeError):
                options.get_session_config_entry("absent")
            return (
                session.run(["y"], FEEDS, ort.RunOptions())[0].tolist(),
                session.run(output_names=None, input_feed=FEEDS, run_options=None)[0].tolist(),
                session.get_providers(),
                session.get_provider_options(),
                session.get_overridable_initializers(),
                session.get_session_options().intra_op_num_threads,
                options.get_session_config_entry("session.intra_op.allow_spinning"),
                session.end_profiling(),
            )

        self.agree(script)

    def test_metadata(self):
        for _ in ["compiled", "cached"]:
            session = qdialect.InferenceSession(MODEL, compile_cache="metadata")
            peer = onnxruntime.InferenceSession(MODEL)
            self.assertEqual(fields(session.get_modelmeta()), fields(peer.get_modelmeta()))

    def test_free_dimensions(self):
        def script(ort):
            options = ort.SessionOptions()
            for name in ["n", "absent", "x"]:
                options.add_free_dimension_override_by_name(name, 2)
            options.add_free_dimension_override_by_denotation("DATA_BATCH", 2)
            return ort.InferenceSession(MODEL, options).get_inputs()[0].shape

        self.agree(script)

    def test_external_data_of_bytes(self):
        model = onnx.load_from_string(MODEL)
        Path("data").mkdir()
        onnx.save(model, "data/model.onnx", save_as_external_data=True, size_threshold=0)
        for ort in [qdialect, onnxruntime]:
            options = ort.SessionOptions()
            key = "session.model_external_initializers_file_folder_path"
            options.add_session_config_entry(key, "data")
            session = ort.InferenceSession(Path("data/model.onnx").read_bytes(), options)
            assert_array_equal(session.run(None, FEEDS)[0], WANTED)

    def test_unavailable_provider(self):
        for ort in [qdialect, onnxruntime]:
            providers = [("CUDAExecutionProvider", {"device_id": 0}), "CPUExecutionProvider"]
            with self.assertWarnsRegex(UserWarning, "CUDAExecutionProvider") as caught:
                session = ort.InferenceSession(MODEL, providers=providers)
            self.assertEqual(session.get_providers(), ["CPUExecutionProvider"])
            self.assertTrue(ort is onnxruntime or caught.filename == __file__)

    def test_errors(self):
        for ort in [qdialect, onnxruntime]:
            session = ort.InferenceSession(MODEL)
            stopped = ort.RunOptions()
            stopped.terminate = True
            with self.assertRaisesRegex(Exception, "terminate"):
                session.run(None, FEEDS, stopped)
            self.assertRaises(ValueError, session.run, None, {})
            self.assertRaises(TypeError, session.run, "y", FEEDS)
            self.assertRaises(TypeError, ort.InferenceSession, 3)

    def test_profile(self):
        for ort in [qdialect, onnxruntime]:
            options = ort.SessionOptions()
            options.enable_profiling, options.profile_file_prefix = True, ort.__name__
            session = ort.InferenceSession(MODEL, options)
            session.run(None, FEEDS)
            path = session.end_profiling()
            self.assertRegex(path, f"^{ort.__name__}_.*json$")
            trace = json.loads(Path(path).read_text())
            events = trace["traceEvents"] if isinstance(trace, dict) else trace
            self.assertTrue(any("scale" in x["name"] and x["ph"] == "X" for x in events))
            assert_array_equal(session.run(None, FEEDS)[0], WANTED)

            options.profile_file_prefix = f"dropped-{ort.__name__}"
            ort.InferenceSession(MODEL, options).run(None, FEEDS)
            self.assertEqual(len(list(Path().glob(f"dropped-{ort.__name__}_*.json"))), 1)


class Ours(unittest.TestCase):
    def test_threads(self):
        def count_threads(session):
            session.run(None, {"x": np.ones((10**6, 3), np.float32)})
            return len(list(Path("/proc/self/task").iterdir()))

        options = qdialect.SessionOptions(intra_op_num_threads=1)
        single = count_threads(qdialect.InferenceSession(MODEL, options))
        options.intra_op_num_threads = 40
        self.assertGreater(count_threads(qdialect.InferenceSession(MODEL, options)), single + 30)
        few = qdialect.InferenceSession(MODEL, options, threads=2)
        self.assertLess(count_threads(few), single + 10)

    def test_severity(self):
        odd = parse("(bfloat16[2] x) => (bfloat16[2] y) { y = Relu(x) }", opset=11)

        def count_warnings(level):
            options = qdialect.SessionOptions(log_severity_level=level)
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                qdialect.InferenceSession(odd.SerializeToString(), options, target="evaluator")
            return len(caught)

        self.assertEqual([count_warnings(level) for level in [-1, 2, 3]], [1, 1, 0])
        qdialect.set_default_logger_severity(3)
        self.assertEqual([count_warnings(level) for level in [-1, 2, 3]], [0, 1, 0])
        qdialect.set_default_logger_severity(2)
        self.assertRaises(ValueError, qdialect.set_default_logger_severity, 5)

    def test_refusals(self):
        for arguments in [
            [None, "CPUExecutionProvider"],
            [None, ["CPUExecutionProvider"], []],
            [None, [("CPUExecutionProvider", 1)]],
        ]:
            self.assertRaises(ValueError, qdialect.InferenceSession, MODEL, *arguments)
        with self.assertRaisesRegex(TypeError, "qdialect.SessionOptions"):
            qdialect.InferenceSession(MODEL, onnxruntime.SessionOptions())
        options = qdialect.SessionOptions(enable_profiling=True)
        with self.assertRaisesRegex(qdialect.Error, "profile"):
            qdialect.InferenceSession(MODEL, options, target="evaluator")
        with self.assertWarnsRegex(UserWarning, "optimized_model_filepath"):
            qdialect.InferenceSession(MODEL, qdialect.SessionOptions(optimized_model_filepath="x"))


unittest.main()
