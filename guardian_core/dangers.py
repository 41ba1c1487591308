"""What the driver can be warned of."""

from enum import Enum

from guardian_core import messages as msg


class Danger(str, Enum):
    """The most urgent first."""

    PEDESTRIAN = "pedestrian"
    FORWARD_COLLISION = "forward collision"
    REAR_CROSS_TRAFFIC = "rear cross traffic"
    FRONT_CROSS_TRAFFIC = "front cross traffic"
    BLIND_SPOT = "blind spot"
    REPORTED_VEHICLE = "reported vehicle"
    RED_LIGHT = "red light"
    STOP_SIGN = "stop sign"
    LANE_DEPARTURE = "lane departure"
    REAR_COLLISION = "rear collision"
    CLOSE_OBJECT = "close object"
    SPEED_LIMIT = "speed limit"
    PARKING_SPACE = "parking space"

    @property
    def is_notice(self) -> bool:
        """Sounded once, and not for as long as it lasts."""
        return self in (Danger.SPEED_LIMIT, Danger.PARKING_SPACE)


def in_words(warning: msg.DriverWarning) -> str:
    side = {1: ", left", -1: ", right"}.get(warning.side, "")
    return f"{warning.kind}{side} ({warning.probability:.0%})"
