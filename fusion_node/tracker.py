"""Follows lidar boxes and radar targets, each with a Kalman filter in a fixed frame."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from fusion_node.association import (
    BOX_COLUMNS,
    GATE,
    LENGTH,
    NO_MATCH,
    POINTS,
    POSITION_SIGMA,
    X,
    Y,
    compare,
    reunited,
    touching,
)
from fusion_node.stillness import weigh_velocities
from fusion_node.track_filter import ESTABLISHED, TRACK, Tracks, correct, predict
from guardian_core.numeric import Bools, Floats, Ints, kernel
from guardian_core.probability import bayes

FIRST_SPEED_SIGMA = 8.0  # m/s
FRAGMENT_SPEED_SIGMA = 1.0  # m/s from the object that a new box has split off
RADAR_SIGMAS = np.array([0.6, 0.6, 0.2])  # m, m and m/s along the line of sight
RADAR_SLACK = np.array([0.3, 0.3, 0.5])  # more when pairing, as the reflection wanders over a car
RADAR_BOX = (1.0, 1.0, 1.4)  # m; a radar sees no size

DETECTION_RATE = 0.85  # of a real object in plain view, in one scan
RADAR_LIKELIHOOD_RATIO = 3.0
BIRTH = 0.1  # the prior for something seen where nothing was known
PUBLISHED, FORGOTTEN = 0.5, 0.15
SOLID = 8  # points, before a track may coast behind something


class Tracker:
    def __init__(self) -> None:
        self.tracks: Tracks = np.zeros(0, TRACK)
        self._next_id = 1

    def predict(self, dt: float) -> None:
        predict(self.tracks, dt)

    def observe_boxes(self, boxes: Floats, walls: Floats, hidden: Bools) -> None:
        """Takes a scan's boxes and fixed `walls`, and which tracks it could not have seen."""
        tracks = self.tracks
        boxes = reunited(boxes, tracks["box"][tracks["sightings"] >= ESTABLISHED])
        spreads = tracks["covariance"][:, [0, 1], [0, 1]].max(axis=1) + POSITION_SIGMA**2
        costs, shifts = compare(np.ascontiguousarray(tracks["box"]), spreads, boxes)
        rows, columns = _assign(costs + 8 / tracks["sightings"][:, None] ** 0.5)
        born = self._born_from_boxes(np.delete(boxes, columns, axis=0), walls)

        excused = (
            hidden & (tracks["sightings"] >= ESTABLISHED) & (tracks["box"][:, POINTS] >= SOLID)
        ) | (tracks["box"][:, POINTS] == 0)
        evidence = np.where(excused, 1.0, 1 - DETECTION_RATE)
        evidence[rows] = _likelihood_ratio(boxes[columns])
        shift, change = shifts[rows, columns, :2], np.minimum(shifts[rows, columns, 2], 1.0)
        weights = np.maximum(1 / tracks["sightings"][rows], 0.3)  # a plain mean, while it is young
        tracks["unsteadiness"][rows] += weights * (change - tracks["unsteadiness"][rows])
        tracks["box"][rows] = boxes[columns]
        tracks["box"][rows, :2] -= shift
        variances = np.outer(POSITION_SIGMA**2 + change**2 / 2, np.ones(2))
        correct(tracks, rows, np.tile(np.eye(2, 4), (len(rows), 1, 1)), shift, variances)
        self._settle(evidence, born)

    def observe_radar(self, places: Floats, bearings: Floats, speeds: Floats) -> None:
        """Takes (N, 2) places, unit vectors towards them, and ground speeds along those."""
        tracks = self.tracks
        costs, errors = _compare_radar(tracks, places, bearings, speeds)
        rows, columns = _assign(np.where(costs < GATE, costs, NO_MATCH))

        slopes = np.tile(np.eye(3, 4), (len(rows), 1, 1))
        slopes[:, 2, 2:] = bearings[columns]
        variances = np.tile(RADAR_SIGMAS**2, (len(rows), 1))
        correct(tracks, rows, slopes, errors[rows, columns], variances)
        evidence = np.where(tracks["box"][:, POINTS] > 0, 1.0, 0.5)
        evidence[rows] = RADAR_LIKELIHOOD_RATIO

        # A radar often reports one car twice, so only a target that fits no track is new.
        twins = np.triu(np.linalg.norm(places[:, None] - places, axis=2) < 1.0, k=1).any(axis=0)
        new = (costs.min(axis=0, initial=NO_MATCH) > GATE) & ~twins
        boxes = np.zeros((new.sum(), BOX_COLUMNS))
        boxes[:, :2], boxes[:, LENGTH:POINTS] = places[new], RADAR_BOX
        born = self._born(boxes, RADAR_SIGMAS[0], 1.0, RADAR_LIKELIHOOD_RATIO)
        born["velocity"] = speeds[new, None] * bearings[new]
        self._settle(evidence, born)

    def estimates(self, heading: float) -> Tracks:
        """The likely tracks, each velocity weighed by the chance that it moves at all.

        `heading` is the car's.
        """
        tracks = self.tracks[self.tracks["existence"] > PUBLISHED]
        weigh_velocities(tracks, heading)
        return tracks

    def _settle(self, evidence: Floats, born: Tracks) -> None:
        self.tracks["existence"] = bayes(self.tracks["existence"], evidence)
        self.tracks = np.concatenate([self.tracks[self.tracks["existence"] > FORGOTTEN], born])

    def _born_from_boxes(self, boxes: Floats, walls: Floats) -> Tracks:
        known = self.tracks[self.tracks["sightings"] >= 2]
        parents = touching(boxes, np.vstack([known["box"], walls]))
        sigmas = np.where(parents >= 0, FRAGMENT_SPEED_SIGMA, FIRST_SPEED_SIGMA)
        born = self._born(boxes, POSITION_SIGMA, sigmas, _likelihood_ratio(boxes))
        born["velocity"] = np.vstack([known["velocity"], np.zeros((len(walls) + 1, 2))])[parents]
        return born

    def _born(
        self,
        boxes: Floats,
        position_sigma: float,
        speed_sigma: Floats | float,
        evidence: Floats | float,
    ) -> Tracks:
        born = np.zeros(len(boxes), TRACK)
        born["id"], born["box"], born["sightings"] = self._next_id + np.arange(len(boxes)), boxes, 1
        born["covariance"][:, [0, 1], [0, 1]] = position_sigma**2
        born["covariance"][:, [2, 3], [2, 3]] = np.reshape(speed_sigma, (-1, 1)) ** 2
        born["existence"] = bayes(np.array(BIRTH), np.asarray(evidence))
        self._next_id += len(boxes)
        return born


