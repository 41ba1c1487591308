"""The probability that a path meets a track or leaves the drivable space, and the harm in that."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from guardian_core.numeric import Floats, kernel
from shared_control_node import forecast as fc
from shared_control_node.dynamics import ALONG, HEADING, LEFT, SPEED, STEP, Model
from shared_control_node.manoeuvres import SIDESTEP, Powers, drive

NEGLIGIBLE = 0.01  # harm that is not worth a search for anything better
TAIL = 2.8  # sigmas beyond which a Gaussian is taken to be empty
SLIGHTEST, SPEED_PER_HARM = 0.5, 5.0  # the harm of a touch, and the m/s of impact that add one
SIDESWIPE = 0.4  # of the car's speed counts as the impact at least, as any touch may throw it
AT_REST = 0.3  # of the harm of being struck counts, as the other party can be expected to stop
LIMIT_SIGMA, LIMIT_SIGMA_GROWTH = 0.07, 0.002  # m, and more for each metre ahead
LIMIT_TIME = 2.0  # s of travel for which a boundary is taken to go on, even where it was not seen
SLIGHT_HEIGHT, SLIGHT_SIZE = 1.0, 2.2  # m; what is taller and smaller may be a person

# The columns of `Scene.limits`. Each weight is the chance that crossing it would be a mistake.
SIDE, OFFSET, REACH, DRIVERS_WEIGHT, OWN_WEIGHT = range(5)
NO_CULPRIT = -1

# The normal distribution as a table, since `erfc` took most of a decision's time.
_TABLE_STEPS = 128
_NORMAL = np.concatenate(
    [[0.0], ndtr(np.linspace(-TAIL, TAIL, _TABLE_STEPS + 1))[1:-1], [1.0, 1.0]]
)


class Outline(NamedTuple):
    """The car, in metres from the rear axle, and the room to be kept round it."""

    front: float
    rear: float
    half_width: float
    wheelbase: float
    gap: float
    side_gap: float
    people_gap: float
    accepted_risk: float
    """The chance of coming within those gaps that counts as none."""


class Scene(NamedTuple):
    tracks: Floats
    """From `forecast.on_road`."""
    future: Floats
    """From `forecast.forecast`."""
    limits: Floats
    credence: float
    """How much of a collision that the tracks show is believed."""


class Risk(NamedTuple):
    collision: float
    departure: float
    harm: float
    culprit: int
    """The track with the most harm."""


@kernel
def clearances(
    outline: Outline, road_curvature: float, row: Floats, track: Floats, at: Floats
) -> tuple[float, float, float, float]:
    """From the car to a track, along and across the road, and the distances at which they touch."""
    ahead = at[fc.ALONG] - row[ALONG]
    beside = min(max(ahead, -outline.rear), outline.front)  # the part of the car that is nearest
    left = at[fc.LEFT] - row[LEFT] - beside * (row[HEADING] - road_curvature * beside / 2)
    length = (outline.front + outline.rear + track[fc.LENGTH]) / 2
    ahead -= (outline.front - outline.rear) / 2
    return ahead, left, length, outline.half_width + track[fc.WIDTH] / 2


@kernel
def side_gap(outline: Outline, track: Floats) -> float:
    slight = max(track[fc.LENGTH], track[fc.WIDTH]) < SLIGHT_SIZE
    person = track[fc.PERSON] > 0 or (slight and track[fc.HEIGHT] > SLIGHT_HEIGHT)
    moving = abs(track[fc.VX]) + abs(track[fc.VY]) > fc.MOVING
    return outline.people_gap if person and moving else outline.side_gap


@kernel
def is_following(outline: Outline, track: Floats) -> bool:
    """Keeping its distance is the job of whoever is behind in the car's own lane."""
    return track[fc.X] < 0 and abs(track[fc.Y]) < outline.half_width + track[fc.WIDTH] / 2


@kernel
def _meeting(
    outline: Outline, model: Model, path: Floats, track: Floats, future: Floats
) -> tuple[float, float]:
    """The chance of touching one track, and the harm, in which a near miss counts for half."""
    touch, graze, harm = 0.0, outline.accepted_risk, 0.0
    margin, reach = side_gap(outline, track), outline.front + outline.gap + track[fc.LENGTH] / 2
    for step in range(1, len(path)):
        apart = abs(future[step, fc.ALONG] - path[step, ALONG])
        if apart > reach + TAIL * future[step, fc.ALONG_SIGMA]:
            continue
        row, at = path[step], future[step]
        ahead, left, length, width = clearances(outline, model.road_curvature, row, track, at)
        sigma, left_sigma = at[fc.ALONG_SIGMA], at[fc.LEFT_SIGMA]
        if abs(left) > width + margin + TAIL * left_sigma:
            continue
        near = _within(ahead - outline.gap / 2, length + outline.gap / 2, sigma)
        near *= _within(left, width + margin, left_sigma)
        if near > touch + NEGLIGIBLE / 10:
            met = max(_within(ahead, length, sigma) * _within(left, width, left_sigma), touch)
            near = max(near, graze)
            impact = max(abs(row[SPEED] - at[fc.SPEED]), SIDESWIPE * row[SPEED])
            severity = (SLIGHTEST + impact / SPEED_PER_HARM) * (1.0 if row[SPEED] else AT_REST)
            more = max(met - max(touch, outline.accepted_risk), 0.0)
            harm += (more + near - graze) / 2 * severity
            touch, graze = met, near
    return touch * track[fc.EXISTENCE], harm * track[fc.EXISTENCE]


