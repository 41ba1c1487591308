"""Who drives."""

from enum import Enum


class Mode(str, Enum):
    MANUAL = "manual"
    """The driver alone. The stack watches and never acts."""
    PARALLEL = "parallel"
    """The driver, corrected where that is needed to stay safe."""
    COMPUTER = "computer"
    """The stack alone."""


class Sense(str, Enum):
    """What the controller can lose, as named in `Decision.lost`."""

    CAMERA = "camera"
    LIDAR = "lidar"
    MOTION = "motion"
    GNSS = "gnss"
