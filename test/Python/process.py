# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""The package is a good guest: at exit, on Ctrl-C, after a fork, and without other packages."""

import subprocess
import sys
import textwrap
import unittest

PROLOGUE = """
import os, signal, sys, threading, time
import numpy as np
import qdialect

def make(graph):
    return f'<ir_version: 10, opset_import: ["" : 21]> g {graph}'.encode()

def start(function):
    threading.Thread(target=function, daemon=True).start()

SMALL = make("(float[n] x) => (float[n] y) { y = Neg(x) }")
# It has hundreds of different kernels.
layer = "x{1} = Concat<axis = 0>(x{0}, x0) y{0} = Softmax(x{1})"
chain = " ".join(layer.format(i, i + 1) for i in range(300))
outputs = ", ".join(f"float[?] y{i}" for i in range(300))
SLOW = make(f"(float[3] x0) => ({outputs}) {{ {chain} }}")
"""


class Process(unittest.TestCase):
    def check(self, script, status=0):
        command = [sys.executable, "-c", PROLOGUE + textwrap.dedent(script) + "print('done')"]
        result = subprocess.run(command, capture_output=True, text=True, timeout=600)
        self.assertEqual((result.returncode, result.stderr), (status, ""), result.stderr)
        self.assertEqual(result.stdout, "" if status else "done\n")

    def test_exit_during_runs(self):
        self.check("""
            session = qdialect.InferenceSession(SMALL, threads=2)
            ready = threading.Barrier(4)
            def work(x):
                ready.wait()
                while True:
                    session.run(None, {"x": x})
            for x in [np.ones(3, "f"), np.ones(10**5, "f"), np.ones(10**5, "f")[::2]]:
                start(lambda x=x: work(x))
            ready.wait()
            time.sleep(0.1)
        """)

    def test_exit_while_compiling(self):
        self.check(
            """
            start(lambda: qdialect.InferenceSession(SLOW, compile_cache=False))
            time.sleep(0.5)
            sys.exit(7)
            """,
            status=7,
        )

    def test_interrupt_while_compiling(self):
        self.check("""
            signal.signal(signal.SIGINT, signal.default_int_handler)
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            try:
                qdialect.InferenceSession(SLOW, compile_cache=False)
            except KeyboardInterrupt:
                # The compiler is still at work, and does not hold the GIL.
                assert any("qdialect" in frame.f_code.co_filename
                           for frame in sys._current_frames().values())
            else:
                sys.exit("not interrupted")
            assert qdialect.InferenceSession(SMALL).run(None, {"x": [1]})[0] == -1
        """)

    def test_signal_handlers_stay(self):
        self.check("""
            def find_caught():
                line = next(x for x in open("/proc/self/status") if x.startswith("SigCgt"))
                return int(line.split()[1], 16) & (2**31 - 1)
            before = find_caught()
            qdialect.InferenceSession(SMALL, compile_cache="signals")
            qdialect.compile(SMALL, "signals.so", target="gfx942")
            assert find_caught() == before, hex(find_caught())
        """)

    def test_fork(self):
        self.check("""
            import warnings
            warnings.simplefilter("ignore", DeprecationWarning)
            session = qdialect.InferenceSession(SMALL, threads=2, compile_cache=False)
            feeds = {"x": np.ones(10**6, "f")}
            session.run(None, feeds)
            if os.fork() == 0:
                signal.alarm(300)
                assert session.run(None, feeds)[0].sum() == -10**6
                session = qdialect.InferenceSession(SMALL, threads=2, compile_cache=False)
                assert session.run(None, feeds)[0].sum() == -10**6
                sys.exit()
            assert os.wait()[1] == 0
        """)

    def test_needs_only_numpy(self):
        self.check("""
            session = qdialect.InferenceSession(SMALL.replace(b"float", b"float16"))
            assert session.run(None, {"x": [1]})[0] == -1
            assert not {"onnx", "onnxruntime", "torch", "ml_dtypes"} & set(sys.modules)
        """)


unittest.main()
