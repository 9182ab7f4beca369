"""Checks a model against the evaluator on every path: run_everywhere.py MODEL [q-run flags].

Each instruction set runs natively where this CPU has it, and emulated where it does not.
"""

import os
import platform
import subprocess
import sys

X86_TARGETS = ["x86-64", "x86-64-v3", "alderlake", "skylake-avx512", "znver4"]
TARGETS = [*X86_TARGETS, "neoverse-n1"] if platform.machine() == "x86_64" else ["host"]
PATHS = [
    *([f"--target={target}", "--threads=3"] for target in TARGETS),
    ["--schedule=vectors", "--channels-last=false", "--threads=1"],
    ["--schedule=loops"],
]
if chip := os.environ.get("QDIALECT_TEST_GPU"):
    PATHS = [[f"--target={chip}"]]


def verify(flags):
    command = ["q-run", "--verify", *sys.argv[1:], *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if "it can be emulated" in result.stderr and "--emulate" not in flags:
        verify([*flags, "--emulate"])
    elif result.returncode != 0 or "the outputs match" not in result.stdout:
        sys.exit(f"{' '.join(command)}: exit status {result.returncode}\n{result.stderr}")


for path in PATHS:
    verify(path)
