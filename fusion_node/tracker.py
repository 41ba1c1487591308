"""Follows lidar boxes and radar targets, each with a Kalman filter in a fixed frame."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from fusion_node.association import (
    BOX_COLUMNS,
    GATE,
    HEIGHT,
    LENGTH,
    NO_MATCH,
    POINTS,
    POSITION_SIGMA,
    SLIGHT,
    SLIVER,
    WIDTH,
    compare,
    could_be_person,
    reunited,
    touching,
)
from guardian_core.numeric import Bools, Floats, Ints
from guardian_core.probability import bayes

LEAST_DRIFT, MOST_DRIFT = 1.0, 2.0  # m/s by which a velocity changes in a second
WALKING_SPEED, WHEELED_SPEED = 2.0, 4.0  # m/s
TURN_GAIN, TURNING_SPEED = 0.8, 2.5  # 1/s, and the m/s below which a direction is too noisy
HARDEST_CORNERING = 2.8  # m/s^2 that a turn is foreseen to go on at
ACCELERATION_LAG = 0.25  # s over which changes of speed are averaged
FIRST_SPEED_SIGMA = 8.0  # m/s
FRAGMENT_SPEED_SIGMA = 1.0  # m/s from the object that a new box has split off
RADAR_SIGMAS = np.array([0.6, 0.6, 0.2])  # m, m and m/s along the line of sight
RADAR_SLACK = np.array([0.3, 0.3, 0.5])  # more when pairing, as the reflection wanders over a car
RADAR_BOX = (1.0, 1.0, 1.4)  # m; a radar sees no size

DETECTION_RATE = 0.85  # of a real object in plain view, in one scan
RADAR_LIKELIHOOD_RATIO = 3.0
LIFETIME = 4.0  # s for which an unseen object is expected to stay as it was
BIRTH = 0.1  # the prior for something seen where nothing was known
PUBLISHED, FORGOTTEN = 0.5, 0.15
ESTABLISHED = 5  # sightings, before a track may coast behind something
SOLID = 8  # points, likewise
CHANCE_PAIRING = (
    12.0  # the most that each sighting after the second can multiply the odds of motion
)
CROSSING_SPEED = 6.0  # m/s
SPEED_PER_METRE = 40.0  # m/s for each metre of a box, above which no road user is so small
WALL_HEIGHT = 2.15  # m
CREEP_PER_CHANGE, FASTEST_CREEP = 10.0, 2.2  # m/s for each m by which a box changes, and m/s
MOVING_PRIOR, WALKING_PRIOR = 0.1, 0.4
UNDERGROWTH_HEIGHT, UNDERGROWTH_CHANGE = 1.0, 0.5  # m, and m by which its box changes in a scan

TRACK = np.dtype(
    [
        ("id", np.uint32),
        ("box", np.float64, BOX_COLUMNS),
        ("velocity", np.float64, 2),
        ("covariance", np.float64, (4, 4)),
        ("turn_rate", np.float64),
        ("acceleration", np.float64),
        ("existence", np.float64),
        ("moving", np.float64),  # set in `estimates` only
        ("sightings", np.uint32),
        ("unsteadiness", np.float64),  # m by which its box usually changes
    ]
)
Tracks = NDArray[np.void]


class Tracker:
    def __init__(self) -> None:
        self.tracks: Tracks = np.zeros(0, TRACK)
        self._next_id = 1

    def predict(self, dt: float) -> None:
        """`dt` is a little negative when one sensor's measurement overtakes another's."""
        motion = np.eye(4) + dt * np.eye(4, k=2)
        speeds = np.hypot(*self.tracks["velocity"].T)
        any_way = np.clip(20 * self.tracks["unsteadiness"], LEAST_DRIFT, MOST_DRIFT)
        # What has wheels changes its speed more readily than its direction.
        any_way[(speeds > TURNING_SPEED) & (self.tracks["box"][:, LENGTH] > SLIGHT)] = LEAST_DRIFT
        lengthways = (
            self.tracks["velocity"]
            * (MOST_DRIFT / np.maximum(speeds, WHEELED_SPEED) * (speeds > WALKING_SPEED))[:, None]
        )
        drift = (
            any_way[:, None, None] ** 2 * np.eye(2)
            + lengthways[:, :, None] * lengthways[:, None, :]
        )
        push = np.kron(max(dt, 0.0) * np.array([[dt**2 / 3, dt / 2], [dt / 2, 1]]), drift)
        self.tracks["box"][:, :2] += self.tracks["velocity"] * dt
        turned = self.tracks["velocity"] @ (1, 1j) * np.exp(1j * self.tracks["turn_rate"] * dt)
        self.tracks["velocity"] = np.column_stack([turned.real, turned.imag])
        spread = motion @ self.tracks["covariance"] @ motion.T
        self.tracks["covariance"] = spread + push
        self.tracks["acceleration"] *= math.exp(-max(dt, 0.0) / ACCELERATION_LAG)
        self.tracks["existence"] *= math.exp(-max(dt, 0.0) / LIFETIME)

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
        seen, (shift, change) = tracks[rows], np.split(shifts[rows, columns], [2], axis=1)
        weights = np.maximum(1 / seen["sightings"], 0.3)  # a plain mean, while it is young
        seen["unsteadiness"] += weights * (np.minimum(change[:, 0], 1.0) - seen["unsteadiness"])
        noise = (POSITION_SIGMA**2 + np.minimum(change, 1.0)[:, :, None] ** 2 / 2) * np.eye(2)
        seen["box"] = boxes[columns]
        seen["box"][:, :2] -= shift
        tracks[rows] = _corrected(seen, np.eye(2, 4)[None], shift, noise)
        self._settle(evidence, born)

    def observe_radar(self, places: Floats, bearings: Floats, speeds: Floats) -> None:
        """Takes (N, 2) places, unit vectors towards them, and ground speeds along those."""
        tracks = self.tracks
        # A radar sees the near face of what a lidar has boxed.
        depths = np.where(tracks["box"][:, POINTS] > 0, tracks["box"][:, LENGTH] / 2, 0.0)
        offsets = places[None] - tracks["box"][:, None, :2]
        along = np.sum(offsets * bearings, axis=2)
        offsets -= np.clip(along, -depths[:, None], 0.0)[:, :, None] * bearings
        errors = np.dstack([offsets, speeds - tracks["velocity"] @ bearings.T])
        variances = (
            tracks["covariance"][:, None, [0, 1, 2], [0, 1, 2]] + (RADAR_SIGMAS + RADAR_SLACK) ** 2
        )
        costs = np.sum(errors**2 / variances, axis=2)
        rows, columns = _assign(np.where(costs < GATE, costs, NO_MATCH))

        slopes = np.tile(np.eye(3, 4), (len(rows), 1, 1))
        slopes[:, 2, 2:] = bearings[columns]
        tracks[rows] = _corrected(
            tracks[rows], slopes, errors[rows, columns], np.diag(RADAR_SIGMAS**2)
        )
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
        variance = tracks["covariance"][:, [2, 3], [2, 3]].mean(axis=1)
        # Foliage shifts its outline from scan to scan, which a filter alone would take for motion.
        variance = (
            variance / 2
            + (6 * tracks["unsteadiness"]) ** 2 / np.maximum(tracks["sightings"], 1) ** 0.5
        )
        surprise = np.sum(tracks["velocity"] ** 2, axis=1) / variance
        odds = np.exp(np.minimum(surprise / 2, 50)) * variance / (variance + 2.0**2)
        # Any two boxes can be paired by chance, and the more easily the faster that makes them. So
        # it takes more to believe in anything but traffic that goes the car's own way.
        boxes, travel = tracks["box"], tracks["velocity"] @ (1, 1j) * np.exp(-1j * heading)
        most = CHANCE_PAIRING ** np.minimum(tracks["sightings"] - 2.0, 9)
        most /= 1 + (travel.imag / CROSSING_SPEED) ** 2
        expected = (boxes[:, POINTS] == 0) | (travel.real > WALKING_SPEED + 2 * np.abs(travel.imag))
        odds = np.where(expected, odds, np.minimum(odds, most))
        # A car that comes out from behind another changes its box too, but it has a car's height.
        wall = (boxes[:, HEIGHT] > WALL_HEIGHT) & ~expected
        scenery = (boxes[:, HEIGHT] < UNDERGROWTH_HEIGHT) + 2.0 * wall
        rigid = 1 / (1 + (tracks["unsteadiness"] * scenery / UNDERGROWTH_CHANGE) ** 6)
        # A shadow sweeping along a wall or a parked car leaves a sliver that seems to race.
        size = np.maximum(boxes[:, LENGTH], SLIVER)
        rigid /= 1 + (np.hypot(*tracks["velocity"].T) / (SPEED_PER_METRE * size)) ** 6
        # A car's outline that comes and goes shifts by more than a creeping car would.
        creep = np.minimum(CREEP_PER_CHANGE * tracks["unsteadiness"], FASTEST_CREEP)
        creep *= boxes[:, WIDTH] > SLIGHT
        rigid /= 1 + (creep / np.maximum(np.abs(travel), 1e-3)) ** 6
        priors = [(MOVING_PRIOR, WALKING_PRIOR)[could_be_person(box)] for box in tracks["box"]]
        moving = rigid * bayes(np.array(priors), odds)
        # It moves at this velocity or not at all, and the covariance covers both.
        either = tracks["velocity"] * np.sqrt(moving * (1 - moving))[:, None]
        tracks["velocity"] *= moving[:, None]
        tracks["moving"] = moving
        tracks["covariance"][:, 2:] *= moving[:, None, None]
        tracks["covariance"][:, :2, 2:] *= moving[:, None, None]
        tracks["covariance"][:, 2:, 2:] += either[:, :, None] * either[:, None, :]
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


def _corrected(tracks: Tracks, slopes: Floats, errors: Floats, noise: Floats) -> Tracks:
    shared = tracks["covariance"] @ slopes.swapaxes(1, 2)
    gains = shared @ np.linalg.inv(slopes @ shared + noise)
    steps = (gains @ errors[:, :, None])[:, :, 0]
    tracks["box"][:, :2] += steps[:, :2]
    # Corrections that keep pointing to one side show that the object is going round a bend.
    before = tracks["velocity"] @ (1, 1j)
    turning = (np.abs(before) > TURNING_SPEED) & (tracks["sightings"] >= ESTABLISHED)
    veer = np.angle((before + steps[:, 2:] @ (1, 1j)) * before.conj())
    most = HARDEST_CORNERING / np.maximum(np.abs(before), WHEELED_SPEED)
    rate = 0.93 * tracks["turn_rate"] + TURN_GAIN * veer
    tracks["turn_rate"] = turning * np.clip(rate, -most, most)
    tracks["velocity"] += steps[:, 2:]
    faster = np.hypot(*tracks["velocity"].T) - np.abs(before)
    tracks["acceleration"] += turning * faster / ACCELERATION_LAG
    tracks["covariance"] -= gains @ shared.swapaxes(1, 2)
    tracks["covariance"] = (tracks["covariance"] + tracks["covariance"].swapaxes(1, 2)) / 2
    tracks["sightings"] += 1
    return tracks


def _likelihood_ratio(boxes: Floats) -> Floats:
    """How much likelier a box is from an object than from clutter, which has few points."""
    return DETECTION_RATE / (0.12 + 0.6 / boxes[:, POINTS])
