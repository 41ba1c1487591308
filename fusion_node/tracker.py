"""Follows boxes from scan to scan with a constant-velocity Kalman filter each, in a fixed frame.

A box changes as more or less of its object comes into view, and that must not look like motion. So
an object has moved, along each axis, only as far as both of its ends have moved.
"""

import math

import numpy as np
from scipy.optimize import linear_sum_assignment

from guardian_core.numeric import Floats, kernel

# The columns of an array of boxes.
X, Y, YAW, LENGTH, WIDTH, HEIGHT, POINTS = range(7)

POSITION_SIGMA = 0.12  # m
ACCELERATION_SIGMA = 2.5  # m/s^2
FIRST_SPEED_SIGMA = 8.0  # m/s
GATE = 13.8  # chi-squared with two degrees of freedom, at 99.9%
NO_MATCH = 1e6

DETECTION_RATE = 0.85  # of a real object, in one scan
SURVIVAL = 0.995
BIRTH = 0.1  # the prior for something seen where nothing was known
PUBLISHED, FORGOTTEN = 0.5, 0.1

TRACK = np.dtype(
    [
        ("id", np.uint32),
        ("box", np.float64, 7),
        ("velocity", np.float64, 2),
        # Of position and velocity along one axis; the two axes are alike and independent.
        ("covariance", np.float64, (2, 2)),
        ("existence", np.float64),
    ]
)


class Tracker:
    def __init__(self) -> None:
        self.tracks = np.zeros(0, TRACK)
        self._next_id = 1

    def update(self, boxes: Floats, dt: float) -> None:
        """Takes the (N, 7) boxes of a scan that is `dt` seconds after the last."""
        tracks = self.tracks
        _predict(tracks, dt)
        spreads = tracks["covariance"][:, 0, 0] + POSITION_SIGMA**2
        costs, shifts = _compare(np.ascontiguousarray(tracks["box"]), spreads, boxes)
        rows, columns = linear_sum_assignment(np.minimum(costs, 2 * GATE))
        matched = costs[rows, columns] < NO_MATCH
        rows, columns = rows[matched], columns[matched]

        evidence = np.full(len(tracks), 1 - DETECTION_RATE)
        evidence[rows] = _likelihood_ratio(boxes[columns])
        tracks["existence"] = _bayes(tracks["existence"], evidence)
        tracks[rows] = _corrected(
            tracks[rows], boxes[columns], shifts[rows, columns], spreads[rows]
        )
        born = self._start(np.delete(boxes, columns, axis=0))
        self.tracks = np.concatenate([tracks[tracks["existence"] > FORGOTTEN], born])

    def _start(self, boxes: Floats) -> np.typing.NDArray[np.void]:
        born = np.zeros(len(boxes), TRACK)
        born["id"] = self._next_id + np.arange(len(boxes))
        born["box"] = boxes
        born["covariance"] = np.diag([POSITION_SIGMA**2, FIRST_SPEED_SIGMA**2])
        born["existence"] = _bayes(np.array(BIRTH), _likelihood_ratio(boxes))
        self._next_id += len(boxes)
        return born


def _predict(tracks: np.typing.NDArray[np.void], dt: float) -> None:
    motion, push = np.array([[1, dt], [0, 1]]), ACCELERATION_SIGMA * np.array([dt**2 / 2, dt])
    tracks["box"][:, :2] += tracks["velocity"] * dt
    tracks["covariance"] = motion @ tracks["covariance"] @ motion.T + np.outer(push, push)
    tracks["existence"] *= SURVIVAL


def _corrected(
    tracks: np.typing.NDArray[np.void], boxes: Floats, shifts: Floats, spreads: Floats
) -> np.typing.NDArray[np.void]:
    gains = tracks["covariance"][:, :, 0] / spreads[:, None]
    tracks["box"] = boxes
    tracks["box"][:, :2] -= (1 - gains[:, :1]) * shifts
    tracks["velocity"] += gains[:, 1:] * shifts
    tracks["covariance"] -= gains[:, :, None] * gains[:, None, :] * spreads[:, None, None]
    return tracks


def _likelihood_ratio(boxes: Floats) -> Floats:
    """How much likelier a box is from an object than from clutter, which has few points."""
    return DETECTION_RATE / (0.12 + 0.6 / boxes[:, POINTS])


def _bayes(prior: Floats, likelihood_ratio: Floats) -> Floats:
    return prior * likelihood_ratio / (prior * likelihood_ratio + 1 - prior)


@kernel
def _compare(predicted: Floats, spreads: Floats, boxes: Floats) -> tuple[Floats, Floats]:
    """For each track and box: the cost of pairing them, and the motion (2,) that it would mean."""
    costs = np.full((len(predicted), len(boxes)), NO_MATCH)
    shifts = np.empty((len(predicted), len(boxes), 2))
    for i in range(len(predicted)):
        old = predicted[i]
        for j in range(len(boxes)):
            new = boxes[j]
            dx, dy = new[X] - old[X], new[Y] - old[Y]
            reach = math.sqrt(GATE * spreads[i]) + max(old[LENGTH], new[LENGTH]) / 2
            if dx * dx + dy * dy > reach * reach:
                continue
            larger = old[YAW] if old[LENGTH] > new[LENGTH] else new[YAW]
            cos, sin = math.cos(larger), math.sin(larger)
            along, grown = _shift(cos * dx + sin * dy, old, new, larger)
            across, widened = _shift(cos * dy - sin * dx, old, new, larger + math.pi / 2)
            surprise = (along**2 + across**2) / spreads[i]
            if surprise < GATE:
                doubt = 2 * math.log(spreads[i] / POSITION_SIGMA**2)
                costs[i, j] = surprise + doubt + 2 * (grown + widened)
                shifts[i, j] = cos * along - sin * across, sin * along + cos * across
    return costs, shifts


@kernel
def _shift(centre_moved: float, old: Floats, new: Floats, axis: float) -> tuple[float, float]:
    """How far both ends moved along `axis`, and how much the half-extent changed."""
    change = abs(_half_extent(new, axis) - _half_extent(old, axis))
    return math.copysign(max(abs(centre_moved) - change, 0.0), centre_moved), change


@kernel
def _half_extent(box: Floats, axis: float) -> float:
    turn = box[YAW] - axis
    return (box[LENGTH] * abs(math.cos(turn)) + box[WIDTH] * abs(math.sin(turn))) / 2
