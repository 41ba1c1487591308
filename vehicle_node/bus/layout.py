"""The `can` part of a vehicle file: which signal carries which quantity."""

from collections.abc import Mapping
from functools import cache
from typing import Literal, cast

import cantools
from cantools.database.can import Database, Message
from cantools.database.errors import UnsupportedDatabaseFormatError
from pydantic import Field, model_validator

from guardian_core.errors import InputError
from guardian_core.settings import Settings, locate
from vehicle_node.bus.checksums import ChecksumName

CommandName = Literal[
    "steering_enabled", "steering", "speed_enabled", "acceleration", "accelerator", "brake",
    "alert", "cancel_cruise",
]  # fmt: skip
ReportName = Literal[
    "wheel_angle", "wheel_rate", "driver_torque", "motor_torque", "steering_fault", "left_speed",
    "right_speed", "speed_fault", "accelerator", "brake", "turn_signal", "kill_switch",
    "mode_button", "cruise", "front_speed", "wipers", "temperature", "bookmark_button",
    "cruise_button", "reverse",
]  # fmt: skip
_NEEDED_COMMANDS = {"steering_enabled", "steering", "speed_enabled"}
_NEEDED_REPORTS = {
    "wheel_angle",
    "driver_torque",
    "left_speed",
    "right_speed",
    "accelerator",
    "brake",
}
_SELDOM_REPORTS = {"turn_signal", "reverse"}


class Quantity(Settings):
    signal: str = Field(pattern=r"^\w+\.\w+$")
    """MESSAGE.Signal"""
    plus: str | None = None
    """A finer signal of the same message, added to it."""
    scale: float = 1.0
    """SI units, positive left, per unit of the DBC."""
    values: dict[int, float] | None = None
    """In place of a scale: the quantity for each value of the signal."""
    otherwise: float = 0.0
    """The quantity for any value that is not listed."""

    @property
    def message(self) -> str:
        return self.signal.partition(".")[0]

    @property
    def names(self) -> list[str]:
        return [self.signal.partition(".")[2], *([self.plus] if self.plus else [])]


class Framing(Settings):
    bus: int = Field(0, ge=0, le=7)
    rate: float | None = Field(None, gt=0, le=100)
    """Hz. A report that has one is a fault when it stops."""
    counter: str | None = None
    checksum: ChecksumName | None = None
    constants: dict[str, float] = Field(default_factory=dict)
    """Signals sent with a fixed value. All others that are not mapped are zero."""


class Radar(Settings):
    """A radar that sends each of `count` targets in a frame of its own, all laid out alike."""

    message: str
    first_id: int = Field(ge=0)
    count: int = Field(ge=1, le=128)
    signals: dict[Literal["x", "y", "closing_speed", "valid"], Quantity] = Field(min_length=4)


class Layout(Settings):
    dbc: str
    messages: dict[str, Framing]
    commands: dict[CommandName, Quantity]
    reports: dict[ReportName, Quantity]
    radar: Radar | None = None

    def definition(self, message: str) -> Message:
        return _database(self.dbc).get_message_by_name(message)

    @model_validator(mode="after")
    def _have_what_safety_needs(self) -> "Layout":
        missing = (_NEEDED_COMMANDS - set(self.commands)) | (_NEEDED_REPORTS - set(self.reports))
        if missing:
            raise ValueError(f"map a signal to {', '.join(sorted(missing))}")
        if not ("acceleration" in self.commands or {"accelerator", "brake"} <= set(self.commands)):
            raise ValueError("map a command to acceleration, or to accelerator and brake")
        if not {"kill_switch", "cruise"} & set(self.reports):
            raise ValueError("map kill_switch or cruise, so that the driver can switch it off")
        periodic = [*self.commands.values()]
        periodic += [it for name, it in self.reports.items() if name not in _SELDOM_REPORTS]
        for quantity in periodic:
            if not self.messages.get(quantity.message, Framing()).rate:
                raise ValueError(f"list {quantity.message} under messages, with its rate")
        return self

    @model_validator(mode="after")
    def _match_the_dbc(self) -> "Layout":
        known = {it.name: {s.name for s in it.signals} for it in _database(self.dbc).messages}
        used = [
            (message, name)
            for message, framing in self.messages.items()
            for name in [*framing.constants, *([framing.counter] if framing.counter else [])]
        ]
        groups = [self.commands, self.reports, self.radar.signals if self.radar else {}]
        for quantities in cast(list[Mapping[str, Quantity]], groups):
            for quantity in quantities.values():
                if quantity.message not in self.messages:
                    raise ValueError(f"list {quantity.message} under messages")
                if quantity.scale == 0:
                    raise ValueError(f"the scale of {quantity.signal} is 0; give its SI value")
                used += [(quantity.message, name) for name in quantity.names]
        for message, name in used:
            if name not in known.get(message, ()):
                raise ValueError(f"{self.dbc} has no signal {message}.{name}; check the spelling")
        return self


@cache
def _database(name: str) -> Database:
    path = locate("dbc", name, ".dbc")
    try:
        return cast(Database, cantools.database.load_file(path, "dbc", strict=False))
    except UnsupportedDatabaseFormatError as error:
        raise InputError(f"{path}: not a DBC file ({str(error).splitlines()[0][:120]})") from None
