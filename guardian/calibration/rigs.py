"""Where calibration starts from: the sensors in a bag, their stated places and their lenses."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field

from guardian.bags.reader import Bag
from guardian.plan import FRONT_IMAGES, OTHER_IMAGES, Wiring
from guardian_core import messages as msg
from guardian_core import settings, topics
from guardian_core.camera import CameraGeometry
from guardian_core.errors import InputError
from guardian_core.frames import OPTICAL_AXES, Mounts, rigid
from guardian_core.images import image_pixels
from guardian_core.rig import Camera, Lens, Mount, Rig
from guardian_core.settings import Settings
from guardian_core.topics import Topic

_SECTIONS: dict[Topic[Any], tuple[str, str]] = {
    # The rig's key for the first sensor of each kind, and for any more.
    topics.RAW_IMU: ("imu", "others"),
    topics.RAW_FIX: ("gnss", "others"),
    topics.RAW_POINTS: ("lidar", "others"),
    topics.RAW_SCAN: ("", "others"),
    topics.RAW_RANGE: ("", "others"),
    **dict.fromkeys(FRONT_IMAGES, ("camera", "other_cameras")),
    **dict.fromkeys(OTHER_IMAGES, ("", "other_cameras")),
}


def frame_of(bag: Bag, topic: Topic[Any]) -> str:
    return next(bag.messages(topic)).header.frame_id.lstrip("/")


def recorded_rig(bag: Bag, wiring: Wiring) -> Rig:
    """From `/tf_static`. As in a replay, an IMU or antenna that it leaves out is at base_link."""
    mounts = Mounts()
    for message in bag.messages(topics.TF_STATIC):
        mounts.add(message)
    rig: dict[str, Any] = {"others": [], "other_cameras": []}
    for kind, (first, more) in _SECTIONS.items():
        for topic in map(kind.renamed, wiring.get(kind, ())):
            to_base = mounts.to_base(frame := frame_of(bag, topic))
            if to_base is None and first not in ("imu", "gnss"):
                raise InputError(
                    f"{bag.name} does not say where {frame!r} is; "
                    "give its rough mounting in a rig file, with --config"
                )
            to_base = np.eye(4) if to_base is None else to_base
            times = [record.time for record in bag.records([topic])]
            rate = round((len(times) - 1) / (times[-1] - times[0] or 1), 1) or 1
            sensor: dict[str, Any] = {"frame": frame or first, "rate": rate}
            if more == "other_cameras":
                height, width, _ = image_pixels(next(bag.messages(topic))).shape
                sensor |= {"width": width, "height": height}
                to_base = to_base @ rigid(OPTICAL_AXES.T, (0, 0, 0))
            sensor["mount"] = Mount.of(to_base)
            if first and first not in rig:
                rig[first] = sensor
            else:
                rig[more].append(sensor)
    return settings.validate(Rig, rig, bag.name)


def lens_of(bag: Bag, camera: Camera) -> CameraGeometry | None:
    """The rig's measured lens, or else the bag's CameraInfo."""
    if camera.lens:
        return CameraGeometry.of(camera)
    for name in bag.topics:
        info: msg.CameraInfo | None = next(bag.messages(topics.RAW_CAMERA_INFO.renamed(name)), None)
        if info and info.header.frame_id.lstrip("/") == camera.frame and info.k[0] > 0:
            return CameraGeometry.from_message(info, camera.to_base())
    return None


class _Matrix(Settings):
    model_config = ConfigDict(extra="ignore")

    data: tuple[float, ...]


class _CalibrationFile(Settings):
    """As ROS's camera_calibration writes it."""

    model_config = ConfigDict(extra="ignore")

    image_width: int
    image_height: int = Field(gt=0)
    camera_matrix: _Matrix
    distortion_model: str = "plumb_bob"
    distortion_coefficients: _Matrix


def with_intrinsics(rig: Rig, path: Path) -> Rig:
    """With the front camera's lens and size from a ROS calibration file."""
    file = settings.load(_CalibrationFile, path)
    matrix, distortion = file.camera_matrix.data, file.distortion_coefficients.data
    if not rig.camera:
        raise InputError("--intrinsics: the rig has no front camera; add it, or leave this out")
    if len(matrix) != 9:
        raise InputError(f"{path}: camera_matrix.data has {len(matrix)} numbers; it needs 9")
    model = file.distortion_model.lower()
    if model not in ("plumb_bob", "rational_polynomial") or len(distortion) not in (4, 5, 8):
        raise InputError(
            f"{path}: {model} with {len(distortion)} coefficients is unsupported; "
            "calibrate the camera as a pinhole"
        )
    fx, _, cx, _, fy, cy, *_ = matrix
    lens = {"fx": fx, "fy": fy, "cx": cx, "cy": cy, "distortion": distortion}
    changes = {
        "lens": settings.validate(Lens, lens, str(path)),
        "width": file.image_width,
        "height": file.image_height,
        "fov_deg": round(math.degrees(2 * math.atan2(file.image_width / 2, fx)), 1),
    }
    camera = settings.validate(Camera, rig.camera.model_dump() | changes, str(path))
    return rig.model_copy(update={"camera": camera})
