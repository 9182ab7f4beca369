"""Times each engine in fresh processes, so that none inherits another's threads or heap."""

import itertools
import re
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bench.workloads import Workload
from examples.runners import capture, model_arguments

QDIALECT = "QDialect"
LATENCY = re.compile(r"^latency: median ([\d.]+) ms", re.MULTILINE)


class Case(NamedTuple):
    workload: str
    threads: int
    engine: str


# For each case, the median latency of every round, in milliseconds.
Timings = dict[Case, list[float]]


def engine_commands(target: str) -> dict[str, list[str]]:
    """Returns each engine's command, which takes q-run's arguments and prints a latency line."""
    return {
        QDIALECT: ["q-run", "--benchmark", f"--target={target}"],
        "ONNX Runtime": [sys.executable, "-m", "bench.time_onnxruntime"],
    }


def median_ms(command: Sequence[str], workload: Workload, threads: int, seconds: float) -> float:
    options = [f"--threads={threads}", f"--benchmark-seconds={seconds:g}"]
    output = capture([*command, *model_arguments(workload.model, workload.inputs), *options])
    if not (match := LATENCY.search(output)):
        sys.exit(f"error: expected a latency line from {' '.join(command)}, got {output!r}")
    return float(match[1])


def measure(
    engines: Mapping[str, Sequence[str]],
    workloads: Sequence[Workload],
    thread_counts: Sequence[int],
    rounds: int,
    seconds: float,
) -> Timings:
    """Runs every case once a round, so that a drift in the machine's speed reaches them all."""
    order = list(itertools.product(thread_counts, workloads, engines))
    timings: Timings = {}
    for index in range(rounds):
        print(f"Round {index + 1} of {rounds}", file=sys.stderr)
        for threads, workload, engine in order:
            latency = median_ms(engines[engine], workload, threads, seconds)
            timings.setdefault(Case(workload.name, threads, engine), []).append(latency)
        order.reverse()  # No engine or model always goes first.
    return timings
