"""Whether a track moves at all. Most that seem to are scenery whose outline has changed."""

import cmath
import math

import numpy as np

from fusion_node.association import HEIGHT, LENGTH, POINTS, SLIGHT, SLIVER, WIDTH, could_be_person
from fusion_node.track_filter import WALKING_SPEED, Tracks
from guardian_core.numeric import kernel
from guardian_core.probability import bayes

MOVING_PRIOR, WALKING_PRIOR = 0.1, 0.4
CHANCE_PAIRING = 12.0  # the most by which each sighting after the second multiplies the odds
CROSSING_SPEED = 6.0  # m/s
SPEED_PER_METRE = 40.0  # m/s for each metre of a box, above which no road user is so small
WALL_HEIGHT = 2.15  # m
CREEP_PER_CHANGE, FASTEST_CREEP = 10.0, 2.2  # m/s for each m by which a box changes, and m/s
UNDERGROWTH_HEIGHT, UNDERGROWTH_CHANGE = 1.0, 0.5  # m, and m by which its box changes in a scan


@kernel
def weigh_velocities(tracks: Tracks, heading: float) -> None:
    """Each moves at its velocity or not at all, and its covariance is made to cover both."""
    for track in tracks:
        moving = track["moving"] = _chance_of_moving(track, heading)
        velocity, covariance = track["velocity"], track["covariance"]
        for i in range(2):
            for j in range(2):
                covariance[i, j + 2] *= moving
                covariance[i + 2, j] *= moving
                covariance[i + 2, j + 2] += (1 - moving) * velocity[i] * velocity[j]
                covariance[i + 2, j + 2] *= moving
        for i in range(2):
            velocity[i] *= moving


@kernel
def _chance_of_moving(track: np.void, heading: float) -> float:
    """`heading` is the car's."""
    box, covariance, unsteadiness = track["box"], track["covariance"], track["unsteadiness"]
    travel = complex(track["velocity"][0], track["velocity"][1]) * cmath.exp(-1j * heading)
    speed = abs(travel)
    # Foliage shifts its outline from scan to scan, which a filter alone would take for motion.
    variance = (covariance[2, 2] + covariance[3, 3]) / 4
    variance += (6 * unsteadiness) ** 2 / math.sqrt(track["sightings"])
    odds = math.exp(min(speed**2 / variance / 2, 50.0)) * variance / (variance + 2.0**2)
    # Any two boxes can be paired by chance, and the more easily the faster that makes them. So
    # it takes more to believe in anything but traffic that goes the car's own way.
    expected = box[POINTS] == 0 or travel.real > WALKING_SPEED + 2 * abs(travel.imag)
    if not expected:
        most = CHANCE_PAIRING ** min(track["sightings"] - 2.0, 9.0)
        odds = min(odds, most / (1 + (travel.imag / CROSSING_SPEED) ** 2))
    # A car that comes out from behind another changes its box too, but it has a car's height.
    wall = box[HEIGHT] > WALL_HEIGHT and not expected
    scenery = (box[HEIGHT] < UNDERGROWTH_HEIGHT) + 2.0 * wall
    rigid = _below(unsteadiness * scenery, UNDERGROWTH_CHANGE)
    # A shadow sweeping along a wall or a parked car leaves a sliver that seems to race.
    rigid *= _below(speed, SPEED_PER_METRE * max(box[LENGTH], SLIVER))
    # A car's outline that comes and goes shifts by more than a creeping car would.
    if box[WIDTH] > SLIGHT:
        rigid *= _below(min(CREEP_PER_CHANGE * unsteadiness, FASTEST_CREEP), max(speed, 1e-3))
    return rigid * bayes(WALKING_PRIOR if could_be_person(box) else MOVING_PRIOR, odds)


@kernel
def _below(value: float, limit: float) -> float:
    """A soft step, from 1 well below the limit to 0 well above it."""
    return 1 / (1 + (value / limit) ** 6)
