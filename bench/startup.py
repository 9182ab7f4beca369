"""Times what an engine costs beside the model's own work: opening it, and a call from Python."""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx.parser

from bench.engines import QDIALECT
from bench.tables import ratios, table, with_spread
from examples.runners import capture

PEER = "ONNX Runtime"
ONE_OPERATOR = """
    <ir_version: 10, opset_import: ["" : 21]>
    relu (float[1, 8] x) => (float[1, 8] y) { y = Relu(x) }
"""

# For each way of running and each step, the milliseconds of every round.
Steps = dict[str, dict[str, list[float]]]


def command(module: str, model: Path, threads: int, cache: Path | str = "off") -> list[str]:
    timer = [sys.executable, "-m", "bench.time_startup", module, str(model), f"--threads={threads}"]
    return ["env", f"QDIALECT_COMPILE_CACHE={cache}", *timer]


def measure(commands: Mapping[str, Sequence[str]], rounds: int) -> Steps:
    """Starts each command once a round. An untimed round first fills the caches."""
    order = list(commands)
    steps: Steps = {name: {} for name in order}
    for name in order:
        capture(list(commands[name]))
    for _ in range(rounds):
        for name in order:
            for step, milliseconds in json.loads(capture(list(commands[name]))).items():
                steps[name].setdefault(step, []).append(milliseconds)
        order.reverse()
    return steps


def opening_table(model: Path, folder: Path, threads: int, rounds: int) -> str:
    library = folder / "model.so"
    capture(["q-compile", str(model), "-o", str(library)])
    steps = measure(
        {
            PEER: command("onnxruntime", model, threads),
            f"{QDIALECT}, from the compile cache": command("qdialect", model, threads, folder),
            f"{QDIALECT}, from a library": command("qdialect", library, threads),
            f"{QDIALECT}, compiling": command("qdialect", model, threads),
        },
        rounds,
    )
    rows = [
        [name, *map(with_spread, [*times.values(), ratios(times["open"], steps[PEER]["open"])])]
        for name, times in steps.items()
    ]
    columns = [f"{step.capitalize()} (ms)" for step in steps[PEER]]
    return table(["Engine", *columns, f"Time to open, over {PEER}'s"], rows)


def call_table(folder: Path, thread_counts: Sequence[int], rounds: int, seconds: float) -> str:
    model = folder / "relu.onnx"
    onnx.save(onnx.parser.parse_model(ONE_OPERATOR), model)
    rows = []
    for threads in thread_counts:
        commands = {
            name: [*command(module, model, threads), f"--call-seconds={seconds:g}"]
            for name, module in [(QDIALECT, "qdialect"), (PEER, "onnxruntime")]
        }
        ours, theirs = ([1000 * x for x in y["call"]] for y in measure(commands, rounds).values())
        rows.append([str(threads), *map(with_spread, (ours, theirs, ratios(ours, theirs)))])
    return table(["Threads", f"{QDIALECT} (µs)", f"{PEER} (µs)", f"Time over {PEER}'s"], rows)
