"""Downloads a pretrained ResNet-50, exports it to ONNX and quantizes it into build/models/.

PyTorch, timm and the quantizer are imported where they are used: that takes seconds, which a run
with cached models need not pay.
"""

import argparse
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray

from examples.cache import cached
from examples.resnet50 import photos

WEIGHTS = "resnet50.a1_in1k"
INPUT_NAME = "images"
ACTIVATIONS = ("u8", "s8")


class CalibrationCrops:
    """Feeds the quantizer, which takes anything with a `get_next`."""

    def __init__(self, size: int = photos.SIZE) -> None:
        self._crops = photos.calibration_crops(size)

    def get_next(self) -> dict[str, NDArray[np.float32]] | None:
        return next(({INPUT_NAME: crop} for crop in self._crops), None)


def export(path: Path) -> None:
    import timm
    import torch

    network = timm.create_model(f"hf-hub:timm/{WEIGHTS}", pretrained=True).eval()
    program = torch.onnx.export(
        network,
        # The exporter would take a batch of 1 for a constant.
        (torch.zeros(2, 3, photos.SIZE, photos.SIZE),),
        input_names=[INPUT_NAME],
        output_names=["logits"],
        dynamic_shapes=({0: "batch"},),
        opset_version=18,
        verbose=False,
    )
    onnx.save(program.model_proto, path)


def quantize_file(source: Path, path: Path, activations: str, size: int = photos.SIZE) -> None:
    from onnxruntime.quantization import QuantFormat, QuantType, quantize_static

    quantize_static(
        source,
        path,
        CalibrationCrops(size),
        quant_format=QuantFormat.QDQ,
        per_channel=True,
        activation_type={"u8": QuantType.QUInt8, "s8": QuantType.QInt8}[activations],
        weight_type=QuantType.QInt8,
    )


def quantize(path: Path, activations: str) -> None:
    quantize_file(cached("resnet50_float.onnx", export), path, activations)


def write_labels(path: Path) -> None:
    from timm.data import ImageNetInfo

    info = ImageNetInfo()
    synonyms = (info.index_to_description(index) for index in range(info.num_classes()))
    path.write_text("\n".join(names.split(",")[0] for names in synonyms), encoding="utf-8")


def quantized_model(activations: str) -> Path:
    """Returns the Q/DQ model with per-channel s8 weights and `u8` or `s8` activations."""
    return cached(f"resnet50_qdq_{activations}s8.onnx", lambda path: quantize(path, activations))


def labels() -> list[str]:
    """Returns ImageNet's class names, in the order of the logits."""
    return cached("imagenet_labels.txt", write_labels).read_text(encoding="utf-8").splitlines()


def main() -> None:
    argparse.ArgumentParser(description="Creates both quantized ResNet-50 models.").parse_args()
    for activations in ACTIVATIONS:
        print(quantized_model(activations))


if __name__ == "__main__":
    main()
