"""KITTI's own labels, in base_link."""

from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from guardian_core.frames import planar_rotation, rigid


class Labelled(NamedTuple):
    number: int
    kind: str
    bottom: np.ndarray
    yaw: float
    size: tuple[float, float, float]

    def holds(self, points, margin=0.0):
        """Which of (N, 2) or (N, 3) points are inside it, and clear of the ground."""
        flat = np.abs((points[:, :2] - self.bottom[:2]) @ planar_rotation(self.yaw))
        inside = (flat < np.array(self.size[:2]) / 2 + margin).all(axis=1)
        if points.shape[1] == 3:
            inside &= (points[:, 2] > self.bottom[2] + 0.1) & (
                points[:, 2] < self.bottom[2] + self.size[2]
            )
        return inside


def tracklets(drive, lidar_to_base):
    """The labelled objects of each frame."""
    frames, turn = {}, np.arctan2(lidar_to_base[1, 0], lidar_to_base[0, 0])
    for number, item in enumerate(
        ElementTree.parse(drive / "tracklet_labels.xml").findall("tracklets/item")
    ):
        size = tuple(float(item.findtext(axis)) for axis in "lwh")
        for frame, pose in enumerate(item.findall("poses/item"), int(item.findtext("first_frame"))):
            *place, yaw = (float(pose.findtext(name)) for name in ("tx", "ty", "tz", "rz"))
            bottom = (lidar_to_base @ (*place, 1))[:3]
            frames.setdefault(frame, []).append(
                Labelled(number, item.findtext("objectType"), bottom, yaw + turn, size)
            )
    return frames


def object_frames(folder, lidar_to_base):
    """Each frame's points in the lidar's frame, and its labelled objects."""
    for scan in sorted(folder.glob("velodyne/*.bin")):
        lines = (
            line.split()
            for line in (folder / f"calib/{scan.stem}.txt").read_text().splitlines()
            if line
        )
        calibration = {line[0]: np.array(line[1:], float) for line in lines}
        to_camera = rigid(calibration["R0_rect:"].reshape(3, 3), (0, 0, 0))
        to_camera = to_camera @ np.vstack(
            [calibration["Tr_velo_to_cam:"].reshape(3, 4), (0, 0, 0, 1)]
        )
        objects = []
        for kind, *values in map(
            str.split, (folder / f"label_2/{scan.stem}.txt").read_text().splitlines()
        ):
            height, width, length, *place, rotation = map(float, values[7:14])
            bottom = (lidar_to_base @ np.linalg.solve(to_camera, (*place, 1)))[:3]
            if kind not in ("DontCare", "Misc"):
                objects.append(
                    Labelled(0, kind, bottom, -rotation - np.pi / 2, (length, width, height))
                )
        yield np.fromfile(scan, "<f4").reshape(-1, 4)[:, :3], objects
