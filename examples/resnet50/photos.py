"""Finds scikit-image's photographs and turns photographs into ResNet-50's input."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

# How timm evaluates these weights.
SIZE = 224
CROP_FRACTION = 0.95
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
STD = np.array([0.229, 0.224, 0.225], np.float32)

# All of these are inside scikit-image's wheel; its other images would need a download.
SAMPLES = ("chelsea.png", "coffee.png", "camera.png", "motorcycle_left.png", "astronaut.png")
CALIBRATION = (*SAMPLES, "rocket.jpg", "coins.png", "grass.png")


def bundled(name: str) -> Path:
    """Returns the path of one of scikit-image's photographs."""
    return Path(str(files("skimage.data") / name))


def load(
    path: Path, fraction: float = CROP_FRACTION, position: float = 0.5, size: int = SIZE
) -> NDArray[np.float32]:
    """Returns a square crop as a normalized batch of one, with channels first.

    The crop spans `fraction` of the shorter side, and `position` slides it from the top left (0)
    to the bottom right (1).
    """
    with Image.open(path) as stored:
        image = ImageOps.exif_transpose(stored).convert("RGB")
    side = min(image.size) * fraction
    left, top = ((extent - side) * position for extent in image.size)
    box = (left, top, left + side, top + side)
    crop = image.resize((size, size), Image.Resampling.BICUBIC, box)
    pixels = (np.asarray(crop, np.float32) / 255 - MEAN) / STD
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)[np.newaxis], np.float32)


def calibration_crops(size: int = SIZE) -> Iterator[NDArray[np.float32]]:
    """Yields off-centre crops, so the quantizer never sees the exact inputs classified later."""
    for name in CALIBRATION:
        for fraction, position in ((0.85, 0.0), (0.85, 1.0), (0.6, 0.35), (0.6, 0.65)):
            yield load(bundled(name), fraction, position, size)
