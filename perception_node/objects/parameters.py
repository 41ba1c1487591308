"""The `vision` section of the configuration."""

from typing import Literal

from pydantic import Field

from guardian_core.settings import Settings


class VisionParameters(Settings):
    detector: str | None = None
    """A folder made by `guardian fetch-detector`. Without one, no objects are detected."""
    detector_period: float = Field(0.6, ge=0.02, le=2)
    """The least s between the frames that it looks at. Lockstep allows this long for each."""
    signs: bool = False
    """Read stop and speed-limit signs."""
    sign_unit: Literal["km/h", "mph"] = "km/h"
    limit_lasts: float = Field(1000.0, ge=50, le=100_000)
    """m after its sign at which a limit is forgotten, as the signs that end one are not read."""
