"""Compares beliefs with what the driver did, and calibrates them so that they match."""

import math
from array import array
from collections.abc import Sequence

import numpy as np

from guardian_core.car import Steering
from guardian_core.numeric import Floats
from perception_node.steering import bins
from perception_node.steering.card import Calibration, Scores
from perception_node.steering.model import Z_90, Belief, Reading

TRUSTED_SHARE = 0.98  # of a camera's held-out frames get a trust above a half
DOUBT_MARGIN = 0.5

# What a model must reach, on drives that it has never seen, to be allowed to steer.
FEWEST_FRAMES = 2000
WORST_RMSE = 0.10  # rad at the steering wheel
COVERAGE = (0.85, 0.97)
LEAST_MEAN_TRUST = 0.7


def calibrate(readings: Sequence[Reading], curvatures: Floats) -> Calibration:
    """Split-conformal: the spread is the one that would just have held 90% of these commands."""
    sigmas_off = [
        np.min(np.abs(place - reading.mixture[:, 1]) / reading.mixture[:, 2])
        for reading, place in zip(readings, bins.position_of(curvatures), strict=True)
    ]
    doubt = np.quantile([reading.doubt for reading in readings], TRUSTED_SHARE)
    spread = max(np.quantile(sigmas_off, 0.9) / Z_90, 0.1)
    return Calibration(spread=round(spread, 3), doubt_limit=round(doubt + DOUBT_MARGIN, 3))


class Tally:
    def __init__(self) -> None:
        self._rows = array("d")
        self._wheel_angle = Steering().wheel_angle

    def add(self, belief: Belief, curvature: float, speed: float) -> None:
        actual = self._wheel_angle(curvature)
        nearest = min(abs(self._wheel_angle(mode.mean) - actual) for mode in belief.modes)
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
            nearest_mode_rmse_rad=round(math.sqrt(np.mean(nearest**2)), 4),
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
        f"an error over {WORST_RMSE} rad": scores.nearest_mode_rmse_rad > WORST_RMSE,
        f"coverage outside {low} to {high}": not low <= scores.coverage_90 <= high,
        f"mean trust under {LEAST_MEAN_TRUST}": scores.mean_trust < LEAST_MEAN_TRUST,
        "no recorded speed": scores.speeds is None,
    }
    return [shortfall for shortfall, applies in checks.items() if applies]
