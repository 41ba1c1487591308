"""What is known at the moment of a decision. Whatever is stale or not finite is None."""

from dataclasses import dataclass
from typing import NamedTuple

from guardian_core import messages as msg
from guardian_core.numeric import Floats


class Command(NamedTuple):
    curvature: float
    acceleration: float


@dataclass(frozen=True)
class Situation:
    time: float
    speed: float
    driver: Command
    signalling: bool
    modes: list[msg.SteeringMode] | None
    """The manoeuvres that the steering model offers, if it is trusted."""
    tracks: Floats | None
    """Rows as `risk.track_rows` makes them, at `time`."""
    lane: msg.Boundaries | None = None

    def nearest_mode(self, curvature: float) -> msg.SteeringMode | None:
        def distance(mode: msg.SteeringMode) -> float:
            return max(mode.lower - curvature, curvature - mode.upper)

        return min(self.modes or (), key=distance, default=None)
