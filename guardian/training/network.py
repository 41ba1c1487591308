"""The steering network.

Dropout comes only after the trunk, so that one pass through the trunk, which is nine tenths of the
work, serves every Monte Carlo sample.
"""

from typing import Literal

import torch
from torch import Tensor, nn

from perception_node.steering import bins, view

Dropout = Literal["spatial", "element"]

TRUNK = ((16, 2), (32, 2), (48, 2), (48, 1), (64, 2))  # channels and stride of each layer
NECK_CHANNELS = 64
HIDDEN = 192
DROPOUT_RATE = 0.15
DARKEST = 8.0  # grey levels added before the logarithm, which would otherwise amplify noise


def _convolution(inputs: int, outputs: int, stride: int, size: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class SteeringNetwork(nn.Module):
    def __init__(self, dropout: Dropout = "spatial") -> None:
        super().__init__()
        self.dropout = dropout
        widths = [3, *(channels for channels, _ in TRUNK)]
        self.trunk = nn.ModuleList(
            _convolution(inputs, outputs, stride)
            for inputs, (outputs, stride) in zip(widths, TRUNK, strict=False)
        )
        self.neck = _convolution(widths[-1], NECK_CHANNELS, 2)
        self.head = nn.Sequential(
            nn.Flatten(),
            nn.Linear(NECK_CHANNELS * (view.ROWS // 32) * (view.COLUMNS // 32), HIDDEN),
            nn.ReLU(inplace=True),
            nn.Linear(HIDDEN, bins.COUNT),
        )

    def features(self, views: Tensor) -> list[Tensor]:
        """The output of each layer of the trunk, from (N, ROWS, COLUMNS, 3) bytes."""
        # In the logarithm a line has the same contrast in deep shade as in sun.
        maps = torch.log(views.permute(0, 3, 1, 2).float() + DARKEST)
        maps = maps - maps.mean(dim=(2, 3), keepdim=True)
        layers = []
        for layer in self.trunk:
            maps = layer(maps)
            layers.append(maps)
        return layers

    def draw_masks(self, count: int) -> tuple[Tensor, Tensor]:
        """Dropout masks for before and after the neck. Spatial ones drop whole feature maps."""

        def mask(channels: int, shrunk: int) -> Tensor:
            each = (view.ROWS // shrunk, view.COLUMNS // shrunk)
            shape = (count, channels, *(each if self.dropout == "element" else (1, 1)))
            kept = torch.rand(shape, device=next(self.parameters()).device) >= DROPOUT_RATE
            return kept / (1 - DROPOUT_RATE)

        return mask(TRUNK[-1][0], 16), mask(NECK_CHANNELS, 32)

    def logits(self, features: Tensor, masks: tuple[Tensor, Tensor]) -> Tensor:
        return self.head(self.neck(features * masks[0]) * masks[1])

    def forward(self, views: Tensor) -> Tensor:
        return self.logits(self.features(views)[-1], self.draw_masks(len(views)))
