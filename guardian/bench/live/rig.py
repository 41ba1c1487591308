"""Plays recorded scans and pictures at the full rig's rates, each stamped as it is published."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.clouds import cloud_message
from guardian_core.images import image_message
from guardian_core.node import Node, NoParameters, Output, every
from guardian_core.rig import Rig
from guardian_core.stamps import header_at

RECORDING, STAMPS = "recording.npz", "stamps.npz"
SPEED, WHEEL_RADIUS = 4.0, 0.317  # m/s, about that of the recorded car, and m
# Real clocks differ a little, and so the sensors meet every phase of the CAN tick and each other.
FRAME_PERIOD, SCAN_PERIOD = 1 / 29.97, 1 / 9.96


def _to_and_fro(items: list[Any]) -> Iterator[Any]:
    return itertools.cycle(items + items[-2:0:-1])


class RigNode(Node[NoParameters]):
    """The simulator gives the rest: CAN, IMU, GNSS and the planar scanners."""

    images = Output(topics.RAW_IMAGE)
    camera_info = Output(topics.RAW_CAMERA_INFO)
    left_images = Output(topics.RAW_OTHER_IMAGE.renamed("/left/image_raw"))
    right_images = Output(topics.RAW_OTHER_IMAGE.renamed("/right/image_raw"))
    points = Output(topics.RAW_POINTS)
    joints = Output(topics.RAW_WHEEL_JOINTS)
    radar = Output(topics.RADAR_TARGETS)

    def __init__(self, parameters: NoParameters, rig: Rig, recording: Path, out: Path) -> None:
        super().__init__(parameters)
        assert rig.camera
        assert rig.lidar
        self._camera, self._lidar, self._sides = rig.camera, rig.lidar, rig.other_cameras
        self._geometry, self._out = CameraGeometry.ideal(rig.camera), out
        with np.load(recording) as stored:
            pictures = list(stored["pictures"])
            self._scans = _to_and_fro([stored[name] for name in stored if name != "pictures"])
        self._pictures = [_to_and_fro(pictures) for _ in range(3)]
        self._stamps: dict[str, list[float]] = {"camera": [], "lidar": []}

    @every(FRAME_PERIOD)
    def take_picture(self) -> None:
        header = header_at(self.now, self._camera.frame)
        self.images.publish(image_message(header, next(self._pictures[0])))
        self.camera_info.publish(self._geometry.message(header))
        self._stamps["camera"].append(self.now)

    @every(1.003 * FRAME_PERIOD)
    def look_left(self) -> None:
        header = header_at(self.now, self._sides[0].frame)
        self.left_images.publish(image_message(header, next(self._pictures[1])))

    @every(0.996 * FRAME_PERIOD)
    def look_right(self) -> None:
        header = header_at(self.now, self._sides[1].frame)
        self.right_images.publish(image_message(header, next(self._pictures[2])))

    @every(SCAN_PERIOD)
    def scan(self) -> None:
        header = header_at(self.now, self._lidar.frame)
        self.points.publish(cloud_message(header, next(self._scans)))
        self._stamps["lidar"].append(self.now)

    @every(0.02)
    def turn_wheels(self) -> None:
        names, rates = ["rear_left", "rear_right"], np.full(2, SPEED / WHEEL_RADIUS)
        self.joints.publish(
            msg.JointState(header_at(self.now, ""), names, rates[:0], rates, rates[:0])
        )

    @every(0.05)
    def sweep_radar(self) -> None:
        targets = [msg.RadarTarget(number, 20.0 + 5 * number, 6.0, 0.0) for number in range(16)]
        self.radar.publish(msg.RadarTargetArray(header_at(self.now, "radar"), targets))

    def stop(self) -> None:
        np.savez(self._out / STAMPS, camera=self._stamps["camera"], lidar=self._stamps["lidar"])


class FloodNode(RigNode):
    """Three times as fast."""

    @classmethod
    def timers(cls) -> dict[str, float]:
        return {name: period / 3 for name, period in super().timers().items()}
