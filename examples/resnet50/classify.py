"""Classifies photographs with an int8 ResNet-50, with q-run and with ONNX Runtime."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from examples import runners
from examples.resnet50 import model, photos


def load_batch(paths: list[Path]) -> NDArray[np.float32]:
    images = []
    for path in paths:
        try:
            images.append(photos.load(path))
        except OSError as error:
            sys.exit(f"error: {path}: {error.strerror or error}")
    return np.concatenate(images)


def describe(logits: NDArray[np.float32], labels: list[str]) -> str:
    """Returns the top class and its softmax probability."""
    probability = 1 / np.exp(logits - logits.max()).sum()
    return f"{labels[logits.argmax()]} ({probability:.1%})"


def print_columns(rows: list[tuple[str, str, str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("   ".join(map(str.ljust, row, widths)).rstrip(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev resnet50", description=__doc__)
    parser.add_argument(
        "photos", nargs="*", type=Path, metavar="PHOTO", help="default: five of scikit-image's"
    )
    parser.add_argument("--activations", choices=model.ACTIVATIONS, default="u8")
    parser.add_argument("--target", default="host", help="q-run's target (default: %(default)s)")
    args = parser.parse_args()

    paths = args.photos or [photos.bundled(name) for name in photos.SAMPLES]
    batch = load_batch(paths)
    network = model.quantized_model(args.activations)
    labels = model.labels()
    with tempfile.TemporaryDirectory() as folder:
        inputs = {model.INPUT_NAME: Path(folder, "photos.npy")}
        np.save(inputs[model.INPUT_NAME], batch)
        actual = runners.run_qdialect(network, inputs, f"--target={args.target}")
        expected = runners.run_onnxruntime(network, inputs, optimize=False)

    rows = [("Photograph", "QDialect", "ONNX Runtime")]
    disagreements = []
    for path, ours, theirs in zip(paths, actual, expected, strict=True):
        rows.append((path.name, describe(ours, labels), describe(theirs, labels)))
        if ours.argmax() != theirs.argmax():
            disagreements.append(path.name)
    print_columns(rows)
    if disagreements:
        sys.exit(f"error: the top class differs from ONNX Runtime's for {', '.join(disagreements)}")


if __name__ == "__main__":
    main()
