"""One track's Kalman filter: a place and a velocity, which may be turning."""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from fusion_node.association import BOX_COLUMNS, LENGTH, SLIGHT
from guardian_core.numeric import Floats, Ints, kernel

LEAST_DRIFT, MOST_DRIFT = 1.0, 2.0  # m/s by which a velocity changes in a second
WALKING_SPEED, WHEELED_SPEED = 2.0, 4.0  # m/s
TURN_GAIN, TURNING_SPEED = 0.8, 2.5  # 1/s, and the m/s below which a direction is too noisy
HARDEST_CORNERING = 2.8  # m/s^2 that a turn is foreseen to go on at
ACCELERATION_LAG = 0.25  # s over which changes of speed are averaged
LIFETIME = 4.0  # s for which an unseen object is expected to stay as it was
ESTABLISHED = 5  # sightings, before a track may turn, or coast behind something

TRACK = np.dtype(
    [
        ("id", np.uint32),
        ("sightings", np.uint32),
        ("box", np.float64, BOX_COLUMNS),
        ("velocity", np.float64, 2),
        ("covariance", np.float64, (4, 4)),
        ("turn_rate", np.float64),
        ("acceleration", np.float64),
        ("existence", np.float64),
        ("moving", np.float64),  # set in estimates only
        ("unsteadiness", np.float64),  # m by which its box usually changes
    ]
)
Tracks = NDArray[np.void]


@kernel
def predict(tracks: Tracks, dt: float) -> None:
    """`dt` is a little negative when one sensor's measurement overtakes another's."""
    ahead = max(dt, 0.0)
    for track in tracks:
        box, velocity, covariance = track["box"], track["velocity"], track["covariance"]
        speed = math.hypot(velocity[0], velocity[1])
        any_way = min(max(20 * track["unsteadiness"], LEAST_DRIFT), MOST_DRIFT)
        if speed > TURNING_SPEED and box[LENGTH] > SLIGHT:
            any_way = LEAST_DRIFT  # what has wheels changes speed more readily than direction
        lengthways = MOST_DRIFT / max(speed, WHEELED_SPEED) * (speed > WALKING_SPEED)
        for i in range(2):
            box[i] += velocity[i] * dt
            for j in range(2):
                push = ahead * (any_way**2 * (i == j) + lengthways**2 * velocity[i] * velocity[j])
                carried = covariance[i + 2, j + 2] * dt
                shared = covariance[i, j + 2] + covariance[i + 2, j]
                covariance[i, j] += (shared + carried + push * dt / 3) * dt
                covariance[i, j + 2] += carried + push * dt / 2
                covariance[i + 2, j] += carried + push * dt / 2
                covariance[i + 2, j + 2] += push
        turned = complex(velocity[0], velocity[1]) * cmath.exp(1j * track["turn_rate"] * dt)
        velocity[0], velocity[1] = turned.real, turned.imag
        track["acceleration"] *= math.exp(-ahead / ACCELERATION_LAG)
        track["existence"] *= math.exp(-ahead / LIFETIME)


@kernel
def correct(tracks: Tracks, rows: Ints, slopes: Floats, errors: Floats, variances: Floats) -> None:
    """Each of `rows` has M independent measurements: (M, 4) slopes, M errors and M variances."""
    for n, row in enumerate(rows):
        track = tracks[row]
        step = _update(track["covariance"], slopes[n], errors[n], variances[n])
        box, velocity = track["box"], track["velocity"]
        before = complex(velocity[0], velocity[1])
        for i in range(2):
            box[i] += step[i]
            velocity[i] += step[i + 2]
        after = complex(velocity[0], velocity[1])
        # Corrections that keep pointing to one side show that the object is going round a bend.
        if abs(before) > TURNING_SPEED and track["sightings"] >= ESTABLISHED:
            rate = 0.93 * track["turn_rate"] + TURN_GAIN * cmath.phase(after / before)
            most = HARDEST_CORNERING / max(abs(before), WHEELED_SPEED)
            track["turn_rate"] = min(max(rate, -most), most)
            track["acceleration"] += (abs(after) - abs(before)) / ACCELERATION_LAG
        else:
            track["turn_rate"] = 0.0
        track["sightings"] += 1


@kernel
def _update(covariance: Floats, slopes: Floats, errors: Floats, variances: Floats) -> Floats:
    """The state's step. Taken one at a time, measurements need no matrix to be inverted."""
    step, shared = np.zeros(4), np.zeros(4)
    for m, slope in enumerate(slopes):
        error, variance = errors[m], variances[m]
        for i in range(4):
            shared[i] = 0.0
            for j in range(4):
                shared[i] += covariance[i, j] * slope[j]
            error -= slope[i] * step[i]
            variance += slope[i] * shared[i]
        for i in range(4):
            step[i] += shared[i] * error / variance
            for j in range(4):
                covariance[i, j] -= shared[i] * shared[j] / variance
    return step
