"""A lidar's or a camera's mounting and delay, from how it saw itself move.

The rear axle goes straight ahead, which shows yaw and pitch. The road's plane shows a lidar's roll
and height, and the axis of the car's turns a camera's roll. When those turns come shows the delay.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from guardian.calibration.fitting import Estimate, Unknowns, fit
from guardian.calibration.imu import GYRO_BIAS
from guardian.calibration.motion import DELAY_DOUBT, SPRINGS, CarMotion, angle_priors, rotation
from guardian_core.numeric import Floats
from guardian_core.rig import Sensor

# rad by which a step's yaw, sideways and upward directions, and pitch depart from a rigid car's.
WOBBLE = np.array([1e-4, 3e-3, 3e-3, 3e-4])
BEAM_ERROR = 0.005  # rad by which errors in the beams' elevations may tilt the road
PLACE_DOUBT = 0.3  # m by which a rig file may be wrong


@dataclass
class Odometry:
    """Along the axes of the sensor's `mount`, at times as it stamped them."""

    is_metric: bool
    """A camera sees only the direction in which it moves."""
    steps: list[Floats] = field(default_factory=list)
    """Each (8,): start, end, the rotation vector, and the shift along the axes halfway through."""
    covariances: list[Floats] = field(default_factory=list)
    """A camera's, each (6, 6), of a step's rotation vector and shift."""
    roads: list[Floats] = field(default_factory=list)
    """Each (5,): time, the road's normal, and the sensor's height above it."""

    def add_step(self, start: float, end: float, moved: Floats) -> None:
        """`moved` is the (4, 4) pose at the end, seen from that at the start."""
        turn = Rotation.from_matrix(moved[:3, :3]).as_rotvec()
        shift = Rotation.from_rotvec(-turn / 2).apply(moved[:3, 3])
        self.steps.append(np.array([start, end, *turn, *shift]))


def fit_mounting(seen: Odometry, sensor: Sensor, motion: CarMotion) -> dict[str, Estimate]:
    steps, roads = np.reshape(seen.steps, (-1, 8)), np.reshape(seen.roads, (-1, 5))
    starts, ends = steps[:, 0], steps[:, 1]
    # At the delay that the rig states: only the turns' timing is sharp enough to judge that by.
    then = starts - sensor.stamp_delay, ends - sensor.stamp_delay
    forward, left = motion.accelerations((then[0] + then[1]) / 2)
    surge = motion.accelerations(then[1])[0] - motion.accelerations(then[0])[0]
    road_forward, road_left = motion.accelerations(roads[:, 0] - sensor.stamp_delay)
    whitening = _whitening(seen, sensor)

    def misfits(it: Unknowns) -> list[Floats]:
        axes, window = rotation(it), (starts - it["stamp_delay"], ends - it["stamp_delay"])
        turns, shifts, normals = (
            steps[:, 2:5] @ axes.T,
            steps[:, 5:] @ axes.T,
            roads[:, 1:4] @ axes.T,
        )
        travel, duration = motion.speed.mean(*window) * (ends - starts), ends - starts
        if not seen.is_metric:
            shifts = shifts * travel[:, None]
        axle = (shifts - np.cross(turns, [it["x"], it["y"], it["z"]])) / travel[:, None]
        yawed = (it["gyro_gain"] * motion.yaw_rate.mean(*window) - it["gyro_bias"]) * duration
        series = [
            turns[:, 2] - yawed,
            axle[:, 1] + it["slip"] * left,
            axle[:, 2] + it["dive"] * forward,
        ]
        if not seen.is_metric:
            pitched = (motion.pitch_rate.mean(*window) + it["pitch_bias"]) * duration
            unsensed = it["nod"] * surge + it["bank"] * left * turns[:, 2]
            rows = np.column_stack([*series, turns[:, 1] - pitched - unsensed])
            return list(np.einsum("nij,nj->in", whitening, rows))
        return [
            *series,
            axle[:, 0] - it["wheel_scale"],
            normals[:, 0] - it["dive"] * road_forward - it["road_pitch"],
            normals[:, 1] - it["lean"] * road_left,
            roads[:, 4] - it["z"] - it["dive"] * it["x"] * road_forward,
        ]

    priors = angle_priors(sensor.mount) | SPRINGS
    priors |= {name: Estimate(getattr(sensor.mount, name), PLACE_DOUBT) for name in "xyz"}
    priors |= {
        "stamp_delay": Estimate(sensor.stamp_delay, DELAY_DOUBT),
        "gyro_gain": Estimate(1.0, 0.03),
        "gyro_bias": GYRO_BIAS,
        "pitch_bias": GYRO_BIAS,
        "nod": Estimate(0.0, SPRINGS["dive"].value),
        "bank": Estimate(0.0, SPRINGS["lean"].value),
        "wheel_scale": Estimate(1.0, 0.05),
        "road_pitch": Estimate(0.0, BEAM_ERROR),
    }
    found = fit(misfits, priors)
    return found if seen.is_metric else found | {name: priors[name] for name in "xyz"}


def _whitening(seen: Odometry, sensor: Sensor) -> Floats:
    """(N, 4, 4). To a camera a turn looks much like a sidestep, the more so in a bare scene."""
    axes = np.kron(np.eye(2), sensor.mount.matrix()[:3, :3])[[2, 4, 5, 1]]
    covariances = axes @ np.reshape(seen.covariances, (-1, 6, 6)) @ axes.T + np.diag(WOBBLE**2)
    # Directions first, so that each turn is judged with its direction taken as known.
    order = [1, 2, 0, 3]
    return np.linalg.inv(np.linalg.cholesky(covariances[:, order][:, :, order])) @ np.eye(4)[order]
