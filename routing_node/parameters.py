"""The `routing` section of the configuration."""

from typing import Literal

from pydantic import Field

from guardian_core.settings import Settings


class RoutingParameters(Settings):
    map: str = ""
    """An OpenStreetMap file. Without one there is no routing."""
    vehicle: Literal["taxi", "bus"] = "taxi"
    goal: tuple[float, float] | None = None
    """Latitude and longitude to make for from the start."""
    lane_offset: float = Field(1.75, ge=0, le=10)
    """m from the middle of a two-way road, on the side of `traffic_keeps`."""
