"""Runs each engine in fresh processes, so that none inherits another's threads or heap."""

import itertools
import json
import pickle
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx

from bench.engines import ENGINES, ONNX_RUNTIME, QDIALECT
from bench.time_engine import Job, Result
from bench.workloads import Workload, sqnr_db
from examples.runners import capture, model_arguments, open_session

TIME_LIMIT_SECONDS = 900


@dataclass(frozen=True)
class Settings:
    engines: Sequence[str]
    target: str
    threads: Sequence[int]
    rounds: int
    seconds: float


@dataclass
class Measurement:
    workload: Workload
    check: str = ""
    # Of each engine that compiles ahead of time.
    compile_seconds: dict[str, float] = field(default_factory=dict)
    # Why an engine cannot run the model.
    failures: dict[str, str] = field(default_factory=dict)
    # For each engine and number of threads, the result of every round.
    results: dict[tuple[str, int], list[Result]] = field(default_factory=dict)
    # Of each engine's first output in the first case, against ONNX Runtime's unoptimized run.
    sqnr: dict[str, float] = field(default_factory=dict)
    # In the products and convolutions of each case that is not bound by memory.
    operations: dict[str, int] = field(default_factory=dict)

    def attempt(self, engine: str, command: Sequence[str]) -> bool:
        """Notes why a peer has failed. If QDialect or ONNX Runtime does, nothing can be shown."""
        try:
            done = subprocess.run(
                command, capture_output=True, text=True, timeout=TIME_LIMIT_SECONDS, check=False
            )
            if done.returncode == 0:
                return True
            lines = done.stderr.strip().splitlines() or [f"status {done.returncode}"]
            reason = next((x for x in lines if "rror" in x and ":" in x), lines[-1])
        except subprocess.TimeoutExpired:
            reason = f"took more than {TIME_LIMIT_SECONDS} s"
        if engine in (QDIALECT, ONNX_RUNTIME):
            sys.exit(f"error: {engine} on {self.workload.model.name}: {reason}")
        self.failures[engine] = reason.rpartition("error: ")[2].strip()[:100]
        return False


def find_pasts(workload: Workload) -> dict[str, int]:
    inputs = onnx.load(workload.model).graph.input if workload.is_decoder else []
    return {
        each.name: each.type.tensor_type.shape.dim[1].dim_value
        for each in inputs
        if each.name.startswith("past")
    }


def count_operations(workload: Workload, folder: Path) -> dict[str, int]:
    counts = {}
    for name, feeds in workload.cases.items():
        inputs = {key: folder / f"input_{i}.npy" for i, key in enumerate(feeds)}
        for key, path in inputs.items():
            np.save(path, feeds[key])
        command = ["q-run", *model_arguments(workload.model, inputs), "--profile", "--json"]
        kernels = json.loads(capture(command))["profile"]["kernels"]
        kinds = {"attention", "conv", "depthwise", "matmul"}
        counts[name] = sum(each["operations"] for each in kernels if each["kind"] in kinds)
    return counts


def score_outputs(measurement: Measurement) -> None:
    workload = measurement.workload
    feeds = next(iter(workload.cases.values()))
    outputs = {engine: x[0].output for (engine, _), x in measurement.results.items()}
    # A decoder's operators have one form in ONNX Runtime, so its own run is the reference.
    expected = outputs[ONNX_RUNTIME]
    if not workload.is_decoder:
        expected = open_session(workload.model, optimize=False).run(None, feeds)[0]
    measurement.sqnr = {engine: sqnr_db(expected, actual) for engine, actual in outputs.items()}


def measure(workload: Workload, settings: Settings, folder: Path) -> Measurement:
    """Runs every engine once a round, so that a drift in the machine's speed reaches them all."""
    measurement = Measurement(workload)
    print(f"Compiling and checking {workload.model.name}", file=sys.stderr)
    paths = {}
    for name in settings.engines:
        engine = ENGINES[name](settings.target)
        recipes, paths[name] = engine.compile(workload.model, folder, workload.is_decoder)
        for recipe in recipes:
            start = time.perf_counter()
            if all(measurement.attempt(name, command) for command in recipe):
                measurement.compile_seconds[name] = time.perf_counter() - start
                measurement.failures.pop(name, None)
                break
    for threads in settings.threads:
        measurement.check = workload.check(paths[QDIALECT], threads)

    pasts = find_pasts(workload)
    job_file, result_file = folder / "job", folder / "result"
    command = [sys.executable, "-m", "bench.time_engine", str(job_file), str(result_file)]
    order = list(itertools.product(settings.threads, settings.engines))
    for index in range(settings.rounds):
        print(f"Round {index + 1} of {settings.rounds}", file=sys.stderr)
        for threads, name in order:
            path, cases = paths[name], workload.cases
            job = Job(name, settings.target, path, threads, settings.seconds, cases, pasts)
            job_file.write_bytes(pickle.dumps(tuple(job)))
            if name not in measurement.failures and measurement.attempt(name, command):
                result = Result(*pickle.loads(result_file.read_bytes()))
                measurement.results.setdefault((name, threads), []).append(result)
        order.reverse()  # No engine always goes first.

    score_outputs(measurement)
    if not workload.is_decoder:
        measurement.operations = count_operations(workload, folder)
    return measurement
