"""Array types, and the decorator that compiles a hot loop."""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Pixels = NDArray[np.uint8]

GRAVITY = 9.81  # m/s^2
KMH = 1 / 3.6  # m/s

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compiles with numba, cached on disk.

    Inlining spares an atomic reference count for every array that a helper is passed. There is no
    fast-math: it would optimise the checks for NaN away.
    """
    return cast(_Function, numba.njit(cache=True, error_model="numpy", forceinline=True)(function))


def clamp(value: float, lower: float, upper: float) -> float:
    return min(max(value, lower), upper)


def running_length(points: Floats) -> Floats:
    """(N,) along a polyline of (N, D) points."""
    return np.append(0.0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))


def all_finite(*values: float) -> bool:
    return all(map(math.isfinite, values))
