"""A model's `card.json`: what it learned from, how it is calibrated and where it may steer."""

import math

from guardian_core.camera import CameraGeometry
from guardian_core.settings import Settings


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
