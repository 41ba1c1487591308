"""Makes one recorded view into many: other places in the lane, other bends and other light."""

import math
from typing import cast

import cv2
import numpy as np

from guardian.training.examples import correction
from guardian_core.numeric import Floats, Pixels, kernel
from perception_node.resampling import resample
from perception_node.steering import view
from perception_node.steering.view import FOVEA, HEIGHT, HORIZON_ROW, MIDDLE_COLUMN, PITCH

SHIFT_SIGMA = 0.4  # m sideways
YAW_SIGMA = 0.02  # rad
BEND_SIGMA = 0.005  # 1/m
PITCH_SIGMA = 0.008  # rad: hills, load and braking
JUNCTION_SPEED = 7.0  # m/s
CAMERA_AHEAD = 1.9  # m from the rear axle, which the car turns about
FARTHEST = 45.0  # m; whatever is beyond this, or above the horizon, moves as if it were here

_LEVELS = np.linspace(0, 1, 256)[:, None, None]


def augment(
    pixels: Pixels, curvature: float, speed: float, rng: np.random.Generator
) -> tuple[Pixels, float]:
    left, yaw, bend = rng.normal(0, (SHIFT_SIGMA, YAW_SIGMA, BEND_SIGMA)) * (rng.random(3) < 0.7)
    if speed < JUNCTION_SPEED:  # a side road bent sideways is no road that anyone would steer for
        left, yaw, bend = left / 3, yaw / 3, 0.0
    # Moving the view smears its border. Smearing borders at random too keeps that from being a
    # clue to the answer, and accustoms the network to narrower cameras.
    narrow = rng.random() < 0.3
    limits = rng.uniform((-0.45, 0.18, -0.3), (-0.18, 0.45, -0.17)) if narrow else (-1.0, 1.0, -1.0)
    pitch, stretch = rng.normal(0, PITCH_SIGMA), rng.uniform(0.92, 1.08)
    sources = moved_view(left, yaw, bend, pitch, stretch, np.array(limits))
    pixels = relight(resample(pixels, sources), rng)
    curvature += bend + correction(left, yaw, speed)
    return (pixels[:, ::-1], -curvature) if rng.random() < 0.5 else (pixels, curvature)


@kernel
def moved_view(
    left: float, yaw: float, bend: float, pitch: float, stretch: float, limits: Floats
) -> Floats:
    """Where to sample a view to see flat ground from `left` and `yaw`, bent left by `bend`.

    `limits` are the rightmost, leftmost and lowest slopes to show.
    """
    sources = np.empty((2, view.ROWS, view.COLUMNS), np.float32)
    for row in range(view.ROWS):
        up = max(view.UP_SLOPES[row], limits[2]) * stretch + pitch
        ahead = HEIGHT / max(-up, HEIGHT / FARTHEST)
        from_axle = ahead + CAMERA_AHEAD
        moved = (left + yaw * from_axle - bend * from_axle**2 / 2) / ahead
        sources[1, row] = HORIZON_ROW - math.asinh(up / FOVEA) / PITCH
        for column in range(view.COLUMNS):
            slope = (min(max(view.LEFT_SLOPES[column], limits[0]), limits[1]) + moved) / FOVEA
            asinh = math.log(slope + math.sqrt(slope * slope + 1))  # math.asinh is slower
            sources[0, row, column] = MIDDLE_COLUMN - asinh / PITCH
    return sources


def disguise(pixels: Pixels, other: Pixels, rng: np.random.Generator) -> Pixels:
    """Hides what would let the network recognise a place instead of reading its road.

    A real drive has few bends and many frames of each, and is learned by heart without this.
    """
    pixels = pixels.copy()
    if rng.random() < 0.4:
        rows = rng.integers(6, 14)
        pixels[:rows] = np.roll(other[:rows], rng.integers(view.COLUMNS), axis=1)
    for _ in range(rng.choice(3, p=[0.5, 0.3, 0.2])):
        top, left, rows, columns = rng.integers((0, 20, 8, 15), (56, 150, 24, 50))
        pixels[top : top + rows, left : left + columns] = rng.integers(160)
    if rng.random() < 0.6:  # dappled with the light and shade of another frame's trees
        skyline = (
            np.roll(cv2.cvtColor(other[:20, 56:136], cv2.COLOR_BGR2GRAY), rng.integers(80), axis=1)
            + 12.0
        )
        light = ((skyline / skyline.mean()) ** rng.uniform(0.2, 0.7)).astype(np.float32)
        dapple = cv2.cvtColor(cv2.resize(light, (view.COLUMNS, view.ROWS)), cv2.COLOR_GRAY2BGR)
        pixels = cast(Pixels, cv2.multiply(pixels, dapple, dtype=cv2.CV_8U))
    if rng.random() < 0.5:
        colour, grey = (
            rng.random(),
            cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR),
        )
        pixels = cast(Pixels, cv2.addWeighted(pixels, colour, grey, 1 - colour, 0))
    return pixels


def relight(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    gains = np.exp(rng.normal(0, 0.3) + rng.normal(0, 0.08, 3))
    table = np.clip(255 * gains * _LEVELS ** np.exp(rng.normal(0, 0.2)), 0, 255).astype(np.uint8)
    lit = cast(Pixels, cv2.LUT(pixels, table))
    if rng.random() < 0.4:
        corners = rng.integers((-40, 0), (view.COLUMNS + 40, view.ROWS + 20), (4, 2), np.int32)
        shadow = np.full_like(lit, 255)
        cv2.fillPoly(shadow, [corners], (rng.uniform(70, 200),) * 3, cv2.LINE_AA)
        lit = cast(Pixels, cv2.multiply(lit, shadow, scale=1 / 255))
    return lit
