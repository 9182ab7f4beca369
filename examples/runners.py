"""Runs a model with q-run or with ONNX Runtime, on inputs kept in .npy files."""

import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Inputs = Mapping[str, Path]


def capture(command: list[str]) -> str:
    """Returns what the command prints, or exits if it fails. Its errors go to the terminal."""
    try:
        return subprocess.check_output(command, text=True)
    except FileNotFoundError:
        sys.exit(f"error: {command[0]} is not on PATH; run this through ./dev")
    except subprocess.CalledProcessError as error:
        sys.exit(f"error: status {error.returncode} from {shlex.join(command)}")


def model_arguments(model: Path, inputs: Inputs) -> list[str]:
    """Spells a model and its inputs as q-run takes them."""
    arguments = [str(model)]
    for name, path in inputs.items():
        arguments += ["--input", f"{name}={path}"]
    return arguments


def run_qdialect(model: Path, inputs: Inputs, *options: str) -> NDArray[np.float32]:
    """Returns the first output."""
    with tempfile.TemporaryDirectory() as folder:
        destination = [f"--output-dir={folder}", "--output-format=npy"]
        capture(["q-run", *model_arguments(model, inputs), *options, *destination])
        output: NDArray[np.float32] = np.load(Path(folder, "output_0.npy"))
        return output


def open_session(model: Path, *, optimize: bool, threads: int = 0) -> onnxruntime.InferenceSession:
    """Loads a model into ONNX Runtime, with all graph optimizations or none.

    Only the run with none is a reference: on x86 without VNNI, the fused u8 x s8 kernels saturate.
    """
    levels = onnxruntime.GraphOptimizationLevel
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = levels.ORT_ENABLE_ALL if optimize else levels.ORT_DISABLE_ALL
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def run_onnxruntime(model: Path, inputs: Inputs, *, optimize: bool) -> NDArray[np.float32]:
    """Returns the first output."""
    feeds = {name: np.load(path) for name, path in inputs.items()}
    output: NDArray[np.float32] = open_session(model, optimize=optimize).run(None, feeds)[0]
    return output
