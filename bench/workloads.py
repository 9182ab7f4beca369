"""The models that are timed, each with its input and the accuracy it must reach first."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from examples.resnet50 import model, photos
from examples.runners import Inputs

# One value rounded the other way spreads through the later layers, so correct runs differ. On this
# photograph a float64 evaluation and ONNX Runtime's non-saturating integer kernels score 39 to
# 41 dB. The unquantized model scores 33, saturating sums 19, and wrong padding or rounding 12.
RESNET50_PHOTO = "coffee.png"
RESNET50_FLOOR_DB = 35.0


@dataclass(frozen=True)
class Workload:
    network: str
    activations: str
    model: Path
    inputs: Inputs
    floor_db: float

    @property
    def name(self) -> str:
        return f"{self.network}, {self.activations} activations"


def prepare(folder: Path) -> list[Workload]:
    """Creates any missing model, and writes the inputs into the folder."""
    photo = folder / "photo.npy"
    np.save(photo, photos.load(photos.bundled(RESNET50_PHOTO)))
    inputs = {model.INPUT_NAME: photo}
    return [
        Workload("ResNet-50", kind, model.quantized_model(kind), inputs, RESNET50_FLOOR_DB)
        for kind in model.ACTIVATIONS
    ]
