"""The sensors on a car: where they are mounted and, for the simulator, what they are like."""

import math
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

    @classmethod
    def of(cls, matrix: Floats) -> "Mount":
        """Rounded to a millimetre and a thousandth of a degree."""
        angles = Rotation.from_matrix(matrix[:3, :3]).as_euler("xyz", degrees=True)
        values = (round(float(it), 3) + 0.0 for it in (*matrix[:3, 3], *angles))
        return cls(**dict(zip(cls.model_fields, values, strict=True)))


class Sensor(Settings):
    frame: str = Field(min_length=1)
    mount: Mount
    rate: float = Field(10.0, gt=0, le=1000)
    """Hz"""
    stamp_delay: float = Field(0.0, ge=-0.5, le=0.5)
    """s by which its stamps are later than its measurements. The stack takes that off."""

    def to_base(self) -> Floats:
        """The transform of points in `frame` to base_link."""
        return self.mount.matrix()


class Lens(Settings):
    """A camera's intrinsics in pixels, and OpenCV's distortion coefficients."""

    fx: float = Field(gt=0)
    fy: float = Field(gt=0)
    cx: float
    cy: float
    distortion: tuple[float, ...] = Field((0.0,) * 5, min_length=4, max_length=8)


class Camera(Sensor):
    """Its `frame` is the optical one: x right, y down, z forward."""

    width: int = Field(640, ge=32, le=4096)
    height: int = Field(480, ge=32, le=4096)
    fov_deg: float = Field(60.0, ge=10, le=140)
    """Horizontal field of view."""
    lens: Lens | None = None
    """From `guardian calibrate --intrinsics`, for a camera whose CameraInfo is not read."""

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


class Chassis(Settings):
    """What `guardian calibrate` found out about this very car. It overrides the vehicle file."""

    wheel_scale: float = Field(1.0, ge=0.8, le=1.2)
    """True speed over reported speed."""
    steering_offset_deg: float = Field(0.0, ge=-30, le=30)
    """What the steering wheel's angle reads when the car goes straight."""
    steering_ratio: float | None = Field(None, gt=1, le=40)
    understeer: float | None = Field(None, ge=0, le=0.02)
    """rad more at the road wheels for each m/s^2 sideways"""

    @property
    def steering_offset(self) -> float:
        return math.radians(self.steering_offset_deg)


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
    chassis: Chassis = Chassis()
    stopped_car_range: float | None = Field(None, gt=0, le=300)
    """m from the bumper at which a stopped car was seen to be tracked, in place of an estimate."""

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
