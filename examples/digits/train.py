"""Trains a small CNN on handwritten digits, and writes model.onnx and the inputs beside it.

The data is scikit-learn's copy of "Optical Recognition of Handwritten Digits" by E. Alpaydin and
C. Kaynak (1998), from the UCI Machine Learning Repository, licensed CC BY 4.0. Each
inputs/digit_N.npy is one held-out image with their label N, scaled from 0..16 to 0..1.

Needs the packages in requirements/models.txt.
"""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import QuantFormat, QuantType, quantize_static
from sklearn.datasets import load_digits
from torch import nn

HERE = Path(__file__).resolve().parent
INPUT_NAME = "images"
HELD_OUT = 360
EPOCHS = 30
BATCH = 32

Images = NDArray[np.float32]
Labels = NDArray[np.int64]


class CalibrationImages:
    """Feeds the quantizer, which takes anything with a `get_next`."""

    def __init__(self, images: Images) -> None:
        self._feeds = iter([{INPUT_NAME: images}])

    def get_next(self) -> dict[str, Images] | None:
        return next(self._feeds, None)


def convolution(inputs: int, outputs: int, size: int, groups: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=size // 2, groups=groups),
        nn.BatchNorm2d(outputs),
        nn.ReLU(),
    )


def train(images: Images, labels: Labels) -> nn.Module:
    network = nn.Sequential(
        convolution(1, 32, 3),
        convolution(32, 32, 3, groups=32),
        convolution(32, 48, 1),
        nn.MaxPool2d(2),
        convolution(48, 32, 3),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Dropout(0.2),
        nn.Linear(32 * 2 * 2, 10),
    )
    inputs, targets = torch.from_numpy(images), torch.from_numpy(labels)
    optimizer = torch.optim.AdamW(network.parameters(), lr=3e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, EPOCHS)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(inputs)).split(BATCH):
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(inputs[batch]), targets[batch]).backward()
            optimizer.step()
        schedule.step()
    return network.eval()


def export(network: nn.Module, path: Path) -> None:
    model = torch.onnx.export(
        network,
        # The exporter would take a batch of 1 for a constant.
        (torch.zeros(2, 1, 8, 8),),
        input_names=[INPUT_NAME],
        output_names=["logits"],
        dynamic_shapes=({0: "batch"},),
        opset_version=18,
        verbose=False,
    ).model_proto
    # The exporter records stack traces, with the paths of the machine that ran it.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")
    onnx.save(model, path)


def quantize(source: Path, path: Path, images: Images) -> None:
    quantize_static(
        source,
        path,
        CalibrationImages(images),
        quant_format=QuantFormat.QDQ,
        per_channel=True,
        activation_type=QuantType.QUInt8,
        weight_type=QuantType.QInt8,
    )


def print_accuracy(kind: str, model: Path, images: Images, labels: Labels) -> None:
    options = onnxruntime.SessionOptions()
    # ONNX Runtime's fused u8 x s8 kernels saturate on x86 without VNNI.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    (logits,) = session.run(None, {INPUT_NAME: images})
    right = np.count_nonzero(logits.argmax(axis=1) == labels)
    print(f"held-out accuracy, {kind}: {right / len(labels):.1%} ({right} of {len(labels)})")


def write_inputs(images: Images, labels: Labels) -> None:
    """Saves the first image of each digit, whatever the model makes of it."""
    folder = HERE / "inputs"
    folder.mkdir(exist_ok=True)
    for digit, index in zip(*np.unique(labels, return_index=True), strict=True):
        np.save(folder / f"digit_{digit}.npy", images[index : index + 1])


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)  # The order of the sums, and so the weights, would vary otherwise.
    digits = load_digits()
    images = (digits.images[:, np.newaxis] / 16).astype(np.float32)
    # Neighbouring images come from one form, so a shuffled split would flatter the model.
    training = images[:-HELD_OUT], digits.target[:-HELD_OUT]
    held_out = images[-HELD_OUT:], digits.target[-HELD_OUT:]

    with tempfile.TemporaryDirectory() as folder:
        float_model = Path(folder, "float.onnx")
        export(train(*training), float_model)
        print_accuracy("float", float_model, *held_out)
        quantize(float_model, HERE / "model.onnx", training[0])
    print_accuracy("quantized", HERE / "model.onnx", *held_out)
    write_inputs(*held_out)


if __name__ == "__main__":
    main()
