"""Finds the boundary on each side of the car among noisy candidate points.

A boundary is a cubic in base_link, with the coefficients of `guardian_msgs/Boundary`.
"""

import math
from typing import NamedTuple

import numpy as np

from guardian_core import messages as msg
from guardian_core.numeric import Bools, Floats, kernel
from guardian_core.odometry import Motion

LEFT, RIGHT = 1, -1
TRIALS, RIVAL_TRIALS = 80, 20  # the second while the last line holds; a rival gets more next frame
PRIOR_SIGMAS = np.array([10.0, 0.015, 0.012, 0.0004])  # the car is roughly following the road
TURNED_MEMORY = 0.9  # of the last heading, less the car's own turn since, that is expected again
PAIR_SIGMAS = np.array([10.0, 0.04, 0.001, 0.0001])  # between the sides; pitch spreads the headings
STEP_SIGMAS = np.array([0.3, 0.02, 0.001, 0.00012])  # from one frame to the next
MISFIT = np.diag([0.04, 0.003, 0.0003, 0.0]) ** 2  # a road is not exactly a cubic
SHARED_ERROR = 6.0  # so many points tell as much as one, since a slope or a bump shifts them alike
NEW_LINE = 1.5  # times the points that a line already being followed needs
SAME_LINE = 0.4  # m from one frame to the next
CONFIRMED = 3  # frames in a row
UPRIGHT = 0.5  # m; from above, anything standing up looks like a line that leads this near the car
NARROWEST = 2.0  # m between the two sides
MEMORY_BEHIND, MEMORY_AHEAD = -4.0, 9.0  # m; points seen earlier fill in what is now out of view
MOST_REMEMBERED = 60

X, Y, SIGMA = range(3)
"""The columns of an array of points, in metres."""
_UNKNOWN = np.full(4, np.nan)


class Search(NamedTuple):
    farthest: float
    """m from the car's middle."""
    fewest_points: int
    shortest: float
    """m along the road that the points must span."""


class BoundaryFinder:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._motion: Motion | None = None
        self._remembered: dict[int, Floats] = {side: np.empty((0, 3)) for side in (LEFT, RIGHT)}
        self._sightings = dict.fromkeys((LEFT, RIGHT), 0)
        self._last = dict.fromkeys((LEFT, RIGHT), _UNKNOWN)
        self._heading = 0.0

    def update(
        self, header: msg.Header, candidates: dict[int, Floats], motion: Motion | None
    ) -> msg.Boundaries:
        """Takes each side's (N, 3) points. Without `motion` only this frame's points count."""
        step = (
            np.linalg.solve(motion.matrix(), self._motion.matrix())
            if motion and self._motion
            else None
        )
        self._motion = motion
        self._expect(step)
        points = {side: self._supporters(side, candidates[side], step) for side in (LEFT, RIGHT)}
        curves, covariances = self._fit(points)
        if all(map(len, points.values())) and (curves[0] - curves[1])[0] < NARROWEST:
            weaker = min(points, key=lambda side: len(points[side]))
            points[weaker] = points[weaker][:0]
            curves, covariances = self._fit(points)

        boundaries = []
        for side, curve, covariance in zip((LEFT, RIGHT), curves, covariances, strict=True):
            known, reach = len(points[side]) > 0, float(points[side][:, X].max(initial=0.0))
            followed = known and abs(curve[0] - self._last[side][0]) < SAME_LINE
            self._last[side] = curve if known else _UNKNOWN
            self._sightings[side] = self._sightings[side] + 1 if followed else int(known)
            known = self._sightings[side] >= CONFIRMED
            offset, heading, curvature, rate = (curve if known else _UNKNOWN).tolist()
            spread = (covariance + MISFIT).ravel()
            boundaries.append(msg.Boundary(known, offset, heading, curvature, rate, spread, reach))
        return msg.Boundaries(header, *boundaries)

    def _expect(self, step: Floats | None) -> None:
        """Carries the last curves to where the car is now, or a swerve would read as a bend."""
        if step is None:
            self._heading = 0.0
            return
        turn, ahead = math.atan2(step[1, 0], step[0, 0]), -step[0, 3]
        for side, (offset, heading, curvature, rate) in self._last.items():
            shifted = offset + heading * ahead + step[1, 3], heading + curvature * ahead + turn
            self._last[side] = np.array([*shifted, curvature, rate])
        headings = [it[1] for it in self._last.values() if math.isfinite(it[1])]
        self._heading = TURNED_MEMORY * (
            sum(headings) / len(headings) if headings else self._heading
        )

    def _supporters(self, side: int, fresh: Floats, step: Floats | None) -> Floats:
        points = fresh
        if step is not None:
            old = self._remembered[side][:MOST_REMEMBERED]
            old[:, :2] = old[:, :2] @ step[:2, :2].T + step[:2, 3]
            points = np.vstack([fresh, old[old[:, X] > MEMORY_BEHIND]])
        last = self._last[side] - (0, self._heading, 0, 0)
        agreed = _consensus(_sheared(points, self._heading), side, last, self._search)
        chosen = points[agreed]
        self._remembered[side] = chosen[chosen[:, X] < MEMORY_AHEAD]
        # What is only remembered lies beside the car, and says nothing of the road ahead.
        return chosen if agreed[: len(fresh)].sum() >= 3 else chosen[:0]

    def _fit(self, points: dict[int, Floats]) -> tuple[Floats, tuple[Floats, Floats]]:
        left, right = (_sheared(points[side], self._heading) for side in (LEFT, RIGHT))
        expected = np.array([0, self._heading, 0, 0])
        last = self._last[LEFT] - expected, self._last[RIGHT] - expected
        curves, covariances = _fit_pair((left, right), last)
        return curves + expected, covariances


