"""Checks and times the encoder and the decoder, and formats the results."""

import itertools
import json
import sys
from collections.abc import Sequence

import numpy as np
import onnx

from bench.report import ratios, table, with_spread
from bench.time_language import DECODED_LENGTH, ENCODER_LENGTHS, Engine, Result, encoder_feeds
from bench.timing import QDIALECT
from examples.minilm import model as minilm
from examples.minilm.embed import MIN_SIMILARITY
from examples.runners import capture
from examples.smollm import model as smollm
from examples.smollm.generate import compare_perplexity

PEER = "ONNX Runtime"
ENGINES = (QDIALECT, PEER)
# The decoder may take this many times the size of its file, and its cache.
MEMORY_FACTOR = 1.25

# For each thread count and engine, the result of every round.
Results = dict[tuple[int, str], list[Result]]


def check_minilm(threads: int, target: str) -> str:
    """Exits unless the embeddings match at each length that is timed."""
    sessions = [Engine(name, threads, target).open(minilm.quantized_model()) for name in ENGINES]
    similarities = []
    for feeds in map(encoder_feeds, ENCODER_LENGTHS):
        ours, theirs = (minilm.pool(each.run(None, feeds)[0], feeds) for each in sessions)
        similarities.append(np.sum(ours * theirs))
    least = np.min(similarities)
    text = f"Least cosine similarity to ONNX Runtime's embeddings: {least:.4f}."
    if not least >= MIN_SIMILARITY:
        sys.exit(f"{text}\nerror: expected at least {MIN_SIMILARITY}")
    return text


def check_smollm(threads: int, target: str) -> str:
    """Exits unless the perplexities match."""
    path = smollm.quantized_model()
    ours, theirs = (Engine(name, threads, target).open_decoder(path) for name in ENGINES)
    return compare_perplexity(ours, theirs, smollm.encode_passage())


CHECKS = {"minilm": check_minilm, "smollm": check_smollm}


def measure(
    model: str, thread_counts: Sequence[int], target: str, rounds: int, seconds: float
) -> Results:
    """Runs each engine in a fresh process once a round, in alternating order."""
    order = list(itertools.product(thread_counts, ENGINES))
    command = [sys.executable, "-m", "bench.time_language", model]
    command += [f"--target={target}", f"--seconds={seconds:g}"]
    results: Results = {}
    for index in range(rounds):
        print(f"Round {index + 1} of {rounds}", file=sys.stderr)
        for threads, engine in order:
            output = capture([*command, f"--engine={engine}", f"--threads={threads}"])
            results.setdefault((threads, engine), []).append(Result(*json.loads(output)))
        order.reverse()
    return results


def latency_table(results: Results, thread_counts: Sequence[int]) -> str:
    rows = []
    cases = results[thread_counts[0], QDIALECT][0].milliseconds
    for case, threads in itertools.product(cases, thread_counts):
        ours, theirs = ([x.milliseconds[case] for x in results[threads, name]] for name in ENGINES)
        rows.append([case, str(threads), *map(with_spread, (ours, theirs, ratios(theirs, ours)))])
    header = ["Model", "Threads", *(f"{name} (ms)" for name in ENGINES), f"Speed-up over {PEER}"]
    return table(header, rows)


def memory_table(results: Results, thread_counts: Sequence[int]) -> str:
    """Shows the most that any round took, beside the limit."""
    path = smollm.quantized_model()
    caches = [each for each in onnx.load(path).graph.input if each.name.startswith("past")]
    heads = sum(each.type.tensor_type.shape.dim[1].dim_value for each in caches)
    cache = heads * DECODED_LENGTH * smollm.HEAD_DEPTH * np.dtype(np.float32).itemsize
    file = path.stat().st_size
    limit = MEMORY_FACTOR * file + cache
    rows = []
    for threads in thread_counts:
        ours, theirs = (max(x.resident_bytes for x in results[threads, name]) for name in ENGINES)
        sizes = [f"{size / 1e6:.1f}" for size in (file, cache, limit, ours, theirs)]
        rows.append([str(threads), *sizes, "yes" if ours <= limit else "no"])
    columns = ["File", f"Cache of {DECODED_LENGTH} tokens", f"{MEMORY_FACTOR} x file + cache"]
    header = [f"{name} (MB)" for name in (*columns, *ENGINES)]
    return table(["Threads", *header, f"{QDIALECT} within the limit"], rows)
