"""Finds the pose at which a scan lies on a map's surfaces, by robust Gauss-Newton."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from fusion_node.map.voxels import EMPTY, UPRIGHT, VoxelMap, key_of, slot_of
from guardian_core.frames import planar_pose
from guardian_core.numeric import Floats, Ints, kernel

REACH = 60.0  # m
SCALES = (0.5, 0.3, 0.2, 0.1, 0.1, 0.05, 0.05, 0.05)  # m of error that each iteration tolerates
RAISED = 0.5  # m; the ground matches anywhere, so only what is above this shows where the car is
CLOSE = 0.15  # m
POINT_SIGMA = 0.4  # m; far more than the lidar's noise, since neighbouring points err together
SEARCH_STEP, SEARCH_TURN = 0.4, 0.015  # m and rad
SEARCH_POINTS = 250


class Match(NamedTuple):
    pose: Floats
    """(4, 4), from base_link to the map."""
    covariance: Floats
    """(3, 3), of x, y and yaw."""
    agreement: float
    """Raised points on an upright surface, over those plus any that contradict the map."""
    support: int
    """How many are on one."""


@kernel
def thinned(points: Floats, cell: float) -> Floats:
    """One of the points in each cube within REACH, with larger cubes on the plentiful ground."""
    keys = np.full(1 << 17, EMPTY, np.int64)
    kept = np.empty((len(keys) // 2, 3))
    count = 0
    for i in range(0, len(points), 1 + len(points) // 40_000):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        size = 2 * cell if z < 0.3 else cell
        if x * x + y * y < REACH**2 and count < len(kept):
            key = key_of(x / size, y / size, z / size)
            slot = slot_of(keys, key)
            if keys[slot] == EMPTY:
                keys[slot], kept[count] = key, (x, y, z)
                count += 1
    return kept[:count]


def refine(voxels: VoxelMap, points: Floats, guess: Floats) -> Match:
    """From a guess that is right to a few tenths of a metre."""
    pose = guess.copy()
    for scale in SCALES:
        information, gradient, near, close = _linearise(
            voxels.keys, voxels.surfaces, points, pose, scale
        )
        information += np.eye(6)  # where nothing constrains it, it stays as guessed
        step = np.linalg.solve(information, gradient)
        pose[:3, 3] += step[:3]
        pose[:3, :3] = Rotation.from_rotvec(step[3:]).as_matrix() @ pose[:3, :3]
    planar = np.ix_([0, 1, 5], [0, 1, 5])
    return Match(
        pose, POINT_SIGMA**2 * np.linalg.inv(information)[planar], close / max(near, 1), close
    )


def search(voxels: VoxelMap, points: Floats, guess: Floats, radius: float, turn: float) -> Match:
    """From a guess that may be `radius` metres and `turn` radians out."""
    raised = points[
        (points[:, 2] > RAISED) & (np.hypot(points[:, 0], points[:, 1]) < REACH * 2 / 3)
    ]
    raised = raised[:: 1 + len(raised) // SEARCH_POINTS]
    shifts = SEARCH_STEP * np.arange(-(steps := math.ceil(radius / SEARCH_STEP)), steps + 1)
    best_score, best = -1.0, guess
    for yaw in SEARCH_TURN * np.arange(-(turns := math.ceil(turn / SEARCH_TURN)), turns + 1):
        pose = guess @ planar_pose(0.0, 0.0, yaw)
        scores = _scores(
            voxels.keys, voxels.surfaces, raised @ pose[:3, :3].T + pose[:3, 3], shifts
        )
        if scores.max() > best_score:
            pose[:2, 3] += shifts[list(np.unravel_index(scores.argmax(), scores.shape))]
            best_score, best = scores.max(), pose
    return refine(voxels, points, best)


@kernel
def _misfit(surface: Floats, x: float, y: float, z: float) -> tuple[float, float, float]:
    """The shortest way from a point to a surface."""
    a, b, c = surface[0] - x, surface[1] - y, surface[2] - z
    return (
        surface[3] * a + surface[4] * b + surface[5] * c,
        surface[6] * a + surface[7] * b + surface[8] * c,
        surface[9] * a + surface[10] * b + surface[11] * c,
    )


@kernel
def _scores(keys: Ints, surfaces: Floats, points: Floats, shifts: Floats) -> Floats:
    scores = np.zeros((len(shifts), len(shifts)))
    for i, east in enumerate(shifts):
        for j, north in enumerate(shifts):
            for k in range(len(points)):
                x, y, z = points[k, 0] + east, points[k, 1] + north, points[k, 2]
                slot = slot_of(keys, key_of(x, y, z))
                if keys[slot] != EMPTY and surfaces[slot, UPRIGHT]:
                    a, b, c = _misfit(surfaces[slot], x, y, z)
                    scores[i, j] += 1 / (1 + (a * a + b * b + c * c) / SEARCH_STEP**2)
    return scores


@kernel
def _linearise(
    keys: Ints, surfaces: Floats, points: Floats, pose: Floats, scale: float
) -> tuple[Floats, Floats, int, int]:
    """The normal equations for a shift and a turn about the car, and counts for `Match`."""
    information, gradient, slopes = np.zeros((6, 6)), np.zeros(6), np.empty((3, 6))
    near = close = 0
    arms = points @ np.ascontiguousarray(pose[:3, :3].T)
    for i in range(len(points)):
        u, v, w = arms[i, 0], arms[i, 1], arms[i, 2]
        x, y, z = u + pose[0, 3], v + pose[1, 3], w + pose[2, 3]
        slot, is_raised = slot_of(keys, key_of(x, y, z)), points[i, 2] > RAISED
        surface = surfaces[slot]
        near += is_raised and keys[slot] == EMPTY
        if surface[3] + surface[7] + surface[11] == 0:
            continue
        misfit = _misfit(surface, x, y, z)
        squared = misfit[0] ** 2 + misfit[1] ** 2 + misfit[2] ** 2
        if is_raised and surface[UPRIGHT]:
            near, close = near + 1, close + (squared < CLOSE**2)
        weight = (
            1 / (1 + squared / scale**2) ** 2
        )  # Geman-McClure: traffic that has changed drops out
        for row in range(3):
            a, b, c = surface[3 + 3 * row], surface[4 + 3 * row], surface[5 + 3 * row]
            slopes[row] = a, b, c, v * c - w * b, w * a - u * c, u * b - v * a
        for j in range(6):
            gradient[j] += weight * (
                slopes[0, j] * misfit[0] + slopes[1, j] * misfit[1] + slopes[2, j] * misfit[2]
            )
            for k in range(6):
                information[j, k] += weight * (
                    slopes[0, j] * slopes[0, k]
                    + slopes[1, j] * slopes[1, k]
                    + slopes[2, j] * slopes[2, k]
                )
    return information, gradient, near, close
