"""Ways in which a camera's picture goes bad, to measure whether `trust` notices."""

from collections.abc import Callable

import cv2
import numpy as np

from guardian_core.numeric import Floats, Pixels


def _spot(frame: Pixels, radius: float, rng: np.random.Generator) -> Floats:
    """1 in a soft disc near the middle and 0 far from it; `radius` is in frame widths."""
    rows, columns = np.indices(frame.shape[:2], np.float32)
    row, column = rng.uniform(0.4, 0.6, 2) * frame.shape[:2]
    distance = np.hypot(rows - row, columns - column) / (radius * frame.shape[1])
    return np.exp(-(distance**4))[..., None]


def _exposed(light: Floats, rng: np.random.Generator) -> Pixels:
    return np.clip(light + 1.5 * rng.standard_normal(light.shape, np.float32), 0, 255).astype(
        np.uint8
    )


def _covered(frame: Pixels, rng: np.random.Generator) -> Pixels:
    cover = _spot(frame, rng.uniform(0.45, 0.8), rng)
    return _exposed(frame * (1 - cover) + cover * rng.uniform(10, 90, 3), rng)


def _black(frame: Pixels, rng: np.random.Generator) -> Pixels:
    return _exposed(np.full(frame.shape, rng.uniform(0, 6)), rng)


def _glare(frame: Pixels, rng: np.random.Generator) -> Pixels:
    return _exposed(frame + 60 + 300 * _spot(frame, rng.uniform(0.25, 0.45), rng), rng)


def _blurred(frame: Pixels, rng: np.random.Generator) -> Pixels:
    sigma = rng.uniform(0.012, 0.03) * frame.shape[1]
    return _exposed(cv2.GaussianBlur(frame, (0, 0), sigma).astype(np.float32), rng)


def _upside_down(frame: Pixels, rng: np.random.Generator) -> Pixels:
    return np.ascontiguousarray(frame[::-1, ::-1])


SPOILERS: dict[str, Callable[[Pixels, np.random.Generator], Pixels]] = {
    "covered": _covered,
    "black": _black,
    "glare": _glare,
    "blurred": _blurred,
    "upside_down": _upside_down,
}
