"""A bird's-eye view stitched from several cameras, and a wing mirror's view from one."""

import math
from collections.abc import Mapping
from functools import lru_cache

import cv2
import numpy as np

from guardian_core.camera import CameraGeometry
from guardian_core.car import Body
from guardian_core.numeric import Floats, Pixels
from perception_node.resampling import Resampler

AHEAD, BEHIND, ASIDE = 11.0, 8.0, 7.0  # m from base_link
CELL = 0.04  # m
SEAM = 25.0  # cells over which a camera fades out towards the edge of what it sees
CAR = 70, 60, 55
MIRROR_SIZE, MIRROR_FOV = (400, 240), math.radians(50)
MIRROR_YAW = math.radians(158)  # so that the car's flank is just in view
OFF_CENTRE = 0.3  # m, beyond which a camera is a side camera
LEFT, RIGHT = 1, -1

Frames = Mapping[CameraGeometry, Pixels]
_Camera = tuple[CameraGeometry, tuple[int, ...]]

_X, _Y = np.meshgrid(
    np.arange(AHEAD, -BEHIND, -CELL) - CELL / 2,
    np.arange(ASIDE, -ASIDE, -CELL) - CELL / 2,
    indexing="ij",
)


def from_above(frames: Frames, body: Body) -> Pixels:
    """Forward is up. It takes everything to lie on the ground, and is black where nothing sees."""
    cameras = tuple((geometry, frame.shape) for geometry, frame in frames.items())
    view = np.zeros((*_X.shape, 3), np.float32)
    for frame, (resampler, weights) in zip(frames.values(), _stitching(cameras), strict=True):
        view += resampler(frame) * weights
    view[(-body.rear < _X) & (body.front > _X) & (np.abs(_Y) < body.width / 2)] = CAR
    return view.round().astype(np.uint8)


def mirror(frames: Frames, side: int) -> Pixels:
    """From the camera on that side that sees most of what a mirror would, and black elsewhere."""
    choices = [
        (_mirroring(geometry, frame.shape, side), frame)
        for geometry, frame in frames.items()
        if side * geometry.to_base[1, 3] > OFF_CENTRE
    ]
    if not choices:
        return np.zeros((*MIRROR_SIZE[::-1], 3), np.uint8)
    resampler, frame = max(choices, key=lambda it: it[0].seen.mean())
    return resampler(frame) * resampler.seen[:, :, None]


@lru_cache(maxsize=8)
def _stitching(cameras: tuple[_Camera, ...]) -> list[tuple[Resampler, Floats]]:
    """Where views overlap, the nearer camera counts for much more, as it stretches things less."""
    resamplers, weights = [], np.zeros((len(cameras), *_X.shape))
    for (geometry, shape), weight in zip(cameras, weights, strict=True):
        rays = np.dstack([_X, _Y, np.zeros_like(_X)]) - geometry.to_base[:3, 3]
        resamplers.append(resampler := Resampler(geometry, shape, rays, CELL / AHEAD))
        inside = cv2.distanceTransform(resampler.seen.astype(np.uint8), cv2.DIST_L2, 3)
        weight[:] = np.minimum(inside, SEAM) / np.linalg.norm(rays, axis=2) ** 6
    shares = (weights / np.maximum(weights.sum(axis=0), 1e-30)).astype(np.float32)
    return list(zip(resamplers, np.repeat(shares[..., None], 3, axis=3), strict=True))


@lru_cache(maxsize=8)
def _mirroring(geometry: CameraGeometry, shape: tuple[int, ...], side: int) -> Resampler:
    width, height = MIRROR_SIZE
    step = 2 * math.tan(MIRROR_FOV / 2) / width
    # Columns run towards the left of one who looks back, which is what reverses the picture.
    left, down = np.meshgrid(*((np.arange(it) - (it - 1) / 2) * step for it in (width, height)))
    flat = (1 + 1j * left) * np.exp(1j * side * MIRROR_YAW)
    return Resampler(geometry, shape, np.dstack([flat.real, flat.imag, -down]), step)
