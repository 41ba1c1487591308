"""How a camera saw itself move, from corners followed between frames."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import cv2
import numpy as np
from scipy.linalg import block_diag
from scipy.spatial.transform import Rotation

from guardian.calibration.motion import CarMotion
from guardian.calibration.mounting import Odometry
from guardian_core.camera import LOWEST_MOUNT, CameraGeometry
from guardian_core.errors import InputError
from guardian_core.frames import OPTICAL_AXES, rigid
from guardian_core.images import image_pixels
from guardian_core.numeric import Floats, Pixels
from guardian_core.rig import Camera

WIDEST = 800  # pixels; wider frames are shrunk
SHORTEST_STEP, LONGEST_STEP = 0.08, 0.3  # s between the frames that are compared
CORNERS, FEWEST_CORNERS = 400, 30
PATCH = (11, 11)
ROUND_TRIP = 0.4  # pixels within which a corner must be followed back to where it was
CORNER_NOISE = 0.5  # pixels; more than it is, since neighbours err together
TOLERANCES = (6, 3, 1.5, 1, 0.5, 0.5, 0.3, 0.3)  # pixels, for each iteration in turn


def camera_odometry(
    images: Iterable[tuple[float, Any]], camera: Camera, lens: CameraGeometry, motion: CarMotion
) -> Odometry:
    seen, mount = Odometry(is_metric=False), camera.mount.matrix()
    shrink = min(1.0, WIDEST / lens.width)
    intrinsics = np.diag([shrink, shrink, 1]) @ lens.intrinsics
    intrinsics[:2, 2] += (shrink - 1) / 2
    then, before = -np.inf, np.empty((0, 0), np.uint8)
    for time, image in images:
        if time - then < SHORTEST_STEP or not motion.is_moving(np.array(time - camera.stamp_delay)):
            continue
        grey: Any = cv2.cvtColor(image_pixels(image), cv2.COLOR_BGR2GRAY)
        if grey.shape != (lens.height, lens.width):
            raise InputError(
                f"{camera.frame}'s images are {grey.shape[1]}x{grey.shape[0]} and its intrinsics "
                f"are for {lens.width}x{lens.height}; calibrate it at the size that it sends"
            )
        grey = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        if time - then < LONGEST_STEP:
            start, end = (motion.pose(it - camera.stamp_delay) @ mount for it in (then, time))
            guess = np.linalg.solve(start, end)
            pairs = _followed(before, grey, _warps(guess, mount, intrinsics))
            if len(pairs) >= FEWEST_CORNERS:
                first, second = (_rays(pairs[:, i], intrinsics, lens.distortion) for i in (0, 1))
                moved, covariance = _moved(first, second, guess, 1 / intrinsics[0, 0])
                seen.add_step(then, time, moved)
                seen.covariances.append(covariance)
        then, before = time, grey
    return seen


def _warps(moved: Floats, mount: Floats, intrinsics: Floats) -> list[Floats]:
    """From a frame's pixels to the next one's: for what is far off, and for the road."""
    to_pixels = intrinsics @ OPTICAL_AXES.T
    road = np.eye(3) + np.outer(moved[:3, 3], mount[2, :3]) / max(mount[2, 3], LOWEST_MOUNT)
    return [to_pixels @ moved[:3, :3].T @ it @ np.linalg.inv(to_pixels) for it in (np.eye(3), road)]


def _followed(before: Pixels, after: Pixels, warps: list[Floats]) -> Floats:
    """(N, 2, 2): each corner in both frames.

    A patch that changes shape is followed askew, so each corner is taken from whichever warp of the
    second frame makes it look most as it did.
    """
    corners: Any = cv2.goodFeaturesToTrack(before, CORNERS, 0.001, before.shape[1] / 70)
    if corners is None:
        return np.empty((0, 2, 2))
    follow: Any = partial(cv2.calcOpticalFlowPyrLK, nextPts=None, winSize=PATCH, maxLevel=2)
    places, errors = [], []
    for warp in warps:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        warped = cv2.warpPerspective(after, warp, before.shape[::-1], flags=flags)
        there, found, error = follow(before, warped, corners)
        back, returned, _ = follow(warped, before, there)
        kept = (found & returned).ravel() & (np.hypot(*(back - corners)[:, 0].T) < ROUND_TRIP)
        places.append(cv2.perspectiveTransform(there, warp)[:, 0])
        errors.append(np.where(kept, error.ravel(), np.inf))
    best = np.array(places)[np.argmin(errors, axis=0), np.arange(len(corners))]
    inside = (np.abs(best / before.shape[::-1] - 0.5) < 0.48).all(axis=1)
    return np.stack([corners[:, 0], best], axis=1)[inside & np.isfinite(errors).any(axis=0)]


def _rays(pixels: Floats, intrinsics: Floats, distortion: Floats) -> Floats:
    """Unit vectors (N, 3), forward, left and up."""
    slopes = cv2.undistortPoints(pixels[:, None].copy(), intrinsics, distortion).reshape(-1, 2)
    rays = np.column_stack([slopes, np.ones(len(slopes))]) @ OPTICAL_AXES.T
    return rays / np.linalg.norm(rays, axis=1, keepdims=True)


def _moved(first: Floats, second: Floats, guess: Floats, pixel: float) -> tuple[Floats, Floats]:
    """The turn and unit shift that put each pair of rays in one plane, and their covariance."""
    turn, shift = guess[:3, :3], guess[:3, 3] / np.linalg.norm(guess[:3, 3])
    for tolerance in TOLERANCES:
        turned = second @ turn.T
        across = np.cross(shift, first)
        lengths = np.linalg.norm(across, axis=1) + np.linalg.norm(np.cross(shift, turned), axis=1)
        lengths = lengths / 2 + 10 * pixel
        misfit = np.sum(across * turned, axis=1) / lengths
        sideways = np.linalg.svd(shift[None])[2][1:]
        # Without the second term a shift would be drawn to wherever the corners are densest.
        by_shift = (
            np.cross(first, turned)
            + (misfit / lengths)[:, None]
            * ((first @ shift)[:, None] * first + (turned @ shift)[:, None] * turned)
            / 2
        )
        slopes = (
            np.column_stack([np.cross(turned, across), by_shift @ sideways.T]) / lengths[:, None]
        )
        weights = 1 / (1 + (misfit / (tolerance * pixel)) ** 2)
        inverse = np.linalg.inv((slopes.T * weights**2) @ slopes + pixel**2 * np.eye(5))
        step = -inverse @ (slopes.T @ (misfit * weights**2))
        turn, shift = Rotation.from_rotvec(step[:3]).as_matrix() @ turn, shift + step[3:] @ sideways
        shift /= np.linalg.norm(shift)
    axes = block_diag(np.eye(3), sideways.T)
    return rigid(turn, shift), (CORNER_NOISE * pixel) ** 2 * axes @ inverse @ axes.T
