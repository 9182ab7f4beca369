"""Runs the tools for tests written in Python, and insists on the exit status."""

import os
import shutil
import subprocess
import sys
from pathlib import Path


def enter_empty_folder():
    """Moves into the folder that the test's first argument names, so that paths are short."""
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    Path(sys.argv[1]).mkdir(parents=True)
    os.chdir(sys.argv[1])


def attempt(*command, **options):
    return subprocess.run(
        command, capture_output=True, text=True, errors="replace", timeout=300, **options
    )


def gpu_flags(chips):
    """q-run's flags for each chip in emulation, or else for the GPU that lit was given."""
    if real := os.environ.get("QDIALECT_TEST_GPU"):
        return [[f"--target={real}"]] if chips else []
    return [[f"--target={chip}", "--emulate"] for chip in chips]


def describe(result):
    command = " ".join(map(str, result.args))
    return f"{command}: exit status {result.returncode}\n{result.stderr}"


def is_refusal(result):
    return result.returncode == 1 and result.stderr.startswith("error: ")


def run(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, describe(result)
    return result


def refuse(*command, **options):
    """Returns the message of a command that must fail with status 1 and print nothing else."""
    result = attempt(*command, **options)
    assert is_refusal(result) and not result.stdout, describe(result)
    return result.stderr
