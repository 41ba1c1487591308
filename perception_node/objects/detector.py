"""A detector's folder, and the boxes that its network finds in a frame.

The network takes `image`, (1, height, width, 3) BGR bytes. For each of its guesses it gives
`probabilities` of the card's classes, and `boxes` of centre and size as shares of the image.
"""

import math
from pathlib import Path
from typing import Literal, NamedTuple

import cv2
import numpy as np
from pydantic import Field

from guardian_core.boxes import areas, intersections, overlaps
from guardian_core.errors import InputError
from guardian_core.numeric import Floats, Pixels
from guardian_core.settings import Settings, read_json, validate
from perception_node.runtime import open_network

CARD_FILE, NETWORK_FILE = "card.json", "network.onnx"
LIKELY = 0.7
SAME_OBJECT = 0.7  # intersection over union
RIDING = 0.15  # of a person's box, which that of their cycle covers
WAIST = 0.35  # of the way down a rider; a cycle that reaches higher stands behind them
# COCO's classes that make up each of ours. A cycle counts only with somebody on it.
KINDS = {
    "car": ("car",),
    "truck": ("truck", "bus"),
    "pedestrian": ("person",),
    "cycle": ("bicycle", "motorcycle"),
    "traffic light": ("traffic light",),
    "stop sign": ("stop sign",),
}


class DetectorCard(Settings):
    format_version: Literal[1] = 1
    source: str
    weights_sha256: str
    classes: tuple[str, ...]
    pixels: int = Field(ge=1024, le=4_000_000)
    """Every frame is scaled to this many, so that each takes as long."""

    @classmethod
    def load(cls, folder: Path) -> "DetectorCard":
        remedy = f"{folder}: not a detector; give a folder made by `guardian fetch-detector`"
        try:
            values = read_json(folder / CARD_FILE)
        except (OSError, ValueError):
            raise InputError(remedy) from None
        if not (isinstance(values, dict) and "classes" in values):
            raise InputError(remedy)
        return validate(cls, values, str(folder / CARD_FILE))


class Found(NamedTuple):
    label: str
    probability: float
    box: Floats
    """Left, top, right and bottom, as shares of the frame's width and height."""


class Detector:
    def __init__(self, folder: Path) -> None:
        self.card = DetectorCard.load(folder)
        self._session = open_network(folder / NETWORK_FILE)
        self._pooling = np.array(
            [[name in names for names in KINDS.values()] for name in self.card.classes], float
        )

    def detect(self, frame: Pixels) -> list[Found]:
        image = scaled(frame, self.card.pixels)
        probabilities, boxes = self._session.run(None, {"image": image[None]})
        centres, halves = boxes[:, :2].astype(float), boxes[:, 2:] / 2
        corners = np.clip(np.hstack([centres - halves, centres + halves]), 0, 1)
        return _with_riders(_likely(probabilities @ self._pooling, corners))


def scaled(frame: Pixels, pixels: int) -> Pixels:
    height, width, _ = frame.shape
    scale = math.sqrt(pixels / (height * width))
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    how = cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(frame, size, interpolation=how))


def _likely(probabilities: Floats, boxes: Floats) -> list[Found]:
    """Likeliest first. A van that is half car and half truck is surely one of them."""
    kinds = probabilities.argmax(axis=1)
    chances = np.where(kinds < 2, probabilities[:, :2].sum(axis=1), probabilities.max(axis=1))
    groups, same = np.maximum(kinds, 1), overlaps(boxes, boxes) > SAME_OBJECT
    kept: list[int] = []
    for guess in np.argsort(-chances, kind="stable"):
        if chances[guess] > LIKELY and not (same[guess] & (groups == groups[guess]))[kept].any():
            kept.append(int(guess))
    return [Found(list(KINDS)[kinds[it]], float(chances[it]), boxes[it]) for it in kept]


def _with_riders(found: list[Found]) -> list[Found]:
    """Joins each cycle to the person who is most over it."""
    others = [it for it in found if it.label != "cycle"]
    for cycle in (it.box for it in found if it.label == "cycle"):
        shares = [_riding(it.box, cycle) * (it.label == "pedestrian") for it in others]
        if max(shares, default=0.0) > RIDING:
            rider = others[index := int(np.argmax(shares))]
            both = np.r_[np.minimum(rider.box, cycle)[:2], np.maximum(rider.box, cycle)[2:]]
            others[index] = Found("cyclist", rider.probability, both)
    return others


def _riding(person: Floats, cycle: Floats) -> float:
    waist = person[1] + WAIST * (person[3] - person[1])
    above = cycle[0] < person[[0, 2]].mean() < cycle[2] and waist < cycle[1]
    return above * float(intersections(person[None], cycle[None])[0, 0] / (areas(person) + 1e-12))
