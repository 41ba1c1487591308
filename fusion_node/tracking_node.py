"""The node that turns obstacles and radar targets into tracks."""

import math

import numpy as np

from fusion_node.association import (
    BOX_COLUMNS,
    CUT_X,
    LENGTH,
    POSITION_SIGMA,
    YAW,
    mark_cuts,
)
from fusion_node.classes import Classifier
from fusion_node.track_filter import Tracks
from fusion_node.tracker import Tracker
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.car import Body
from guardian_core.frames import BASE_LINK, Mounts, planar_pose, planar_rotation, wrap_angle
from guardian_core.node import Node, NoParameters, Output, on
from guardian_core.numeric import Bools, Floats
from guardian_core.odometry import Motion, RecentMotion
from guardian_core.stamps import seconds

LONGEST_GAP = 1.0  # s between measurements, after which old tracks say nothing
MEASURED = 7  # of the columns of `ObstacleArray.boxes`; the last tells a structure
_STRUCTURE_COVARIANCE = np.diag([POSITION_SIGMA**2] * 2 + [0.0] * 2).reshape(-1)


class TrackingNode(Node[NoParameters]):
    """Tracks in `odom`, so that velocities are over the ground, and publishes in base_link."""

    tracks = Output(topics.TRACKS)

    def __init__(self, parameters: NoParameters, body: Body, has_lidar: bool) -> None:
        """It publishes with each lidar scan or, on a car with no lidar, with each radar sweep."""
        super().__init__(parameters)
        self._bumper, self._has_lidar = planar_pose(body.front, 0.0, 0.0), has_lidar
        self._tracker, self._motion, self._mounts = Tracker(), RecentMotion(), Mounts()
        self._classifier, self._time = Classifier(), -math.inf

    def warm_up(self) -> None:
        boxes = _in_odom(
            np.ones((1, MEASURED)),
            np.ones(4, np.float32),
            Motion(0, 0, 0, 0, 0),
        )
        scratch = Tracker()
        scratch.observe_boxes(boxes, boxes, np.zeros(0, bool))
        scratch.predict(0.0)
        scratch.observe_radar(np.ones((2, 2)), np.ones((2, 2)), np.ones(2))
        scratch.estimates(0.0)

    @on(topics.TF_STATIC)
    def handle_mountings(self, message: msg.TFMessage) -> None:
        self._mounts.add(message)

    @on(topics.ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        self._motion.add(odometry)

    @on(topics.OBSTACLES)
    def handle_obstacles(self, scan: msg.ObstacleArray) -> None:
        if not (motion := self._advance(scan.header)):
            return
        rows = scan.boxes.reshape(-1, MEASURED + 1)
        walls, movable = (rows[rows[:, MEASURED] == flag, :MEASURED] for flag in (1, 0))
        free = scan.free_ranges.copy()  # writeable wherever it came from, so that one kernel serves
        boxes, fixed = (_in_odom(it, free, motion) for it in (movable, walls))
        self._tracker.observe_boxes(boxes, fixed, self._hidden(free, motion))
        self._publish(scan.header, motion, walls)

    @on(topics.RADAR_TARGETS)
    def handle_radar(self, sweep: msg.RadarTargetArray) -> None:
        if not (motion := self._advance(sweep.header)):
            return
        mounting = self._mounts.to_base(sweep.header.frame_id)
        pose = motion.matrix() @ (self._bumper if mounting is None else mounting)
        targets = np.reshape([(it.x, it.y, it.closing_speed) for it in sweep.targets], (-1, 3))
        targets = targets[np.isfinite(targets).all(axis=1) & (targets[:, 0] > 0)]
        sights = targets[:, :2] @ pose[:2, :2].T
        bearings = sights / np.linalg.norm(sights, axis=1, keepdims=True)
        own = bearings @ planar_rotation(motion.yaw)[:, 0] * motion.speed
        self._tracker.observe_radar(sights + pose[:2, 3], bearings, own - targets[:, 2])
        if not self._has_lidar:
            self._publish(sweep.header, motion, np.empty((0, MEASURED)))

    @on(topics.DETECTIONS)
    def handle_detections(self, detections: msg.DetectionArray) -> None:
        self._classifier.observe(detections)

    def _advance(self, header: msg.Header) -> Motion | None:
        time = seconds(header.stamp)
        if motion := self._motion.at(time):
            dt, self._time = time - self._time, time
            if abs(dt) < LONGEST_GAP:
                self._tracker.predict(dt)
            else:
                self._tracker.tracks = self._tracker.tracks[:0]
        return motion

    def _hidden(self, free_ranges: Floats, motion: Motion) -> Bools:
        """Which tracks have something else between them and the car."""
        boxes = self._tracker.tracks["box"]
        x, y = ((boxes[:, :2] - motion[:2]) @ planar_rotation(motion.yaw)).T
        sectors = ((np.arctan2(y, x) / math.tau + 0.5) * len(free_ranges)).astype(int) % len(
            free_ranges
        )
        return free_ranges[sectors] < np.hypot(x, y) - boxes[:, LENGTH] / 2 - 1.0

    def _publish(self, header: msg.Header, motion: Motion, walls: Floats) -> None:
        tracks, rotation = self._tracker.estimates(motion.yaw), planar_rotation(motion.yaw)
        both = np.kron(np.eye(2), rotation)
        tracks["box"][:, :2] = (tracks["box"][:, :2] - motion[:2]) @ rotation
        tracks["box"][:, YAW] -= motion.yaw
        tracks["velocity"] = tracks["velocity"] @ rotation
        tracks["covariance"] = both.T @ tracks["covariance"] @ both
        movable = _track_messages(tracks, self._classifier)
        self._classifier.remember(self._time, motion, movable)
        messages = movable + [_structure(*it) for it in walls.tolist()]
        self.tracks.publish(msg.TrackArray(msg.Header(header.stamp, BASE_LINK), messages))


def _in_odom(obstacles: Floats, free_ranges: Floats, motion: Motion) -> Floats:
    boxes, rotation = np.zeros((len(obstacles), BOX_COLUMNS)), planar_rotation(motion.yaw)
    boxes[:, :MEASURED] = obstacles
    mark_cuts(boxes, free_ranges)
    boxes[:, :2] = boxes[:, :2] @ rotation.T + motion[:2]
    boxes[:, CUT_X:] = boxes[:, CUT_X:] @ np.kron(np.eye(2), rotation.T)
    boxes[:, YAW] += motion.yaw
    return boxes


def _track_messages(tracks: Tracks, classifier: Classifier) -> list[msg.Track]:
    covariances = tracks["covariance"].reshape(-1, 16)
    names = "id", "box", "velocity", "acceleration", "existence", "moving"
    rows = zip(*(tracks[name].tolist() for name in names), covariances, strict=True)
    messages = []
    for number, box, (vx, vy), acceleration, existence, moving, covariance in rows:
        x, y, yaw, length, width, height, points, *_ = box
        by_size = _label(length, width, height, math.hypot(vx, vy)) if points else "unknown"
        label = classifier.label(number, by_size)
        shape = (wrap_angle(yaw), vx, vy, acceleration, length, width, height)
        messages.append(msg.Track(number, x, y, *shape, covariance, existence, moving, label))
    return messages


def _structure(
    x: float, y: float, yaw: float, length: float, width: float, height: float, _: float
) -> msg.Track:
    """A piece of a wall is certain and still. It has no identity: each scan cuts pieces anew."""
    shape = (yaw, 0.0, 0.0, 0.0, length, width, height)
    return msg.Track(0, x, y, *shape, _STRUCTURE_COVARIANCE, 1.0, 0.0, "structure")


def _label(length: float, width: float, height: float, speed: float) -> str:
    if 1.55 < height < 2.2 and length < 2.2 and width < 1.0 and 2.0 < speed < 12:
        return "cyclist"
    if 1.0 < height < 2.2 and length < 1.2:
        return "pedestrian"
    return "vehicle" if height > 0.7 and length > 1.4 else "unknown"
