"""Finds red shapes in one frame, and reads those that are stop signs or round speed limits."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np

from guardian_core.boxes import intersections
from guardian_core.numeric import Floats, Pixels, kernel
from perception_node.objects.lettering import likeness_to, read_number

STOP = 0
LIMITS = range(5, 135, 5)
SMALLEST = 16  # pixels across, below which letters run together
RED_LEADS = 25, 50  # percent: the first finds a faded sign, the second one before brick or dusk
FAINTEST = 12  # grey levels of that lead, below which it is noise
MOST_SHAPES = 12  # the largest in a frame, so that a red wall cannot make it slow
FACE = 96  # pixels across, to which a sign is scaled
ROUNDNESS = 0.88  # the least overlap of a sign with the ellipse in its box
STOP_LIKENESS = 0.45
LEAST_CONTRAST = 20  # grey levels between letters and their ground

_ROWS = np.abs(np.linspace(-1, 1, FACE))[:, None]
_RADII = np.hypot(_ROWS, _ROWS.T)
# Pixels along the outer end of each of 24 spokes.
_SPOKES = np.exp(1j * np.arange(24) * math.tau / 24)[:, None] * np.linspace(0.75, 0.95, 4)
_RIM = ((_SPOKES.imag + 1) * FACE / 2).astype(int) * FACE + ((_SPOKES.real + 1) * FACE / 2).astype(
    int
)


class Reading(NamedTuple):
    says: int
    """The number on it, or STOP."""
    box: Floats
    """Left, top, right and bottom, as shares of the frame's width and height."""


def read_signs(frame: Pixels) -> list[Reading]:
    readings: list[Reading] = []
    for lead in RED_LEADS:
        for it in _read_shapes(frame, _red(frame, lead)):
            if not any(intersections(it.box[None], known.box[None]).any() for known in readings):
                readings.append(it)
    return readings


def _read_shapes(frame: Pixels, red: Pixels) -> Iterator[Reading]:
    outlines, _ = cv2.findContours(red, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    shapes = [it for it in map(_box_if_round, outlines) if it]
    for x, y, width, height in sorted(shapes, key=lambda it: -it[3])[:MOST_SHAPES]:
        if min(x, y) == 0 or x + width == frame.shape[1] or y + height == frame.shape[0]:
            continue  # its size is unknown
        window = np.s_[y : y + height, x : x + width]
        face, redness = (
            cv2.resize(it[window], (FACE, FACE), interpolation=cv2.INTER_CUBIC)
            for it in (frame, red)
        )
        if (says := _read(face, redness > 127)) is not None:
            box = np.array([x, y, x + width, y + height]) / np.tile(frame.shape[1::-1], 2)
            yield Reading(says, box)


@kernel
def _red(frame: Pixels, percent: int) -> Pixels:
    """255 where red leads by a share of itself, which holds in sun and in shade."""
    pixels = frame.reshape(-1)
    red = np.empty(len(pixels) // 3, np.uint8)
    for i in range(len(red)):
        b, g, r = np.int16(pixels[3 * i]), np.int16(pixels[3 * i + 1]), np.int16(pixels[3 * i + 2])
        lead, orange = r - max(g, b), 2 * (g - b) >= r - g
        red[i] = 255 * ((100 * lead > percent * r) & (lead > FAINTEST) & ~orange)
    return red.reshape(frame.shape[:2])


def _box_if_round(outline: Any) -> tuple[int, int, int, int] | None:
    x, y, width, height = cv2.boundingRect(outline)
    if height < SMALLEST or not 0.7 < width / height < 1.3:
        return None
    filled = cv2.contourArea(cv2.convexHull(outline)) / (math.pi / 4 * (width - 1) * (height - 1))
    return (x, y, width, height) if ROUNDNESS < filled < 1 / ROUNDNESS else None


def _read(face: Any, red: Any) -> int | None:
    if red.flat[_RIM].any(axis=1).mean() < 0.8:
        return None
    grey = cv2.cvtColor(face, cv2.COLOR_BGR2GRAY)
    if red[_RADII < 0.6].mean() < 0.1:
        # Grey is sharpest, but only in the red channel does the ring not look like ink.
        shades = np.where(_RADII < 0.6, grey, np.maximum(grey, face[:, :, 2]))
        ink = _lettering(255 - shades, (_RADII < 0.7) & (_ROWS < 0.5))
        number = None if ink is None else read_number(ink)
        return number if number in LIMITS else None
    if red[(_ROWS > 0.5) & (_RADII < 0.9)].mean() < 0.9:
        return None
    ink = _lettering(grey, (_ROWS < 0.5) & (_RADII < 0.93))
    return STOP if ink is not None and likeness_to("STOP", ink) > STOP_LIKENESS else None


def _lettering(shades: Any, within: Any) -> Pixels | None:
    """What is bright `within` the face, at full contrast and cropped, if it is as tall as text."""
    ground, brightest = np.percentile(shades[within], (25, 97))
    if brightest - ground < LEAST_CONTRAST:
        return None
    ink = (255 * np.clip((shades - ground) / (brightest - ground), 0, 1) * within).astype(np.uint8)
    x, y, width, height = cv2.boundingRect((ink > 127).astype(np.uint8))
    return ink[y : y + height, x : x + width] if height > FACE / 4 else None
