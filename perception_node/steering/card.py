"""A model's `card.json`: what it learned from, how it is calibrated and where it may steer."""

import math
from pathlib import Path
from typing import Literal

from pydantic import Field

from guardian_core.camera import CameraGeometry
from guardian_core.settings import Settings, load_json


class CameraIdentity(Settings):
    """A camera and its calibration, rounded so that measuring it again gives the same identity."""

    width: int
    height: int
    fov_deg: float
    mount_height: float
    pitch_deg: float
    yaw_deg: float

    @classmethod
    def of(cls, geometry: CameraGeometry) -> "CameraIdentity":
        forward, left, up = geometry.to_base[:3, 2]
        return cls(
            width=geometry.width,
            height=geometry.height,
            fov_deg=round(geometry.fov_deg, 1),
            mount_height=round(geometry.to_base[2, 3], 2),
            pitch_deg=round(math.degrees(math.atan2(-up, math.hypot(forward, left))), 1) + 0.0,
            yaw_deg=round(math.degrees(math.atan2(left, forward)), 1) + 0.0,
        )


class Calibration(Settings):
    """Fitted on held-out frames of one camera."""

    spread: float = Field(1.0, gt=0)
    """Widens each mode so that its bounds hold 90% of commands."""
    outer_spread: float = Field(1.0, gt=0)
    """Likewise, for the bounds that hold 99%. Real steering has heavier tails than a Gaussian."""
    doubt_limit: float = 0.0
    """The doubt at which trust is a half."""


class Scores(Settings):
    frames: int
    steering_wheel_rmse_rad: float
    """Of the belief's mean, at the wheel of the reference car."""
    sideways_rmse: float | None
    """m/s^2, of the manoeuvre that the driver chose, which is fair at junctions too."""
    coverage_90: float
    mean_trust: float
    speeds: tuple[float, float] | None
    """m/s, the 1st and 99th percentiles; None where the drives have no speed."""


class KnownCamera(Settings):
    camera: CameraIdentity
    calibration: Calibration
    held_out: Scores | None = None
    """On the frames that training held out, which also set the calibration."""
    approved: Scores | None = None
    """From `guardian evaluate --approve`: it may steer with this camera, at those speeds."""


class TrainingData(Settings):
    name: str
    trained: int
    held_out: int


class Card(Settings):
    format_version: Literal[1] = 1
    dropout: Literal["spatial", "element"]
    steps: int
    fine_tuned_from: str | None = None
    data: tuple[TrainingData, ...]
    cameras: tuple[KnownCamera, ...] = Field(min_length=1)
    learning_curve: tuple[float, ...]

    def known(self, geometry: CameraGeometry) -> KnownCamera:
        """A camera that it has never met gets the widest bounds and the least trust of any."""
        identity = CameraIdentity.of(geometry)
        cautious = Calibration(
            spread=max(it.calibration.spread for it in self.cameras),
            outer_spread=max(it.calibration.outer_spread for it in self.cameras),
            doubt_limit=min(it.calibration.doubt_limit for it in self.cameras),
        )
        stranger = KnownCamera(camera=identity, calibration=cautious)
        return next((it for it in self.cameras if it.camera == identity), stranger)

    @classmethod
    def load(cls, folder: Path) -> "Card":
        remedy = f"{folder}: not a model; give a folder made by `guardian train`"
        return load_json(cls, folder / "card.json", remedy)

    def save(self, folder: Path) -> None:
        (folder / "card.new").write_text(self.model_dump_json(indent=1) + "\n")
        (folder / "card.new").replace(folder / "card.json")