@kernel
def _sheared(points: Floats, heading: float) -> Floats:
    """As they would lie if that heading were straight ahead, which is what the fits expect."""
    sheared = points.copy()
    sheared[:, Y] -= heading * points[:, X]
    return sheared


@kernel
def _consensus(points: Floats, side: int, last: Floats, search: Search) -> Bools:
    """RANSAC. The points that agree with the best curve, or none if no curve is good enough."""
    best, best_score = np.zeros(len(points), np.bool_), 0.7 * search.fewest_points
    if len(points) < search.fewest_points:
        return best
    holds = False
    state = 1  # its own generator, so that a frame always gives the same answer
    for trial in range(TRIALS):
        if holds and trial >= RIVAL_TRIALS:
            break
        picked = np.zeros(len(points), np.bool_)
        for _ in range(2 + trial % 2):
            state = (1103515245 * state + 12345) % 2**31
            picked[(state >> 8) % len(points)] = True
        if best[picked].all() and trial > 5:
            continue
        curve = last if trial == 0 else _fit_one(points, picked)
        if (
            not 0 < side * curve[0] < search.farthest
            or _agreeing(points, curve).sum() < search.fewest_points / 2
        ):
            continue
        for _ in range(2):
            agreed = _agreeing(points, curve)
            curve = _fit_one(points, agreed)
        along, followed = points[agreed, X], abs(curve[0] - last[0]) < SAME_LINE
        in_place = (0.0 if followed else UPRIGHT) < side * curve[0] < search.farthest
        fewest = search.fewest_points * (1 if followed else NEW_LINE)
        if not in_place or len(along) < fewest or np.ptp(along) < search.shortest:
            continue
        # Of two lines on one side, the nearer bounds the lane, even if it is dashed.
        score = len(along) * math.exp(-max(abs(curve[0]) - 2.0, 0) / 4) * (1.5 if followed else 1.0)
        score *= math.exp(-np.sum((curve / PRIOR_SIGMAS) ** 2) / 30)
        if score > best_score:
            best, best_score, holds = agreed, score, followed
    return best


@kernel
def _terms(x: float) -> tuple[float, float, float, float]:
    return 1.0, x, x * x / 2, x * x * x / 6


@kernel
def _agreeing(points: Floats, curve: Floats) -> Bools:
    agreed = np.empty(len(points), np.bool_)
    for i in range(len(points)):
        _, a, b, c = _terms(points[i, X])
        agreed[i] = (
            abs(curve[0] + a * curve[1] + b * curve[2] + c * curve[3] - points[i, Y])
            < 2 * points[i, SIGMA]
        )
    return agreed


@kernel
def _normal_equations(points: Floats, chosen: Bools, shared: float) -> tuple[Floats, Floats]:
    information, evidence = np.diag(PRIOR_SIGMAS**-2), np.zeros(4)
    for i in range(len(points)):
        if chosen[i]:
            terms, weight = _terms(points[i, X]), 1 / (shared * points[i, SIGMA] ** 2)
            for row in range(4):
                evidence[row] += weight * terms[row] * points[i, Y]
                for column in range(4):
                    information[row, column] += weight * terms[row] * terms[column]
    return information, evidence


@kernel
def _fit_one(points: Floats, chosen: Bools) -> Floats:
    return np.linalg.solve(*_normal_equations(points, chosen, 1.0))


@kernel
def _fit_pair(
    points: tuple[Floats, Floats], last: tuple[Floats, Floats]
) -> tuple[Floats, tuple[Floats, Floats]]:
    """Both curves at once: each like the other, and like what it was a frame ago."""
    information = np.kron(np.array([[1.0, -1.0], [-1.0, 1.0]]), np.diag(PAIR_SIGMAS**-2))
    evidence = np.zeros(8)
    for side in range(2):
        own, pull = _normal_equations(
            points[side], np.ones(len(points[side]), np.bool_), SHARED_ERROR
        )
        if len(points[side]) and abs(np.linalg.solve(own, pull)[0] - last[side][0]) < 1.0:
            own, pull = own + np.diag(STEP_SIGMAS**-2), pull + last[side] / STEP_SIGMAS**2
        part = slice(4 * side, 4 * side + 4)
        information[part, part] += own
        evidence[part] = pull
    covariance = np.linalg.inv(information)
    return (covariance @ evidence).reshape(2, 4), (
        covariance[:4, :4].copy(),
        covariance[4:, 4:].copy(),
    )
