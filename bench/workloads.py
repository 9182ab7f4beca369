"""The models that are timed, each with its inputs and the check that QDialect must pass first."""

import itertools
import math
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import qdialect
from numpy.typing import NDArray

from bench import networks
from bench.engines import CAPACITY, Feeds
from examples.minilm import model as minilm
from examples.minilm.embed import MIN_SIMILARITY
from examples.resnet50 import model as resnet50
from examples.resnet50 import photos
from examples.runners import open_session, run_qdialect
from examples.smollm import model as smollm
from examples.smollm.decoders import OnnxRuntimeDecoder, QDialectDecoder
from examples.smollm.generate import compare_perplexity

PHOTO = "coffee.png"
# One value rounded the other way spreads through the later layers, so correct runs differ. On this
# photograph a float64 evaluation and ONNX Runtime's non-saturating integer kernels score 39 to
# 41 dB. The unquantized model scores 33, saturating sums 19, and wrong padding or rounding 12.
RESNET50_FLOOR_DB = 35.0
# Other networks spread it more or less, so they are held to those non-saturating kernels.
SLACK_DB = 3.0
# Where those score less than this, or hide all differences, the layers are checked one by one.
TELLING_DB = 10.0
VERIFIED: set[tuple[Path, tuple[bytes, ...]]] = set()
ENCODER_LENGTHS = (16, 128, 512)
PROMPT_LENGTH = 128


@dataclass(frozen=True)
class Workload:
    model: Path
    weights: str
    # A decoder has one case for its prompt, and then one for the token after it.
    cases: Mapping[str, Feeds]
    # Takes the compiled library and a number of threads, and exits if the results are wrong.
    check: Callable[[Path, int], str]
    is_decoder: bool = False


def sqnr_db(expected: NDArray[Any], actual: NDArray[Any]) -> float:
    """Returns the ratio of signal to noise power, which is infinite for equal tensors."""
    signal = expected.astype(np.float64)
    with np.errstate(divide="ignore"):
        return float(10 * np.log10(np.sum(signal**2) / np.sum((signal - actual) ** 2)))


def run_without_saturation(model: Path, feeds: Feeds) -> Any:
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(model, options).run(None, feeds)


def verify_layers(model: Path, feeds: Feeds, outputs: tuple[bytes, ...]) -> str:
    """Exits unless each layer matches the evaluator's, in a run that has these outputs."""
    if (model, outputs) not in VERIFIED:
        with tempfile.TemporaryDirectory() as folder:
            np.save(photo := Path(folder, "photo.npy"), feeds[resnet50.INPUT_NAME])
            first = run_qdialect(model, {resnet50.INPUT_NAME: photo}, "--verify")
        if first.tobytes() != outputs[0]:
            sys.exit(f"error: {model.name}: the library's output is not that of q-run --verify")
        VERIFIED.add((model, outputs))
    return "every layer matches the evaluator's"


def check_image(model: Path, feeds: Feeds, floor: float | None, library: Path, threads: int) -> str:
    expected = open_session(model, optimize=False).run(None, feeds)
    actual = qdialect.InferenceSession(library, threads=threads).run(None, feeds)
    floors = [floor]
    if floor is None:
        exact = run_without_saturation(model, feeds)
        floors = [sqnr_db(x, y) - SLACK_DB for x, y in zip(expected, exact, strict=True)]
    elif actual[0].argmax() != expected[0].argmax():
        sys.exit(f"error: {model.name}: expected top class {expected[0].argmax()}")
    if not all(least and TELLING_DB < least < math.inf for least in floors):
        return verify_layers(model, feeds, tuple(x.tobytes() for x in actual))
    lines = []
    for theirs, ours, least in zip(expected, actual, floors, strict=True):
        lines.append(f"{sqnr_db(theirs, ours):.1f} dB, against a floor of {least:.1f}")
        if ours.shape != theirs.shape or not sqnr_db(theirs, ours) >= (least or 0):
            sys.exit(f"error: {model.name}, --threads={threads}: {lines[-1]}")
    return "; ".join(lines)


def image_workload(
    name: str, model: Path, weights: str, size: int, floor: float | None
) -> Workload:
    feeds = {resnet50.INPUT_NAME: photos.load(photos.bundled(PHOTO), size=size)}
    return Workload(model, weights, {name: feeds}, partial(check_image, model, feeds, floor))


def prepare_resnet50(activations: str) -> Workload:
    model = resnet50.quantized_model(activations)
    name = f"ResNet-50, {activations}"
    return image_workload(name, model, "pretrained", photos.SIZE, RESNET50_FLOOR_DB)


def prepare_network(network: networks.Network) -> Workload:
    model = network.quantized_model()
    return image_workload(network.name, model, network.weights, network.size, None)


def prepare_minilm() -> Workload:
    model = minilm.quantized_model()
    text = " ".join(smollm.passage())
    cases = {f"MiniLM-L6, {n} tokens": minilm.encode([text], n) for n in ENCODER_LENGTHS}

    def check(library: Path, threads: int) -> str:
        sessions = [
            qdialect.InferenceSession(library, threads=threads),
            open_session(model, optimize=True),
        ]
        similarities = []
        for feeds in cases.values():
            ours, theirs = (minilm.pool(each.run(None, feeds)[0], feeds) for each in sessions)
            similarities.append(np.sum(ours * theirs))
        line = f"least cosine similarity to ONNX Runtime's embeddings: {np.min(similarities):.4f}"
        if not np.min(similarities) >= MIN_SIMILARITY:
            sys.exit(f"{line}\nerror: expected at least {MIN_SIMILARITY}")
        return line

    return Workload(model, "pretrained", cases, check)


def prepare_smollm() -> Workload:
    model = smollm.quantized_model()
    tokens = np.array(list(itertools.chain(*smollm.encode_passage())))
    cases = {
        f"SmolLM2-135M, a prompt of {PROMPT_LENGTH}": {"tokens": tokens[:PROMPT_LENGTH]},
        f"SmolLM2-135M, a token after {PROMPT_LENGTH}": {"tokens": tokens[PROMPT_LENGTH:][:1]},
    }

    def check(library: Path, threads: int) -> str:
        ours = QDialectDecoder(library, CAPACITY, threads=threads)
        theirs = OnnxRuntimeDecoder(model, CAPACITY, threads=threads)
        return compare_perplexity(ours, theirs, smollm.encode_passage())

    return Workload(model, "pretrained", cases, check, is_decoder=True)


# Each creates its model if that is missing.
WORKLOADS: dict[str, Callable[[], Workload]] = {
    **{f"resnet50-{kind}": partial(prepare_resnet50, kind) for kind in resnet50.ACTIVATIONS},
    **{each.stem: partial(prepare_network, each) for each in networks.NETWORKS},
    "minilm": prepare_minilm,
    "smollm": prepare_smollm,
}
