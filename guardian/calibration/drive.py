"""What a bag has from each sensor, uncorrected, on a clock that starts with the bag."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pymap3d

from guardian.bags.reader import Bag
from guardian.config import Config
from guardian.plan import WHEELS, Wiring
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.numeric import Floats
from guardian_core.stamps import OTHER_CLOCK, seconds
from guardian_core.topics import Topic
from sensor_node.motion import WheelJoints
from vehicle_node.bus.codec import Frame
from vehicle_node.bus.layout import ReportName
from vehicle_node.bus.link import Receiver

SHORTEST, LONGEST = 5.0, 3600.0  # s


@dataclass(frozen=True)
class Drive:
    """Each table's first column is the time, which rises."""

    imu: Floats
    """(N, 7): rates and specific forces along its own axes."""
    speeds: Floats
    """(N, 2)"""
    wheel_angles: Floats
    """(N, 2); empty without a CAN bus."""
    fixes: Floats
    """(N, 4): east, north and altitude."""

    @classmethod
    def read(cls, bag: Bag, wiring: Wiring, config: Config) -> "Drive":
        if not SHORTEST <= bag.end - bag.start <= LONGEST:
            raise InputError(
                f"{bag.name} lasts {bag.end - bag.start:.1f} s; "
                f"give a drive of {SHORTEST:.0f} to {LONGEST:.0f} s"
            )
        scales = np.repeat([config.sensors.gyro_scale, config.sensors.accelerometer_scale], 3)
        imu = [
            (time, *scales * (*_vector(it.angular_velocity), *_vector(it.linear_acceleration)))
            for time, it in _of_kind(bag, wiring, topics.RAW_IMU)
        ]
        speeds = list(_speeds(bag, wiring, config)) or _reported(
            bag, config, "left_speed", "right_speed"
        )
        drive = cls(
            _table(imu, 7),
            _table(speeds, 2),
            _table(_reported(bag, config, "wheel_angle"), 2),
            _fixes(bag, wiring),
        )
        for table, name in ((drive.imu, "IMU"), (drive.speeds, "wheel speed")):
            if not len(table) or np.ptp(table[:, 0]) < SHORTEST / 2:
                raise InputError(
                    f"{bag.name} has no {name} to compare the other sensors with; "
                    "check `guardian info` and the vehicle, or record the drive again"
                )
        return drive


def stamped(bag: Bag, topic: Topic[Any]) -> Iterator[tuple[float, Any]]:
    """Each message with its stamp, less any that are out of order."""
    start, last = bag.start, -np.inf
    for record in bag.records([topic]):
        message = record.message()
        if abs((stamp := seconds(message.header.stamp)) - record.time) > OTHER_CLOCK:
            raise InputError(
                f"{topic.name} is stamped by another clock than the computer's; "
                "synchronise them, and record the drive again"
            )
        if stamp > last:
            last = stamp
            yield stamp - start, message


def _of_kind(bag: Bag, wiring: Wiring, kind: Topic[Any]) -> Iterator[tuple[float, Any]]:
    for name in wiring.get(kind, ()):
        yield from stamped(bag, kind.renamed(name))


def _vector(it: msg.Vector3) -> tuple[float, float, float]:
    return it.x, it.y, it.z


def _table(rows: list[Any], columns: int) -> Floats:
    table = np.array(rows, float).reshape(-1, columns)
    return table[np.isfinite(table).all(axis=1)]


def _reported(bag: Bag, config: Config, *names: ReportName) -> list[tuple[float, float]]:
    """The mean of those quantities, each time that the CAN bus carries one."""
    layout, start = config.vehicle.can, bag.start
    receiver, rows = Receiver(layout, {name: layout.reports[name] for name in names}), {}
    for batch in bag.messages(topics.CAN_FRAMES):
        for it in batch.frames:
            time = seconds(it.stamp) - start
            heard = receiver.read(Frame.of(it), time)
            if heard and len(receiver.values) == len(names):
                rows[time] = sum(receiver.values.values()) / len(names)
    return sorted(rows.items())


def _speeds(bag: Bag, wiring: Wiring, config: Config) -> Iterator[tuple[float, float]]:
    joints = WheelJoints(config.sensors)
    for kind in WHEELS:
        for time, it in _of_kind(bag, wiring, kind):
            if not isinstance(it, msg.JointState):
                yield time, (it.twist.twist if isinstance(it, msg.Odometry) else it.twist).linear.x
            elif (speed := joints.speed(it, time)) is not None:
                yield time, speed


def _fixes(bag: Bag, wiring: Wiring) -> Floats:
    rows = [
        (time, it.latitude, it.longitude, np.nan_to_num(it.altitude))
        for time, it in _of_kind(bag, wiring, topics.RAW_FIX)
        if it.status.status >= msg.NavSatStatus.STATUS_FIX
    ]
    if len(fixes := _table(rows, 4)):
        east, north, _ = pymap3d.geodetic2enu(*fixes[:, 1:].T, *fixes[0, 1:])
        fixes[:, 1], fixes[:, 2] = east, north
    return fixes