@kernel
def overhang(outline: Outline, model: Model, row: Floats, limit: Floats) -> tuple[float, float]:
    """How far a tyre is beyond a limit, and the sigma of that."""
    axle = outline.wheelbase * (row[HEADING] - model.road_curvature * outline.wheelbase / 2)
    beyond = limit[SIDE] * (row[LEFT] - limit[OFFSET]) + max(limit[SIDE] * axle, 0.0)
    seen = row[ALONG] < max(limit[REACH], LIMIT_TIME * model.speed)
    sigma = LIMIT_SIGMA + LIMIT_SIGMA_GROWTH * row[ALONG]
    return beyond + outline.half_width if seen else -np.inf, sigma


@kernel
def assess(
    outline: Outline,
    model: Model,
    scene: Scene,
    path: Floats,
    towards: float,
    hopeless: float,
    suspect: int,
) -> Risk:
    """`towards` is the side to which the guardian would move the car, where no crossing is meant.

    It begins with the track `suspect`, and stops counting once the harm is `hopeless`.
    """
    departure = harm = 0.0
    for limit in scene.limits:
        sigmas = furthest = -np.inf
        for step in range(1, len(path)):
            beyond, sigma = overhang(outline, model, path[step], limit)
            sigmas, furthest = max(sigmas, beyond / sigma), max(furthest, beyond)
        chance = limit[OWN_WEIGHT if towards * limit[SIDE] > 0 else DRIVERS_WEIGHT] * _below(sigmas)
        departure = max(departure, chance)
        harm += chance * (SLIGHTEST + math.sqrt(max(furthest, 0.0)))
    missed, worst, culprit = 1.0, 0.0, NO_CULPRIT
    for turn in range(len(scene.tracks)):
        if harm >= hopeless:
            break
        i = max(suspect, 0) if turn == 0 else 0 if turn == suspect else turn
        if not is_following(outline, scene.tracks[i]):
            touch, hurt = _meeting(outline, model, path, scene.tracks[i], scene.future[i])
            missed, harm = missed * (1 - touch), harm + scene.credence * hurt
            if hurt > worst:
                worst, culprit = hurt, i
    blamed = scene.credence * worst > harm / 3
    return Risk(1 - missed, departure, harm, culprit if blamed else NO_CULPRIT)


@kernel
def safest(
    outline: Outline, model: Model, powers: Powers, scene: Scene, tried: Floats, per_metre: float
) -> tuple[int, Floats, Risk]:
    """Which of the manoeuvres `tried` is best, its path and its risk.

    Each metre that the guardian would move the car sideways counts as `per_metre` of harm.
    """
    path = np.empty((scene.future.shape[1], 6))
    best, best_path, best_risk, least = 0, path.copy(), Risk(1.0, 1.0, np.inf, NO_CULPRIT), np.inf
    suspect = NO_CULPRIT
    for i in range(len(tried)):
        reluctance = per_metre * abs(tried[i, SIDESTEP])
        if reluctance < least - NEGLIGIBLE:
            drive(model, powers, tried[i], path, 0)
            towards = tried[i, SIDESTEP]
            risk = assess(
                outline, model, scene, path, towards, least - reluctance - NEGLIGIBLE, suspect
            )
            suspect = suspect if risk.culprit == NO_CULPRIT else risk.culprit
            if risk.harm + reluctance < least - NEGLIGIBLE:
                best, best_risk, least = i, risk, risk.harm + reluctance
                best_path, path = path, best_path
    return best, best_path, best_risk


@kernel
def _within(mean: float, limit: float, sigma: float) -> float:
    """The probability that a Gaussian lies within `limit` of zero."""
    return _below((limit - abs(mean)) / sigma) - _below((-limit - abs(mean)) / sigma)


@kernel
def _below(sigmas: float) -> float:
    place = (min(max(sigmas, -TAIL), TAIL) + TAIL) * (_TABLE_STEPS / (2 * TAIL))
    index = int(place) & 0xFF  # tells the compiler that it is not negative
    return _NORMAL[index] + (place - index) * (_NORMAL[index + 1] - _NORMAL[index])


def steps_for(seconds: float) -> int:
    return round(seconds / STEP) + 1
