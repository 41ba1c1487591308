"""Which estimates are good enough to use, and the rig with them in it."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from guardian.calibration.fitting import Estimate
from guardian_core import settings
from guardian_core.rig import Chassis, Mount, Rig, Sensor

SURE = 4.0  # sigmas from the stated value, at which even a rough estimate is the better one
CHASSIS = "chassis"
_BENDS = "take several tight turns each way"
_STRAIGHT = "drive 500 m by daylight, between buildings or trees"
_TAPE = "measure it with a tape"


class Standard(NamedTuple):
    floor: float
    """The error that remains however long the drive: tyres, load and road are never ideal."""
    needed: float
    """The sigma within which an estimate beats a careful guess."""
    matters: float
    """An error that the doctor does not pass."""
    manoeuvre: str


STANDARDS = {
    "x": Standard(0.02, 0.05, 0.3, f"{_TAPE}, or turn at both walking pace and speed"),
    "y": Standard(0.02, 0.05, 0.3, f"{_TAPE}, or {_BENDS}"),
    "z": Standard(0.01, 0.05, 0.15, f"{_TAPE}, or let it see the road near the car"),
    "roll_deg": Standard(0.15, 0.4, 1.5, f"{_BENDS} on level ground"),
    "pitch_deg": Standard(0.1, 0.4, 1.0, _STRAIGHT),
    "yaw_deg": Standard(0.1, 0.4, 1.0, _STRAIGHT),
    "stamp_delay": Standard(0.001, 0.005, 0.03, "weave from side to side for half a minute"),
    "wheel_scale": Standard(0.0005, 0.004, 0.03, "drive 1 km under an open sky, with GNSS"),
    "steering_offset_deg": Standard(0.05, 0.4, 2.0, "drive 1 km with GNSS, recording the CAN bus"),
    "steering_ratio": Standard(0.2, 0.5, 2.0, f"{_BENDS} at 15 km/h, recording the CAN bus"),
    "understeer": Standard(0.0003, 0.0008, 0.004, "take bends at both 20 and 60 km/h"),
}
_SURGES = "speed up and brake firmly, several times"
IMU_MANOEUVRES = {"pitch_deg": _BENDS, "yaw_deg": _SURGES, "stamp_delay": _SURGES}
CAMERA_MANOEUVRES = dict.fromkeys("xyz", _TAPE)


class Quantity(NamedTuple):
    part: str
    """A sensor's frame, or CHASSIS."""
    name: str
    """Its key in the rig file."""
    before: float
    after: float
    sigma: float | None
    """None where the drive did not reveal it, and it was left alone."""
    manoeuvre: str
    """What would reveal it."""

    def __str__(self) -> str:
        start = f"{self.part:16}{self.name:21}{self.before:9.4g}"
        if self.sigma is None:
            return f"{start}  left alone: {self.manoeuvre}"
        return f"{start} -> {self.after:.4g} +/- {self.sigma:.2g}"


def judged(
    part: str,
    stated: Mapping[str, float],
    found: Mapping[str, Estimate],
    manoeuvres: Mapping[str, str] | None = None,
) -> Iterator[Quantity]:
    for name, before in stated.items():
        standard = STANDARDS[name]
        value, sigma = found.get(name, Estimate(before, math.inf)).widened(standard.floor)
        if sigma <= standard.needed or abs(value - before) > SURE * sigma:
            decimals = 1 - math.floor(math.log10(standard.floor))
            yield Quantity(part, name, before, round(value, decimals), round(sigma, decimals), "")
        else:
            manoeuvre = (manoeuvres or {}).get(name, standard.manoeuvre)
            yield Quantity(part, name, before, before, None, manoeuvre)


def stated_of(sensor: Sensor) -> dict[str, float]:
    return sensor.mount.model_dump() | {"stamp_delay": sensor.stamp_delay}


def applied(rig: Rig, quantities: Iterable[Quantity]) -> Rig:
    """Sensors that share a frame move together."""
    values: dict[str, Any] = rig.model_dump(mode="json")
    main = (values[key] for key in ("camera", "lidar", "imu", "gnss"))
    further = ("scanners", "ultrasound", "others", "other_cameras")
    sensors = [*filter(None, main), *(it for key in further for it in values[key])]
    for it in (it for it in quantities if it.sigma is not None):
        if it.name in Chassis.model_fields:
            values[CHASSIS][it.name] = it.after
        for sensor in (sensor for sensor in sensors if sensor["frame"] == it.part):
            if it.name in Mount.model_fields:
                sensor["mount"][it.name] = round(math.remainder(it.after, 360), 3)
            else:
                sensor[it.name] = it.after
    source = "the drive shows a value that no car has, so check that signal's sign and units"
    return settings.validate(Rig, values, source)
