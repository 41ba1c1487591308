"""Makes a network's convolutions compute in 8-bit integers, which is quicker on a CPU."""

import logging
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quantize_static

from guardian_core.numeric import Pixels

PICTURES, SHAPES, SIZE = 4, 1500, (480, 320)


def quantise(file: Path) -> None:
    """Only the backbone: a transformer in integers misplaces most boxes."""
    nodes = onnx.load(file).graph.node
    convolutions = [index for index, node in enumerate(nodes) if node.op_type == "Conv"]
    # As is usual, the first convolution and its ReLU stay exact, and so does the last.
    backbone = [node.name for node in nodes[convolutions[0] + 2 : convolutions[-1]]]
    logging.disable(logging.WARNING)
    try:
        quantize_static(
            file,
            file,
            _Pictures(),
            nodes_to_quantize=backbone,
            activation_type=QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # or the sums overflow on a CPU without VNNI
        )
    finally:
        logging.disable(logging.NOTSET)


class _Pictures:
    def __init__(self) -> None:
        rng = np.random.default_rng(0)
        self._inputs = ({"image": dead_leaves(rng)[None]} for _ in range(PICTURES))

    def get_next(self) -> dict[str, Any] | None:
        return next(self._inputs, None)


def dead_leaves(rng: np.random.Generator) -> Pixels:
    """Shapes of all sizes on top of each other, which have much the statistics of a photograph."""
    picture = np.zeros((SIZE[1], SIZE[0], 3), np.uint8)
    for radius in np.sort(3 / rng.uniform(0.0002, 1, SHAPES) ** 0.55)[::-1]:
        place = rng.integers(SIZE)
        colour = np.clip(rng.uniform(0, 255) + rng.normal(0, 35, 3), 0, 255).tolist()
        if rng.random() < 0.5:
            cv2.circle(picture, place.tolist(), int(radius), colour, cv2.FILLED, cv2.LINE_AA)
        else:
            corner = place + (radius * rng.uniform(0.2, 3, 2)).astype(int)
            cv2.rectangle(picture, place.tolist(), corner.tolist(), colour, cv2.FILLED)
    return picture
