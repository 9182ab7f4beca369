"""Checks QDialect's output before it is timed, since the speed of a wrong answer means nothing."""

import sys
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bench.workloads import Workload
from examples.runners import run_onnxruntime, run_qdialect


def sqnr_db(expected: NDArray[np.float32], actual: NDArray[np.float32]) -> float:
    """Returns the ratio of signal to noise power, which is infinite for equal tensors."""
    signal = expected.astype(np.float64)
    with np.errstate(divide="ignore"):
        return float(10 * np.log10(np.sum(signal**2) / np.sum((signal - actual) ** 2)))


def check(workload: Workload, thread_counts: Sequence[int], target: str) -> dict[str, float]:
    """Exits unless QDialect matches ONNX Runtime's unoptimized run; returns each engine's SQNR."""
    model, inputs = workload.model, workload.inputs
    expected = run_onnxruntime(model, inputs, optimize=False)
    scores = []
    for threads in thread_counts:
        actual = run_qdialect(model, inputs, f"--threads={threads}", f"--target={target}")
        error = f"error: {workload.name}, --threads={threads}: expected"
        if actual.shape != expected.shape:
            sys.exit(f"{error} shape {expected.shape}, got {actual.shape}")
        score = sqnr_db(expected, actual)
        if np.isnan(score) or score < workload.floor_db:
            sys.exit(f"{error} an SQNR of at least {workload.floor_db:g} dB, got {score:.1f} dB")
        if actual.argmax() != expected.argmax():
            sys.exit(f"{error} top class {expected.argmax()}, got {actual.argmax()}")
        scores.append(score)
    optimized = run_onnxruntime(model, inputs, optimize=True)
    return {"QDialect": min(scores), "ONNX Runtime, optimized": sqnr_db(expected, optimized)}
