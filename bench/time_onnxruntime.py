"""Times ONNX Runtime with all optimizations on. The arguments and the output follow q-run's."""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from examples.runners import open_session

# The first runs grow the arena and fault its pages in.
WARM_UP_RUNS = 3


def time_ms(run: Callable[[], object], seconds: float) -> list[float]:
    """Returns the time of each run, of which there is at least one."""
    for _ in range(WARM_UP_RUNS):
        run()
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while not times or time.perf_counter() < deadline:
        start = time.perf_counter()
        run()
        times.append((time.perf_counter() - start) * 1000)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--input", action="append", required=True, metavar="NAME=FILE.npy")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--benchmark-seconds", type=float, required=True)
    args = parser.parse_args()

    feeds = {name: np.load(path) for name, path in (pair.split("=", 1) for pair in args.input)}
    session = open_session(args.model, optimize=True, threads=args.threads)
    times = time_ms(lambda: session.run(None, feeds), args.benchmark_seconds)
    print(
        f"latency: median {statistics.median(times):.3f} ms, min {min(times):.3f} ms, "
        f"max {max(times):.3f} ms over {len(times)} runs"
    )


if __name__ == "__main__":
    main()
