"""What really happened in a simulated drive. It goes to a file, and never to a topic."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path

import cv2
import numpy as np

from guardian.sim.kit import Kit
from guardian.sim.path import Pose
from guardian.sim.raycast import BOTTOM
from guardian.sim.world import World
from guardian_core.car import Body, Car
from guardian_core.numeric import Floats

FORMAT_VERSION = 1
FILE_NAME = "truth.npz"
OVER_THE_EDGE = 0.1  # m by which a tyre may leave the surface, as in Euro NCAP's road-edge test

CAR = np.dtype(
    [
        (name, float)
        for name in (
            "time", "x", "y", "yaw", "speed", "along", "offset", "attentive", "off_road",
            "touching", "steering_enabled", "speed_enabled", "frames_heard",
        )
    ]
)  # fmt: skip


@dataclass(frozen=True)
class Truth:
    car: np.typing.NDArray[np.void]
    """(T,) of CAR. `offset` is metres left of the lane's middle."""
    actors: Floats
    """(T, A, 5): x, y, yaw, length and width."""
    road: Floats
    """(N, 4): both ends of each piece of centre line."""
    edge: Floats
    """m from the centre line to the end of the surface."""

    @property
    def collisions(self) -> int:
        return _onsets(self.car["touching"])

    @property
    def road_departures(self) -> int:
        return _onsets(self.car["off_road"])

    @property
    def crashed(self) -> bool:
        return bool(self.collisions or self.road_departures)

    @property
    def impact_speed(self) -> float:
        """m/s of the car at its first contact, or 0."""
        return float(self.car["speed"][np.argmax(self.car["touching"])]) * bool(self.collisions)

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / FILE_NAME, format_version=FORMAT_VERSION, **asdict(self))

    @classmethod
    def load(cls, folder: Path) -> "Truth | None":
        if not (folder / FILE_NAME).exists():
            return None
        with np.load(folder / FILE_NAME) as arrays:
            return cls(arrays["car"], arrays["actors"], arrays["road"], arrays["edge"])


class Referee:
    def __init__(self, world: World, car: Car) -> None:
        self._world, self._car = world, car
        self._solid = world.scenery[world.scenery[:, BOTTOM] < car.body.height, :5]
        self._rows: list[tuple[float, ...]] = []
        self._actors: list[Floats] = []
        self.along = 0.0
        self.off_road = self.touching = False

    def watch(self, time: float, pose: Pose, speed: float, attentive: bool, kit: Kit) -> None:
        road, body = self._world.road, self._car.body
        self.along, left = road.route.locate(pose.x, pose.y, self.along)
        axles, sides = (0.0, self._car.steering.wheelbase), (-body.width / 2, body.width / 2)
        tyres = np.array([pose.ahead(axle, side)[:2] for axle in axles for side in sides])
        self.off_road = bool(road.beyond_edge(tyres).max() > OVER_THE_EDGE)

        actors = np.reshape([(*it.pose, *it.size) for it in self._world.actors], (-1, 5))
        others = np.vstack([actors, self._solid]) if self.off_road else actors
        near = others[np.hypot(others[:, 0] - pose.x, others[:, 1] - pose.y) < 15]
        self.touching = any(overlap(outline(pose, body), tuple(other)) for other in near)

        flags = (
            attentive,
            self.off_road,
            self.touching,
            kit.steering_enabled,
            kit.speed_enabled,
            kit.frames_heard,
        )
        self._rows.append((time, *pose, speed, self.along, left - road.lane_offset, *flags))
        self._actors.append(actors)

    def truth(self) -> Truth:
        road = self._world.road
        return Truth(
            np.array(self._rows, CAR),
            np.array(self._actors),
            road.segments[:, :4],
            np.array(road.edge),
        )


def outline(pose: Pose, body: Body) -> tuple[float, ...]:
    return *pose.ahead((body.front - body.rear) / 2), body.front + body.rear, body.width


def overlap(first: tuple[float, ...], second: tuple[float, ...]) -> bool:
    """Of two rectangles: x, y, yaw, length and width."""
    x0, y0 = first[:2]  # OpenCV works in single precision
    a, b = (
        ((x - x0, y - y0), (length, width), math.degrees(yaw))
        for x, y, yaw, length, width in (first, second)
    )
    return cv2.rotatedRectangleIntersection(a, b)[0] != cv2.INTERSECT_NONE


def _onsets(flags: Floats) -> int:
    return int(np.count_nonzero(np.diff(flags, prepend=0) > 0))
