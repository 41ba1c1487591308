"""What V2X messages say, in SI units. Times are seconds of Unix time, and yaw is from east."""

from typing import NamedTuple

from guardian_core.geodesy import Place


class Vehicle(NamedTuple):
    """A CAM."""

    station: int
    time: float
    bumper: Place
    sigma: float
    yaw: float
    speed: float
    length: float
    width: float


class Hazard(NamedTuple):
    """A DENM."""

    station: int
    number: int
    time: float
    place: Place
    lasts: float
    """0 once it has been withdrawn."""
    blocks: bool


class Approach(NamedTuple):
    stop_line: Place
    upstream: Place
    """The next point back along the lane."""
    groups: tuple[int, ...]
    """The signals for the ways on from it."""


class Layout(NamedTuple):
    """One junction of a MAPEM."""

    junction: int
    approaches: tuple[Approach, ...]


class Phases(NamedTuple):
    """One junction of a SPATEM."""

    junction: int
    time: float
    green: dict[int, bool]


Report = Vehicle | Hazard | Layout | Phases
