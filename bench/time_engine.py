"""Times one engine on one model, in a process of its own: time_engine.py JOB RESULT."""

import pickle
import re
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.engines import ENGINES, Feeds

# The first runs grow the arena and fault its pages in.
WARM_UP_SHARE = 0.2
# A decoder's memory is also read when it has this many tokens.
DECODED_LENGTH = 192


class Job(NamedTuple):
    engine: str
    target: str
    path: Path
    threads: int
    seconds: float
    cases: Mapping[str, Feeds]
    # For a decoder, each cache's input and its number of heads.
    pasts: Mapping[str, int]


class Result(NamedTuple):
    milliseconds: dict[str, float]
    # The first of the first case; of a decoder, the last logits.
    output: NDArray[Any]
    open_seconds: float
    # Both are above the process with the engine imported.
    peak_bytes: int
    decoding_bytes: int


def read_status(field: str) -> int:
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", status)[0])


def time_ms(reset: Callable[[], object], run: Callable[[], object], seconds: float) -> float:
    """Returns the median time of at least one run, each after a reset that is not timed."""
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while not times or time.perf_counter() < deadline:
        reset()
        start = time.perf_counter()
        run()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times)


def run_job(job: Job) -> Result:
    engine = ENGINES[job.engine](job.target)
    engine.load()
    baseline = read_status("VmRSS")
    start = time.perf_counter()
    runs: list[Callable[[], Any]]
    resets: list[Callable[[], None]] = [lambda: None] * len(job.cases)
    decoding_bytes = 0
    if job.pasts:
        decoder = engine.open_decoder(job.path, job.threads, job.pasts)
        open_seconds = time.perf_counter() - start
        prompt, step = (feeds["tokens"].tolist() for feeds in job.cases.values())
        decoder.feed(prompt)
        for _ in range(len(prompt), DECODED_LENGTH):
            decoder.feed(step)
        decoding_bytes = read_status("VmRSS") - baseline
        runs = [partial(decoder.feed, prompt), partial(decoder.feed, step)]
        resets = [partial(decoder.truncate, 0), partial(decoder.truncate, len(prompt))]
    else:
        run = engine.open(job.path, job.threads)
        open_seconds = time.perf_counter() - start
        runs = [partial(run, feeds) for feeds in job.cases.values()]

    milliseconds = {}
    for name, reset, case in zip(job.cases, resets, runs, strict=True):
        time_ms(reset, case, WARM_UP_SHARE * job.seconds)
        milliseconds[name] = time_ms(reset, case, job.seconds)
    peak_bytes = read_status("VmHWM") - baseline
    resets[0]()
    output = np.array(runs[0]()[-1 if job.pasts else 0])
    return Result(milliseconds, output, open_seconds, peak_bytes, decoding_bytes)


if __name__ == "__main__":
    result = run_job(Job(*pickle.loads(Path(sys.argv[1]).read_bytes())))
    Path(sys.argv[2]).write_bytes(pickle.dumps(tuple(result)))
