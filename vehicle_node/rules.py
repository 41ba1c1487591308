"""The two tables that say what the driver's inputs and the system's faults do in each mode."""

from enum import Enum
from typing import NamedTuple

from guardian_core.modes import Mode


class Input(Enum):
    KILL_SWITCH = "the kill switch is on"
    CRUISE_OFF = "cruise control is off"
    STEERING_EFFORT = "the driver is steering hard"
    BRAKE = "the brake pedal is pressed"
    ACCELERATOR = "the accelerator is pressed"
    KICK_DOWN = "the accelerator is floored"
    REVERSE = "the car is in reverse"


class Effect(Enum):
    NONE = "nothing"
    DISENGAGE = "manual mode"
    YIELD_WHEEL = "the driver has the wheel"
    YIELD_SPEED = "the driver has the pedals"
    GREATER_BRAKING = "the greater of the two brakings"


class Fault(Enum):
    """The first four are named as the senses in `Decision.lost`."""

    CAMERA = "the camera's steering belief has stopped"
    LIDAR = "the lidar's tracks have stopped"
    MOTION = "odometry or the driver's input has stopped"
    GNSS = "GNSS has stopped"
    CONTROLLER = "decisions have stopped or are unusable"
    LANE = "there is no trusted lane to follow"
    CLOCK = "the clock has jumped"
    ALARM = "the alarm has stopped"
    RECORDER = "recording has stopped"
    ACTUATOR = "the car does not respond as commanded"
    CAR = "the car's CAN reports have stopped or are corrupt"
    BUS = "frames cannot be sent"
    OTHER_SENDER = "another sender is using the command IDs"
    UNFIT = "the car is not fit to engage"
    SPEED = "the car is faster than its limit"


class SafeState(Enum):
    CARRY_ON = "warn and carry on"
    BRAKES_ONLY = "warn, leave the wheel to the driver and go on guarding the speed"
    HAND_OVER = "warn and give the driver the car, finishing an emergency stop first"
    STOP = "ask for a takeover and stop along the last valid path"
    RELEASE = "sound the alarm and release everything"
    """For when the driver's own inputs cannot be seen, so that an override would go unnoticed."""


class _Overrides(NamedTuple):
    manual: Effect
    parallel: Effect
    computer: Effect


class _Responses(NamedTuple):
    parallel: SafeState | None
    computer: SafeState


OVERRIDES = {
    Input.KILL_SWITCH: _Overrides(Effect.NONE, Effect.DISENGAGE, Effect.DISENGAGE),
    Input.CRUISE_OFF: _Overrides(Effect.NONE, Effect.DISENGAGE, Effect.DISENGAGE),
    Input.STEERING_EFFORT: _Overrides(Effect.NONE, Effect.YIELD_WHEEL, Effect.DISENGAGE),
    Input.BRAKE: _Overrides(Effect.NONE, Effect.GREATER_BRAKING, Effect.DISENGAGE),
    Input.ACCELERATOR: _Overrides(Effect.NONE, Effect.NONE, Effect.YIELD_SPEED),
    Input.KICK_DOWN: _Overrides(Effect.NONE, Effect.YIELD_SPEED, Effect.YIELD_SPEED),
    Input.REVERSE: _Overrides(Effect.NONE, Effect.YIELD_WHEEL, Effect.DISENGAGE),
}

SAFE_STATES = {
    Fault.CAMERA: _Responses(SafeState.BRAKES_ONLY, SafeState.STOP),
    Fault.LIDAR: _Responses(SafeState.HAND_OVER, SafeState.STOP),
    Fault.MOTION: _Responses(SafeState.HAND_OVER, SafeState.STOP),
    Fault.GNSS: _Responses(SafeState.CARRY_ON, SafeState.CARRY_ON),
    Fault.CONTROLLER: _Responses(SafeState.HAND_OVER, SafeState.STOP),
    Fault.LANE: _Responses(None, SafeState.STOP),
    Fault.CLOCK: _Responses(SafeState.HAND_OVER, SafeState.STOP),
    Fault.ALARM: _Responses(SafeState.HAND_OVER, SafeState.STOP),
    Fault.RECORDER: _Responses(SafeState.CARRY_ON, SafeState.CARRY_ON),
    Fault.ACTUATOR: _Responses(SafeState.HAND_OVER, SafeState.STOP),
    Fault.UNFIT: _Responses(SafeState.HAND_OVER, SafeState.STOP),
    Fault.SPEED: _Responses(SafeState.HAND_OVER, SafeState.STOP),
    Fault.CAR: _Responses(SafeState.RELEASE, SafeState.RELEASE),
    Fault.BUS: _Responses(SafeState.RELEASE, SafeState.RELEASE),
    Fault.OTHER_SENDER: _Responses(SafeState.RELEASE, SafeState.RELEASE),
}


def effect(of: Input, mode: Mode) -> Effect:
    return getattr(OVERRIDES[of], mode.value)


def safe_state(of: Fault, mode: Mode) -> SafeState | None:
    return None if mode is Mode.MANUAL else getattr(SAFE_STATES[of], mode.value)