def _assign(costs: Floats) -> tuple[Ints, Ints]:
    rows, columns = linear_sum_assignment(np.minimum(costs, 2.5 * GATE))
    matched = costs[rows, columns] < 2.5 * GATE
    return rows[matched], columns[matched]


@kernel
def _compare_radar(
    tracks: Tracks, places: Floats, bearings: Floats, speeds: Floats
) -> tuple[Floats, Floats]:
    """For each track and target: the cost of pairing them; the errors of place (2,) and speed."""
    costs, errors = np.zeros((len(tracks), len(places))), np.empty((len(tracks), len(places), 3))
    for i, track in enumerate(tracks):
        box, velocity = track["box"], track["velocity"]
        depth = box[LENGTH] / 2 * (box[POINTS] > 0)  # a radar sees the near face of a lidar's box
        for j in range(len(places)):
            cos, sin = bearings[j, 0], bearings[j, 1]
            dx, dy = places[j, 0] - box[X], places[j, 1] - box[Y]
            along = min(max(cos * dx + sin * dy, -depth), 0.0)
            faster = speeds[j] - cos * velocity[0] - sin * velocity[1]
            for k, error in enumerate((dx - along * cos, dy - along * sin, faster)):
                variance = track["covariance"][k, k] + (RADAR_SIGMAS[k] + RADAR_SLACK[k]) ** 2
                errors[i, j, k] = error
                costs[i, j] += error**2 / variance
    return costs, errors


def _likelihood_ratio(boxes: Floats) -> Floats:
    """How much likelier a box is from an object than from clutter, which has few points."""
    return DETECTION_RATE / (0.12 + 0.6 / boxes[:, POINTS])
