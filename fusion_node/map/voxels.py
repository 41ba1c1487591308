"""A map of cubes, each summarised by the plane or the pole that its points form."""

import math

import numpy as np

from guardian_core.numeric import Bools, Floats, Ints, kernel

VOXEL = 1.0  # m
EMPTY = -1
FEWEST_POINTS = 8
THICKEST = 0.07  # m of standard deviation across a plane
THICKEST_POLE = 0.16
NARROWEST = (
    0.1  # m along a plane's shorter side; less is one beam's trace, which moves with the car
)
_BITS = 21  # of a key for each axis: a thousand kilometres either way

MEAN, WEIGHT, UPRIGHT = slice(0, 3), slice(3, 12), 12
"""Columns of a surface: a point on it, the 3x3 projection across it, and 1 unless a floor."""
SURFACE_COLUMNS = 13


class VoxelMap:
    """An open-addressing hash table, as kernels need one that they can read quickly."""

    def __init__(self, capacity: int = 1 << 16) -> None:
        self.keys = np.full(capacity, EMPTY, np.int64)
        self.moments = np.zeros((capacity, 10))
        """The count, and sums of the points and their products, from the voxel's corner."""
        self.size = 0
        self._surfaces = np.zeros((capacity, SURFACE_COLUMNS))
        self._changed, self._any_changed = np.zeros(capacity, np.bool_), False

    @property
    def surfaces(self) -> Floats:
        """Fitted only when they are read, as that costs far more than adding points."""
        if self._any_changed:
            _fit_changed(self.keys, self.moments, self._surfaces, self._changed)
            self._any_changed = False
        return self._surfaces

    @classmethod
    def of(cls, keys: Ints, moments: Floats) -> "VoxelMap":
        voxels = cls(1 << max(10, (3 * len(keys)).bit_length()))
        return voxels._filled(keys, moments)

    def contents(self) -> tuple[Ints, Floats]:
        used = self.keys != EMPTY
        return self.keys[used], self.moments[used]

    def add(self, points: Floats) -> "VoxelMap":
        """Adds (N, 3) points in the map's frame. Returns the map, which may have been moved."""
        voxels = self
        while 2 * (voxels.size + len(points)) > len(voxels.keys):
            voxels = VoxelMap(2 * len(voxels.keys))._filled(*voxels.contents())
        voxels.size += _add(voxels.keys, voxels.moments, voxels._changed, points)
        voxels._any_changed = True
        return voxels

    def _filled(self, keys: Ints, moments: Floats) -> "VoxelMap":
        """Fits at once, so that a car's first scan does not wait for a whole map's surfaces."""
        self.size = len(keys)
        _restore(self.keys, self.moments, self._surfaces, keys, moments)
        return self


@kernel
def key_of(x: float, y: float, z: float) -> int:
    """The ground is at about z = 0, so heights are offset to keep it from lying on a boundary."""
    half = 1 << (_BITS - 1)
    i, j, k = (
        math.floor(x / VOXEL) + half,
        math.floor(y / VOXEL) + half,
        math.floor(z / VOXEL + 0.7) + half,
    )
    return (i << 2 * _BITS) | (j << _BITS) | k


@kernel
def slot_of(keys: Ints, key: int) -> int:
    """Where the key is, or the empty slot where it would go."""
    slot = ((key * 0x2545F4914F6CDD1D) >> 32) & (len(keys) - 1)
    while keys[slot] != key and keys[slot] != EMPTY:
        slot = (slot + 1) & (len(keys) - 1)
    return slot


@kernel
def _corner(key: int) -> tuple[float, float, float]:
    half, mask = 1 << (_BITS - 1), (1 << _BITS) - 1
    return (
        ((key >> 2 * _BITS) - half) * VOXEL,
        ((key >> _BITS & mask) - half) * VOXEL,
        ((key & mask) - half) * VOXEL,
    )


@kernel
def _add(keys: Ints, moments: Floats, changed: Bools, points: Floats) -> int:
    added = 0
    for i in range(len(points)):
        key = key_of(points[i, 0], points[i, 1], points[i, 2])
        slot = slot_of(keys, key)
        added += keys[slot] == EMPTY
        keys[slot], changed[slot] = key, True
        a, b, c = _corner(key)
        x, y, z = points[i, 0] - a, points[i, 1] - b, points[i, 2] - c
        for column, term in enumerate((1.0, x, y, z, x * x, x * y, x * z, y * y, y * z, z * z)):
            moments[slot, column] += term
    return added


@kernel
def _fit_changed(keys: Ints, moments: Floats, surfaces: Floats, changed: Bools) -> None:
    for slot in np.flatnonzero(changed):
        _summarise(keys[slot], moments[slot], surfaces[slot])
        changed[slot] = False


@kernel
def _restore(
    keys: Ints, moments: Floats, surfaces: Floats, saved_keys: Ints, saved: Floats
) -> None:
    for key, row in zip(saved_keys, saved):  # noqa: B905 - numba's zip has no `strict`
        slot = slot_of(keys, key)
        keys[slot], moments[slot] = key, row
        _summarise(key, row, surfaces[slot])


@kernel
def _summarise(key: int, sums: Floats, surface: Floats) -> None:
    surface[:] = 0.0
    if sums[0] < FEWEST_POINTS:
        return
    mean, (xx, xy, xz, yy, yz, zz) = sums[1:4] / sums[0], sums[4:] / sums[0]
    variances, axes = np.linalg.eigh(
        np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]) - np.outer(mean, mean)
    )
    surface[MEAN] = mean + np.array(_corner(key))
    if variances[0] < THICKEST**2 and variances[1] > NARROWEST**2:
        surface[WEIGHT] = np.outer(axes[:, 0], axes[:, 0]).ravel()
        surface[UPRIGHT] = abs(axes[2, 0]) < 0.7
    elif (
        variances[1] < THICKEST_POLE**2
        and variances[2] > 2 * variances[1]
        and abs(axes[2, 2]) > 0.9
    ):
        surface[WEIGHT] = (np.eye(3) - np.outer(axes[:, 2], axes[:, 2])).ravel()
        surface[UPRIGHT] = 1.0
