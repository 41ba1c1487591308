"""Finds red shapes in one frame, and reads those that are stop signs or round speed limits."""

import math
from typing import Any, NamedTuple

import cv2
import numpy as np

from guardian_core.numeric import Floats, Pixels, kernel
from perception_node.objects.lettering import likeness_to, read_number

STOP = 0
LIMITS = range(5, 135, 5)
SMALLEST = 16  # pixels across, below which letters run together
MOST_SHAPES = 12  # the largest in a frame, so that a red wall cannot make it slow
FACE = 96  # pixels across, to which a sign is scaled
ROUNDNESS = 0.88  # the least overlap of a sign with the ellipse in its box
STOP_LIKENESS = 0.45
LEAST_CONTRAST = 20  # grey levels between letters and their ground

_RADII = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, FACE)] * 2))


class Reading(NamedTuple):
    says: int
    """The number on it, or STOP."""
    box: Floats
    """Left, top, right and bottom, as shares of the frame's width and height."""


def read_signs(frame: Pixels) -> list[Reading]:
    red = _red(frame)
    outlines, _ = cv2.findContours(red, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    shapes = [it for it in map(_box_if_round, outlines) if it]
    readings = []
    for x, y, width, height in sorted(shapes, key=lambda it: -it[3])[:MOST_SHAPES]:
        if min(x, y) == 0 or x + width == frame.shape[1] or y + height == frame.shape[0]:
            continue  # its size is unknown
        face, redness = (
            cv2.resize(it[y : y + height, x : x + width], (FACE, FACE), interpolation=cv2.INTER_CUBIC)
            for it in (frame, red)
        )
        if (says := _read(face, redness > 127)) is not None:
            box = np.array([x, y, x + width, y + height]) / np.tile(frame.shape[1::-1], 2)
            readings.append(Reading(says, box))
    return readings


@kernel
def _red(frame: Pixels) -> Pixels:
    """255 where red leads by a share of itself, which holds in sun and in shade."""
    pixels = frame.reshape(-1)
    red = np.empty(len(pixels) // 3, np.uint8)
    for i in range(len(red)):
        b, g, r = np.int16(pixels[3 * i]), np.int16(pixels[3 * i + 1]), np.int16(pixels[3 * i + 2])
        lead = r - max(g, b)
        red[i] = 255 * ((4 * lead > r) & (lead > 12) & (2 * (g - b) < r - g))  # the last: not orange
    return red.reshape(frame.shape[:2])


def _box_if_round(outline: Any) -> tuple[int, int, int, int] | None:
    x, y, width, height = cv2.boundingRect(outline)
    if height < SMALLEST or not 0.7 < width / height < 1.3:
        return None
    filled = cv2.contourArea(cv2.convexHull(outline)) / (math.pi / 4 * (width - 1) * (height - 1))
    return (x, y, width, height) if ROUNDNESS < filled < 1 / ROUNDNESS else None


def _read(face: Any, red: Any) -> int | None:
    if red[(_RADII > 0.82) & (_RADII < 0.92)].mean() < 0.7:
        return None
    if red[_RADII < 0.6].mean() < 0.1:
        # In the red channel the ring is about as bright as the ground, and only digits are dark.
        ink = _lettering(255 - face[:, :, 2], _RADII < 0.72)
        number = None if ink is None else read_number(ink)
        return number if number in LIMITS else None
    rows = np.abs(np.linspace(-1, 1, FACE))[:, None]
    if red[(rows > 0.5) & (_RADII < 0.9)].mean() < 0.9:
        return None
    ink = _lettering(face[:, :, 1], (rows < 0.5) & (_RADII < 0.93))
    return STOP if ink is not None and likeness_to("STOP", ink) > STOP_LIKENESS else None


def _lettering(shades: Any, within: Any) -> Pixels | None:
    """What is bright `within` the face, at full contrast and cropped, if it is as tall as text."""
    ground, brightest = np.percentile(shades[within], (25, 97))
    if brightest - ground < LEAST_CONTRAST:
        return None
    ink = (255 * np.clip((shades - ground) / (brightest - ground), 0, 1) * within).astype(np.uint8)
    x, y, width, height = cv2.boundingRect((ink > 127).astype(np.uint8))
    return ink[y : y + height, x : x + width] if 0.25 < height / FACE < 0.6 else None
