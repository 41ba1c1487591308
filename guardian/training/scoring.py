"""Compares beliefs with what the driver did, and calibrates them so that they match."""

import math
from array import array
from collections.abc import Sequence

import numpy as np

from guardian_core.car import Steering
from guardian_core.numeric import Floats
from perception_node.steering import bins
from perception_node.steering.card import Calibration, Scores
from perception_node.steering.model import Z_90, Z_99, Belief, Reading

TRUSTED_SHARE = 0.98  # of a camera's held-out frames get a trust above a half
DOUBT_MARGIN = 0.5
TOO_FEW = (
    1.5  # widens the outer bounds when under 100 s, which cannot show a 1% tail, were held out
)

# What a model must reach, on drives that it has never seen, to be allowed to steer.
FEWEST_FRAMES = 2000
WORST_SIDEWAYS = 0.4  # m/s^2 RMS; an error of steering matters by the square of the speed
COVERAGE = (0.85, 0.97)
LEAST_MEAN_TRUST = 0.7


def calibrate(readings: Sequence[Reading], curvatures: Floats, times: Floats) -> Calibration:
    """Split-conformal: each spread is the one that would just have held its share of commands.

    The usual allowance for a small sample counts seconds and not frames, which are near copies.
    """
    levels = np.multiply((0.9, 0.99), 1 + 1 / len(np.unique(times.astype(int))))
    sigmas_off = [
        np.min(np.abs(place - reading.mixture[:, 1]) / reading.mixture[:, 2])
        for reading, place in zip(readings, bins.position_of(curvatures), strict=True)
    ]
    doubt = np.quantile([reading.doubt for reading in readings], TRUSTED_SHARE)
    spreads = np.quantile(sigmas_off, np.minimum(levels, 1.0)) / (Z_90, Z_99)
    spreads[1] *= TOO_FEW if levels[1] > 1 else 1.0
    inner, outer = np.maximum(spreads, 0.1).round(3)
    return Calibration(spread=inner, outer_spread=outer, doubt_limit=round(doubt + DOUBT_MARGIN, 3))


class Tally:
    def __init__(self) -> None:
        self._rows = array("d")
        self._wheel_angle = Steering().wheel_angle

    def add(self, belief: Belief, curvature: float, speed: float) -> None:
        actual = self._wheel_angle(curvature)
        nearest = min(abs(mode.mean - curvature) for mode in belief.modes) * speed**2
        covered = any(mode.lower <= curvature <= mode.upper for mode in belief.modes)
        self._rows.extend(
            (self._wheel_angle(belief.mean) - actual, nearest, covered, belief.trust, speed)
        )

    def __len__(self) -> int:
        return len(self._rows) // 5

    def scores(self) -> Scores:
        errors, nearest, covered, trust, speeds = np.reshape(self._rows, (-1, 5)).T
        return Scores(
            frames=len(self),
            steering_wheel_rmse_rad=round(math.sqrt(np.mean(errors**2)), 4),
            sideways_rmse=None
            if np.isnan(speeds).any()
            else round(math.sqrt(np.mean(nearest**2)), 3),
            coverage_90=round(covered.mean(), 4),
            mean_trust=round(trust.mean(), 4),
            speeds=None
            if np.isnan(speeds).any()
            else tuple(np.percentile(speeds, [1, 99]).round(1)),
        )


def shortfalls(scores: Scores) -> list[str]:
    """Why these scores do not earn the right to steer."""
    low, high = COVERAGE
    checks = {
        f"fewer than {FEWEST_FRAMES} frames": scores.frames < FEWEST_FRAMES,
        f"an error over {WORST_SIDEWAYS} m/s^2": (scores.sideways_rmse or 0) > WORST_SIDEWAYS,
        f"coverage outside {low} to {high}": not low <= scores.coverage_90 <= high,
        f"mean trust under {LEAST_MEAN_TRUST}": scores.mean_trust < LEAST_MEAN_TRUST,
        "no recorded speed": scores.speeds is None,
    }
    return [shortfall for shortfall, applies in checks.items() if applies]
