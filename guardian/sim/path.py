"""A curve on the ground, and places measured along and beside it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from guardian_core.numeric import Floats, kernel

SPACING = 0.5  # m between samples: a chord of the tightest turn is 3 mm from its arc


class Pose(NamedTuple):
    x: float
    y: float
    yaw: float

    def ahead(self, forward: float, left: float = 0.0, turn: float = 0.0) -> "Pose":
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        x, y = self.x + cos * forward - sin * left, self.y + sin * forward + cos * left
        return Pose(x, y, self.yaw + turn)


@dataclass(frozen=True)
class Path:
    samples: Floats
    """(N, 4): distance along, x, y and an unwrapped yaw."""

    @classmethod
    def arc(cls, start: Pose, length: float, curvature: float = 0.0) -> "Path":
        along = np.linspace(0.0, length, max(2, math.ceil(length / SPACING) + 1))
        turned = curvature * along
        chord = along * np.sinc(turned / math.tau)
        x = start.x + chord * np.cos(start.yaw + turned / 2)
        y = start.y + chord * np.sin(start.yaw + turned / 2)
        return cls(np.column_stack([along, x, y, start.yaw + turned]))

    @classmethod
    def joined(cls, paths: "list[Path]") -> "Path":
        starts = np.cumsum([path.length for path in paths])
        rest = [
            np.add(p.samples[1:], (s, 0, 0, 0)) for p, s in zip(paths[1:], starts, strict=False)
        ]
        return cls(np.vstack([paths[0].samples, *rest]))

    @property
    def length(self) -> float:
        return float(self.samples[-1, 0])

    @property
    def end(self) -> Pose:
        return self.pose(self.length)

    def pose(self, along: float, left: float = 0.0) -> Pose:
        """Past either end the path carries straight on."""
        return Pose(*_pose_at(self.samples, along)).ahead(0.0, left)

    def locate(self, x: float, y: float, near: float) -> tuple[float, float]:
        """The distance along and to the left of a point that is roughly `near` metres along."""
        for _ in range(3):
            foot = self.pose(near)
            cos, sin = math.cos(foot.yaw), math.sin(foot.yaw)
            near += cos * (x - foot.x) + sin * (y - foot.y)
        return near, cos * (y - foot.y) - sin * (x - foot.x)

    def curvatures(self) -> Floats:
        return np.gradient(self.samples[:, 3], self.samples[:, 0])


@kernel
def _pose_at(samples: Floats, along: float) -> tuple[float, float, float]:
    after = min(max(int(np.searchsorted(samples[:, 0], along)), 1), len(samples) - 1)
    a, b = samples[after - 1], samples[after]
    share = (along - a[0]) / (b[0] - a[0])
    yaw = a[3] + min(max(share, 0.0), 1.0) * (b[3] - a[3])
    return a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2]), yaw
