"""A one-stage detector with the layers and widths of YOLOv8n, for its cost alone."""

import torch
from torch import Tensor, nn

CLASSES = 80
# Each side of a box is a distribution over this many distances.
BINS = 16
STRIDES = (8, 16, 32)


def conv(inputs: int, outputs: int, window: int = 1, stride: int = 1) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, window, stride, window // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.SiLU())


class Stage(nn.Module):  # type: ignore[misc]
    """Splits the channels, refines one half step by step, and mixes all the steps."""

    def __init__(self, inputs: int, outputs: int, steps: int, *, is_residual: bool) -> None:
        super().__init__()
        half = outputs // 2
        self.is_residual = is_residual
        self.split = conv(inputs, outputs)
        self.steps = nn.ModuleList(
            nn.Sequential(conv(half, half, 3), conv(half, half, 3)) for _ in range(steps)
        )
        self.mix = conv((2 + steps) * half, outputs)

    def forward(self, x: Tensor) -> Tensor:
        parts = list(self.split(x).chunk(2, 1))
        for step in self.steps:
            parts.append(parts[-1] + step(parts[-1]) if self.is_residual else step(parts[-1]))
        return self.mix(torch.cat(parts, 1))


class Pyramid(nn.Module):  # type: ignore[misc]
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.narrow = conv(channels, channels // 2)
        self.mix = conv(2 * channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        parts = [self.narrow(x)]
        for _ in range(3):
            parts.append(nn.functional.max_pool2d(parts[-1], 5, 1, 2))
        return self.mix(torch.cat(parts, 1))


def descend(inputs: int, steps: int) -> nn.Module:
    wider = 2 * inputs
    return nn.Sequential(conv(inputs, wider, 3, 2), Stage(wider, wider, steps, is_residual=True))


def head(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(conv(inputs, width, 3), conv(width, width, 3), nn.Conv2d(width, width, 1))


def double(x: Tensor) -> Tensor:
    return nn.functional.interpolate(x, scale_factor=2.0)


class Detector(nn.Module):  # type: ignore[misc]
    """Returns each anchor's box in pixels, and its score for each class."""

    def __init__(self) -> None:
        super().__init__()
        self.to_fine = nn.Sequential(conv(3, 16, 3, 2), descend(16, 1), descend(32, 2))
        self.to_middle = descend(64, 2)
        self.to_coarse = nn.Sequential(descend(128, 1), Pyramid(256))
        self.merges = nn.ModuleList(
            Stage(inputs, outputs, 1, is_residual=False)
            for inputs, outputs in [(384, 128), (192, 64), (192, 128), (384, 256)]
        )
        self.halvings = nn.ModuleList(conv(width, width, 3, 2) for width in (64, 128))
        self.box_heads = nn.ModuleList(head(width, 4 * BINS) for width in (64, 128, 256))
        self.class_heads = nn.ModuleList(head(width, CLASSES) for width in (64, 128, 256))
        self.expectation = nn.Conv2d(BINS, 1, 1, bias=False)
        self.expectation.weight.data = torch.arange(float(BINS)).view(1, BINS, 1, 1)

    def find_features(self, images: Tensor) -> list[Tensor]:
        fine = self.to_fine(images)
        middle = self.to_middle(fine)
        coarse = self.to_coarse(middle)
        middle = self.merges[0](torch.cat([double(coarse), middle], 1))
        fine = self.merges[1](torch.cat([double(middle), fine], 1))
        middle = self.merges[2](torch.cat([self.halvings[0](fine), middle], 1))
        coarse = self.merges[3](torch.cat([self.halvings[1](middle), coarse], 1))
        return [fine, middle, coarse]

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        levels, centres, strides = [], [], []
        for i, x in enumerate(self.find_features(images)):
            levels.append(torch.cat([self.box_heads[i](x), self.class_heads[i](x)], 1).flatten(2))
            cells = [torch.arange(size) + 0.5 for size in x.shape[2:]]
            centres.append(torch.cartesian_prod(*cells).flip(1).T)
            strides.append(torch.full((centres[-1].shape[1],), float(STRIDES[i])))
        sides, classes = torch.cat(levels, 2).split([4 * BINS, CLASSES], 1)
        odds = sides.unflatten(1, (4, BINS)).transpose(1, 2).softmax(1)
        before, after = self.expectation(odds).flatten(1, 2).chunk(2, 1)
        low, high = torch.cat(centres, 1) - before, torch.cat(centres, 1) + after
        return torch.cat([(low + high) / 2, high - low], 1) * torch.cat(strides), classes.sigmoid()
