"""What kind of thing each track is, from the camera's late detections and from its size."""

from collections import deque

import numpy as np

from guardian_core import messages as msg
from guardian_core.boxes import paired
from guardian_core.frames import planar_rotation
from guardian_core.numeric import Floats
from guardian_core.odometry import Motion
from guardian_core.probability import ForwardFilter
from guardian_core.stamps import seconds

CLASSES = "vehicle", "cyclist", "pedestrian", "unknown"
# How likely the detector is to say each thing of a track of each class. It often misses the
# bicycle under a rider, and a person who walks past a parked one looks like a rider.
SAYS = {
    "car": (0.9, 0.02, 0.02, 0.1),
    "truck": (0.9, 0.02, 0.02, 0.1),
    "cyclist": (0.02, 0.6, 0.05, 0.03),
    "pedestrian": (0.02, 0.35, 0.9, 0.1),
}
SIZE_ODDS = 4.0  # by which the class that a track's size suggests is likelier than each other
MIX_UP = 0.02  # the chance that a track has slipped to another object between two detections
MEMORY = 3.0  # s by which detections may be late
NEAREST_SCAN = 0.15  # s from the frame
OVERLAP = 0.3  # intersection over union; a lidar's box covers only the faces that it sees
_TRANSITIONS = (1 - MIX_UP) * np.eye(len(CLASSES)) + MIX_UP / len(CLASSES)
_CORNERS = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) / 2


class Classifier:
    def __init__(self) -> None:
        self._past: deque[tuple[float, Motion, list[msg.Track]]] = deque()
        self._beliefs: dict[int, ForwardFilter] = {}

    def remember(self, time: float, motion: Motion, tracks: list[msg.Track]) -> None:
        self._past.append((time, motion, tracks))
        while abs(time - self._past[0][0]) > MEMORY:
            self._past.popleft()

    def observe(self, seen: msg.DetectionArray) -> None:
        """Pairs detections with the tracks as they were when the frame was taken."""
        if not (seen.calibrated and self._past):
            return
        taken = seconds(seen.header.stamp)
        time, motion, tracks = min(self._past, key=lambda it: abs(it[0] - taken))
        if abs(taken - time) > NEAREST_SCAN:
            return
        sights = np.array([_sight(it, motion, taken - time, seen.viewpoint) for it in tracks])
        users = [it for it in seen.detections if it.label in SAYS and np.isfinite(it.sight).all()]
        for track, user in paired(sights, np.array([it.sight for it in users]), OVERLAP):
            unknown = ForwardFilter(np.full(len(CLASSES), 1 / len(CLASSES)), _TRANSITIONS)
            self._beliefs.setdefault(tracks[track].id, unknown).step(SAYS[users[user].label])
        alive = {it.id for _, _, tracks in self._past for it in tracks}
        self._beliefs = {number: it for number, it in self._beliefs.items() if number in alive}

    def label(self, number: int, by_size: str) -> str:
        """Size counts once, however many scans have measured it."""
        if number not in self._beliefs:
            return by_size
        prior = [SIZE_ODDS if it == by_size != "unknown" else 1.0 for it in CLASSES]
        return CLASSES[int(np.argmax(self._beliefs[number].belief * prior))]


def _sight(track: msg.Track, motion: Motion, dt: float, viewpoint: Floats) -> Floats:
    """Its box as in a `Detection`, `dt` later. That of a track which is not ahead is empty."""
    centre = np.add((track.x, track.y), np.multiply(dt, (track.vx - motion.speed, track.vy)))
    corners = centre + _CORNERS * (track.length, track.width) @ planar_rotation(track.yaw).T
    x, y = (corners @ planar_rotation(motion.yaw_rate * dt) - viewpoint[:2]).T
    if x.min() <= 0:
        return np.zeros(4)
    rightwards = -np.arctan2(y, x)
    downwards = np.arctan2(viewpoint[2] - np.array([[track.height], [0.0]]), np.hypot(x, y))
    return np.array([rightwards.min(), downwards.min(), rightwards.max(), downwards.max()])
