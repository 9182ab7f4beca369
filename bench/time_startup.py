"""Prints how long one engine takes to start, or to be called, in milliseconds as JSON."""

import argparse
import importlib
import json
import statistics
import time
import timeit
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

CALLS_IN_A_BATCH = 1000


def open_session(engine: ModuleType, model: Path, threads: int) -> Any:
    """Both engines take the same script."""
    options = engine.SessionOptions()
    options.intra_op_num_threads = threads
    return engine.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])


def make_feeds(session: Any) -> dict[str, Any]:
    return {
        each.name: np.ones([x if isinstance(x, int) else 1 for x in each.shape], np.float32)
        for each in session.get_inputs()
    }


def time_opening(name: str, model: Path, threads: int) -> dict[str, float]:
    start = time.perf_counter()
    engine = importlib.import_module(name)
    imported = time.perf_counter()
    session = open_session(engine, model, threads)
    opened = time.perf_counter()
    session.run(None, make_feeds(session))
    ran = time.perf_counter()
    seconds = {"import": imported - start, "open": opened - imported, "first run": ran - opened}
    return {step: 1000 * value for step, value in seconds.items()}


def time_calls(name: str, model: Path, threads: int, seconds: float) -> dict[str, float]:
    session = open_session(importlib.import_module(name), model, threads)
    feeds = make_feeds(session)
    timer = timeit.Timer("session.run(None, feeds)", globals={"session": session, "feeds": feeds})
    timer.timeit(CALLS_IN_A_BATCH)
    batches: list[float] = []
    while sum(batches) < seconds:
        batches.append(timer.timeit(CALLS_IN_A_BATCH))
    return {"call": 1000 * statistics.median(batches) / CALLS_IN_A_BATCH}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", choices=["qdialect", "onnxruntime"])
    parser.add_argument("model", type=Path)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--call-seconds", type=float, help="time calls for so long instead")
    args = parser.parse_args()
    if args.call_seconds:
        print(json.dumps(time_calls(args.module, args.model, args.threads, args.call_seconds)))
    else:
        print(json.dumps(time_opening(args.module, args.model, args.threads)))


if __name__ == "__main__":
    main()
