"""Exports and quantizes the benchmark's image networks into build/models/, as ResNet-50 is."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from examples.cache import cached
from examples.resnet50 import photos
from examples.resnet50.model import INPUT_NAME, quantize_file

SEED = 0


def settle(network: Any, size: int) -> Any:
    """Gives seeded weights the statistics of photographs, so that every layer uses its range."""
    import torch

    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
    crops = list(itertools.islice(photos.calibration_crops(size), 0, None, 4))
    with torch.no_grad():
        network.train()(torch.from_numpy(np.concatenate(crops)))
    return network


def make_timm(name: str) -> Callable[[int], Any]:
    def make(size: int) -> Any:
        import timm

        return settle(timm.create_model(name), size)

    return make


def make_detector(size: int) -> Any:
    from bench.detector import Detector

    return settle(Detector(), size)


def make_vit(_: int) -> Any:
    from transformers import ViTForImageClassification

    name = "google/vit-base-patch16-224"
    return ViTForImageClassification.from_pretrained(name, attn_implementation="eager")


@dataclass(frozen=True)
class Network:
    name: str
    stem: str
    make: Callable[[int], Any]
    size: int = photos.SIZE
    weights: str = "seeded"

    def export(self, path: Path) -> None:
        import torch

        torch.manual_seed(SEED)
        program = torch.onnx.export(
            self.make(self.size).eval(),
            (torch.zeros(1, 3, self.size, self.size),),
            input_names=[INPUT_NAME],
            opset_version=18,
            verbose=False,
        )
        onnx.save(program.model_proto, path)

    def float_model(self) -> Path:
        return cached(f"{self.stem}_float.onnx", self.export)

    def quantized_model(self) -> Path:
        """Has u8 activations, on which ONNX Runtime is fastest."""
        return cached(
            f"{self.stem}_qdq_u8s8.onnx",
            lambda path: quantize_file(self.float_model(), path, "u8", self.size),
        )


NETWORKS = [
    Network("MobileNetV2", "mobilenetv2", make_timm("mobilenetv2_100")),
    Network("Detector, 640 x 640", "detector", make_detector, size=640),
    Network("ViT-base", "vit_base", make_vit, weights="pretrained"),
    # These have grouped and 5x5 convolutions, squeeze-and-excite and odd channel counts.
    Network("EfficientNet-B0", "efficientnet_b0", make_timm("efficientnet_b0")),
    Network("MobileNetV3", "mobilenetv3", make_timm("mobilenetv3_large_100")),
    Network("RegNetY-400MF", "regnety", make_timm("regnety_004")),
]
