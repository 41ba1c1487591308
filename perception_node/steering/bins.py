"""The curvatures among which the network chooses: fine for a motorway, wide for a junction."""

import numpy as np

from guardian_core.numeric import Floats

COUNT = 81
LIMIT = 0.2  # 1/m: a car's tightest turn
_KNEE = 0.004  # 1/m: bins are evenly spaced below this and in proportion above it
_STEP = np.arcsinh(LIMIT / _KNEE) / (COUNT // 2)


def curvature_at(position: Floats) -> Floats:
    return _KNEE * np.sinh(_STEP * (position - COUNT // 2))


def position_of(curvature: Floats) -> Floats:
    """The bin number, with a fraction."""
    return np.arcsinh(np.clip(curvature, -LIMIT, LIMIT) / _KNEE) / _STEP + COUNT // 2


CENTRES = curvature_at(np.arange(COUNT, dtype=float))
