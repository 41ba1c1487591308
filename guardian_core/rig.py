"""The sensors on a car: where they are mounted and, for the simulator, what they are like."""

from typing import Literal

from pydantic import Field
from scipy.spatial.transform import Rotation

from guardian_core.frames import OPTICAL_AXES, rigid
from guardian_core.numeric import Floats
from guardian_core.settings import Settings


class Mount(Settings):
    """Metres and degrees from base_link, for axes that point forward, left and up."""

    x: float = Field(0.0, ge=-20, le=20)
    y: float = Field(0.0, ge=-5, le=5)
    z: float = Field(0.0, ge=-1, le=6)
    roll_deg: float = Field(0.0, ge=-180, le=180)
    pitch_deg: float = Field(0.0, ge=-90, le=90)
    """Positive looks down."""
    yaw_deg: float = Field(0.0, ge=-180, le=180)

    def matrix(self) -> Floats:
        angles = (self.roll_deg, self.pitch_deg, self.yaw_deg)
        rotation = Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
        return rigid(rotation, (self.x, self.y, self.z))


class Sensor(Settings):
    frame: str = Field(min_length=1)
    mount: Mount
    rate: float = Field(10.0, gt=0, le=100)
    """Hz"""

    def to_base(self) -> Floats:
        """The transform of points in `frame` to base_link."""
        return self.mount.matrix()


class Camera(Sensor):
    """Its `frame` is the optical one: x right, y down, z forward."""

    width: int = Field(640, ge=32, le=4096)
    height: int = Field(480, ge=32, le=4096)
    fov_deg: float = Field(60.0, ge=10, le=140)
    """Horizontal field of view."""

    def to_base(self) -> Floats:
        return self.mount.matrix() @ rigid(OPTICAL_AXES, (0.0, 0.0, 0.0))


class Lidar(Sensor):
    beams: int = Field(32, ge=2, le=128)
    columns: int = Field(1200, ge=90, le=4096)
    """Firings in one turn."""
    reach: float = Field(100.0, ge=5, le=150)
    """m"""


class Ranger(Sensor):
    """A planar scanner, or an ultrasonic sensor."""

    fov_deg: float = Field(60.0, ge=1, le=359)
    beams: int = Field(15, ge=2, le=4096)
    reach: float = Field(3.0, ge=0.5, le=150)
    """m"""


class Rig(Settings):
    version: Literal[1] = 1
    camera: Camera | None = None
    lidar: Lidar | None = None
    imu: Sensor | None = None
    gnss: Sensor | None = None
    scanners: tuple[Ranger, ...] = ()
    ultrasound: tuple[Ranger, ...] = ()
    others: tuple[Sensor, ...] = ()
    """The frames of any further lidars and radar, which are not simulated."""
    other_cameras: tuple[Camera, ...] = ()

    @property
    def sensors(self) -> list[Sensor]:
        main = (self.camera, self.lidar, self.imu, self.gnss)
        return [
            *filter(None, main),
            *self.scanners,
            *self.ultrasound,
            *self.others,
            *self.other_cameras,
        ]


NOMINAL_CAMERA = Camera(frame="camera_optical", mount=Mount(x=1.9, z=1.2), fov_deg=24)
"""Assumed where nothing is known: level, and as narrow as the shipped model's one real camera."""
