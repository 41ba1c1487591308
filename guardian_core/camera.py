"""A camera's calibration and mounting, taken together."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from guardian_core import messages as msg
from guardian_core.errors import InputError
from guardian_core.numeric import Floats
from guardian_core.rig import NOMINAL_CAMERA, Camera

LOWEST_MOUNT = 0.3  # m


@dataclass(frozen=True, eq=False)
class CameraGeometry:
    width: int
    height: int
    intrinsics: Floats
    """(3, 3), in pixels."""
    distortion: Floats
    """OpenCV's coefficients, or none."""
    to_base: Floats
    """(4, 4), from the optical frame to base_link."""

    @classmethod
    def ideal(cls, camera: Camera) -> "CameraGeometry":
        focal = camera.width / 2 / math.tan(math.radians(camera.fov_deg) / 2)
        centre_x, centre_y = (camera.width - 1) / 2, (camera.height - 1) / 2
        intrinsics = np.array([[focal, 0, centre_x], [0, focal, centre_y], [0, 0, 1]])
        return cls(camera.width, camera.height, intrinsics, np.zeros(5), camera.to_base())

    @classmethod
    def of(cls, camera: Camera) -> "CameraGeometry":
        """With its measured lens, where the rig has one."""
        if not (lens := camera.lens):
            return cls.ideal(camera)
        intrinsics = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
        distortion = np.array(lens.distortion)
        return cls(camera.width, camera.height, intrinsics, distortion, camera.to_base())

    @classmethod
    def from_message(cls, info: msg.CameraInfo, to_base: Floats) -> "CameraGeometry":
        if not (
            np.isfinite(info.k).all() and min(info.k[0], info.k[4], info.width, info.height) > 0
        ):
            raise InputError("the camera's CameraInfo is empty; calibrate the camera")
        distortion = np.array(info.d) if np.any(info.d) else np.zeros(5)
        if distortion.any() and (
            info.distortion_model not in ("plumb_bob", "rational_polynomial")
            or len(distortion) not in (4, 5, 8)
        ):
            raise InputError(
                f"distortion model {info.distortion_model!r} is unsupported; rectify the images"
            )
        return cls(info.width, info.height, np.reshape(info.k, (3, 3)), distortion, to_base)

    def message(self, header: msg.Header) -> msg.CameraInfo:
        return msg.CameraInfo(
            header=header,
            height=self.height,
            width=self.width,
            distortion_model="plumb_bob",
            d=self.distortion,
            k=self.intrinsics.reshape(-1),
            r=np.eye(3).reshape(-1),
            p=np.column_stack([self.intrinsics, np.zeros(3)]).reshape(-1),
            binning_x=0,
            binning_y=0,
            roi=msg.RegionOfInterest(0, 0, 0, 0, False),
        )

    @property
    def fov_deg(self) -> float:
        return math.degrees(2 * math.atan(self.width / 2 / self.intrinsics[0, 0]))

    @property
    def mount_height(self) -> float:
        """m above the road. Lower than any real camera, base_link cannot be on the ground."""
        height = float(self.to_base[2, 3])
        return height if height > LOWEST_MOUNT else NOMINAL_CAMERA.mount.z

    def project(self, directions: Floats) -> Floats:
        """Pixels (N, 2) at which the camera sees `directions` (N, 3) along base_link's axes."""
        optical = directions @ self.to_base[:3, :3]
        # Far outside the image a lens polynomial folds back on itself, so stop just beyond it.
        reach = 1.3 * np.array([self.width, self.height]) / 2 / self.intrinsics.diagonal()[:2]
        slopes = np.clip(optical[:, :2] / np.maximum(optical[:, 2:], 1e-6), -reach, reach)
        rays = np.column_stack([slopes, np.ones(len(slopes))])
        zero = np.zeros(3)
        pixels, _ = cv2.projectPoints(rays, zero, zero, self.intrinsics, self.distortion)
        return pixels.reshape(-1, 2).astype(np.float64)
