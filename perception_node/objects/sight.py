"""From places in a frame to the directions in which the camera sees them."""

import cv2
import numpy as np

from guardian_core.camera import CameraGeometry
from guardian_core.numeric import Floats


def edge_rays(box: Floats, geometry: CameraGeometry) -> Floats:
    """(4, 3) along base_link's axes, through the middle of each edge of a box of shares.

    Each reaches 1 m along the optical axis.
    """
    (left, top, right, bottom), (x, y) = box, (box[:2] + box[2:]) / 2
    shares = np.array([(left, y), (x, top), (right, y), (x, bottom)])
    pixels = shares * (geometry.width, geometry.height) - 0.5
    slopes = cv2.undistortPoints(pixels[:, None], geometry.intrinsics, geometry.distortion)
    return np.column_stack([slopes.reshape(4, 2), np.ones(4)]) @ geometry.to_base[:3, :3].T


def sight(box: Floats, geometry: CameraGeometry) -> Floats:
    """The box in rad rightwards of ahead, and downwards."""
    x, y, z = edge_rays(box, geometry).T
    return -np.where([True, False] * 2, np.arctan2(y, x), np.arctan2(z, np.hypot(x, y)))
