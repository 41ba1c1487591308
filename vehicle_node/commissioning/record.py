"""What commissioning measured, and where that disagrees with the vehicle file."""

import hashlib
import json
from collections.abc import Iterator
from typing import Literal, get_args

from guardian_core.settings import Settings
from vehicle_node.description import Vehicle

Axis = Literal["steering", "throttle", "brake"]
AXES: tuple[Axis, ...] = get_args(Axis)

DEAD = 0.2  # a gain smaller than this has no sign worth the name
GAINS = (0.7, 1.3)  # tracking control trims out this much
TORQUE_GAINS = (0.5, 2.0)  # so slowly, it is mostly the tyres' scrub that resists a torque
TURNING_GAINS = (0.5, 1.5)  # wider, as it comes from a small difference between two wheels
DELAY_SHARE, LEAST_DELAY_ERROR = 0.3, 0.04  # of the stated delay, and s
AGAIN = "and commission again"


class Response(Settings):
    gain: float
    """What the car did over what it was asked; negative if it went the other way."""
    delay: float
    """s, in the sense of the vehicle file's steering_delay or braking_delay."""
    turning: float | None = None
    """For steering: the turn that the rear wheels show, over that of the reported angle."""


class Commissioning(Settings):
    version: Literal[1] = 1
    mapping: str
    """A hash of what in the vehicle file decides the frames that are sent."""
    responses: dict[Axis, Response]

    @property
    def complete(self) -> bool:
        return set(self.responses) == set(AXES)

    def after(self, earlier: "Commissioning | None") -> "Commissioning":
        """An axis that was not measured again keeps its result, so that no fault is forgotten."""
        kept = earlier.responses if earlier and earlier.mapping == self.mapping else {}
        return self.model_copy(update={"responses": kept | self.responses})

    def problems(self, vehicle: Vehicle) -> Iterator[str]:
        """A delay is mended by stating it. Any other change must be measured again."""
        if self.mapping != mapping_of(vehicle):
            yield "the vehicle file's signals have changed; run `guardian commission` again"
            return
        for axis, response in self.responses.items():
            yield from filter(None, (it(axis, response, vehicle) for it in (_wrong_size, _late)))


def mapping_of(vehicle: Vehicle) -> str:
    pedals = {"full_accelerator", "full_brake", "coasting"}
    parts = {"can": {"commands", "reports"}, "torque_steering": True, "controls": pedals}
    values = vehicle.model_dump(mode="json", include=parts)  # type: ignore[arg-type]
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def _wrong_size(axis: Axis, it: Response, vehicle: Vehicle) -> str:
    command = "steering" if axis == "steering" else "acceleration"
    if command not in vehicle.can.commands:
        command = "brake" if axis == "brake" else "accelerator"
    scale = f"can.commands.{command}.scale"
    if abs(it.gain) < DEAD:
        return f"the {axis} does not respond; check the kit and its enable signal, {AGAIN}"
    if it.turning is not None and it.turning < -DEAD:
        both = f" and {scale}" if it.gain > 0 else ""
        return (
            "the steering angle's sign is reversed, by the wheel speeds; "
            f"negate can.reports.wheel_angle.scale{both}, {AGAIN}"
        )
    if it.gain < 0:
        return f"the {axis} sign is reversed; negate {scale}, {AGAIN}"
    if it.turning is not None and not TURNING_GAINS[0] < it.turning < TURNING_GAINS[1]:
        return (
            f"the car turns {it.turning:.2f} times as much as its steering angle says; "
            f"check can.reports.wheel_angle.scale and car.steering.ratio, {AGAIN}"
        )
    by_torque = axis == "steering" and vehicle.torque_steering
    least, most = TORQUE_GAINS if by_torque else GAINS
    if least < it.gain < most:
        return ""
    if by_torque:
        return f"the steering gain is {it.gain:.2f}; check the units of torque_steering, {AGAIN}"
    return f"the {axis} gain is {it.gain:.2f}; multiply {scale} by that, {AGAIN}"


def _late(axis: Axis, it: Response, vehicle: Vehicle) -> str:
    if axis == "throttle" or abs(it.gain) < DEAD:  # no stop depends on the throttle
        return ""
    setting = "steering_delay" if axis == "steering" else "braking_delay"
    stated = getattr(vehicle.car.authority, setting)
    if abs(it.delay - stated) <= max(DELAY_SHARE * stated, LEAST_DELAY_ERROR):
        return ""
    return (
        f"the {axis} delay is {it.delay:.2f} s, not {stated:.2f} s; "
        f"set car.authority.{setting} to {it.delay:.2f}, or mend the kit {AGAIN}"
    )
