"""Times one engine on one language model, opened once for all lengths, and prints JSON."""

import argparse
import itertools
import json
import re
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import onnx
import qdialect

from bench.time_onnxruntime import time_ms
from bench.timing import QDIALECT
from examples.minilm import model as minilm
from examples.runners import open_session
from examples.smollm import model as smollm
from examples.smollm.decoders import Decoder, OnnxRuntimeDecoder, QDialectDecoder

ENCODER_LENGTHS = (16, 128, 512)
PROMPT_LENGTH = 128
DECODED_LENGTH = 192
CAPACITY = 1024
TRIVIAL_MODEL = """
<ir_version: 10, opset_import: ["" : 21]>
trivial (float[n] x) => (float[n] y) { y = Relu(x) }
"""


class Result(NamedTuple):
    milliseconds: dict[str, float]
    # What the model adds to the process while it decodes.
    resident_bytes: int = 0


class Engine(NamedTuple):
    name: str
    threads: int
    target: str

    def open(self, path: Path) -> Any:
        if self.name == QDIALECT:
            return qdialect.InferenceSession(path, threads=self.threads, target=self.target)
        return open_session(path, optimize=True, threads=self.threads)

    def open_decoder(self, path: Path) -> Decoder:
        if self.name == QDIALECT:
            return QDialectDecoder(path, CAPACITY, threads=self.threads, target=self.target)
        return OnnxRuntimeDecoder(path, CAPACITY, threads=self.threads)


def encoder_feeds(length: int) -> minilm.Feeds:
    return minilm.encode([" ".join(smollm.passage())], length)


def resident_bytes() -> int:
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return 1024 * int(re.findall(r"VmRSS:\s*(\d+)", status)[0])


def median_ms(run: Callable[[], object], seconds: float) -> float:
    return statistics.median(time_ms(run, seconds))


def time_minilm(engine: Engine, seconds: float) -> Result:
    session = engine.open(minilm.quantized_model())
    runs = {
        f"MiniLM-L6, {length} tokens": partial(session.run, None, encoder_feeds(length))
        for length in ENCODER_LENGTHS
    }
    return Result({name: median_ms(run, seconds) for name, run in runs.items()})


def time_smollm(engine: Engine, seconds: float) -> Result:
    tokens = list(itertools.chain(*smollm.encode_passage()))
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(onnx.parser.parse_model(TRIVIAL_MODEL), trivial := Path(folder, "trivial.onnx"))
        engine.open(trivial).run(None, {"x": [1.0]})
    baseline = resident_bytes()

    decoder = engine.open_decoder(smollm.quantized_model())
    decoder.feed(tokens[:PROMPT_LENGTH])
    for token in tokens[PROMPT_LENGTH:DECODED_LENGTH]:
        decoder.feed([token])
    resident = resident_bytes() - baseline

    def feed(begin: int, end: int) -> None:
        decoder.truncate(begin)
        decoder.feed(tokens[begin:end])

    runs = {
        f"SmolLM2-135M, a prompt of {PROMPT_LENGTH}": partial(feed, 0, PROMPT_LENGTH),
        f"SmolLM2-135M, a token after {PROMPT_LENGTH}": partial(
            feed, PROMPT_LENGTH, PROMPT_LENGTH + 1
        ),
    }
    return Result({name: median_ms(run, seconds) for name, run in runs.items()}, resident)


def main() -> None:
    timers = {"minilm": time_minilm, "smollm": time_smollm}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=list(timers))
    parser.add_argument("--engine", required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--target", required=True)
    parser.add_argument("--seconds", type=float, required=True)
    args = parser.parse_args()
    engine = Engine(args.engine, args.threads, args.target)
    print(json.dumps(timers[args.model](engine, args.seconds)))


if __name__ == "__main__":
    main()
