"""`guardian map`: a point-cloud map and the corridor driven, from a bag.

Each scan is matched against the map so far, from where odometry says that it should be. The first
pass finds the poses; they are then turned and shifted as one to lie on the GNSS track, and the
second pass builds the map from them. There is no loop closure.
"""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pymap3d

from fusion_node.map.matching import refine, thinned
from fusion_node.map.node import THINNING
from fusion_node.map.store import Map, MapInfo
from fusion_node.map.voxels import MEAN, WEIGHT, VoxelMap
from guardian.bags.reader import Bag
from guardian.config import Config
from guardian.graph import disabled
from guardian.lockstep import Lockstep
from guardian.outputs import progress
from guardian.runs import replay_plan
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.clouds import cloud_points
from guardian_core.errors import InputError
from guardian_core.frames import Mounts, planar_pose
from guardian_core.numeric import Floats
from guardian_core.odometry import RecentMotion
from guardian_core.stamps import seconds
from guardian_core.topics import Topic

DETAIL = 0.12  # m between the points that are kept
SHORTEST_STEP = 0.2  # m between scans, so that waiting at a light does not fill the map
MOST_VOXELS = 4_000_000  # about 3 GB while building, and 30 km of town
SHORTEST_GNSS_TRACK = 15.0  # m, for it to show which way is north
_NODES = {"mountings", "lidar", "imu", "gnss", "velocity", "ego", "vehicle"}
_PCD_HEADER = """VERSION 0.7
FIELDS x y z normal_x normal_y normal_z
SIZE 4 4 4 4 4 4
TYPE F F F F F F
COUNT 1 1 1 1 1 1
WIDTH {count}
HEIGHT 1
VIEWPOINT 0 0 0 1 0 0 0
POINTS {count}
DATA binary
"""


class MapBuilder:
    def __init__(self) -> None:
        self.voxels = VoxelMap()
        self.poses: dict[float, Floats] = {}
        self._odom_in_map: Floats | None = None

    def add(self, time: float, points: Floats, in_odom: Floats) -> None:
        """Matches a scan in base_link to the map, and adds it."""
        if self._odom_in_map is None:
            pose: Floats = np.eye(4)
        else:
            pose = self._odom_in_map @ in_odom
            if (
                np.linalg.norm(pose[:3, 3] - next(reversed(self.poses.values()))[:3, 3])
                < SHORTEST_STEP
            ):
                return
            pose = refine(self.voxels, thinned(points, THINNING), pose).pose
        self._odom_in_map = pose @ np.linalg.inv(in_odom)
        self.place(time, points, pose)

    def place(self, time: float, points: Floats, pose: Floats) -> None:
        self.poses[time] = pose
        self.voxels = self.voxels.add(thinned(points, DETAIL) @ pose[:3, :3].T + pose[:3, 3])
        if self.voxels.size > MOST_VOXELS:
            raise InputError(f"the map has over {MOST_VOXELS:,} voxels; map the drive in parts")


def build_map(bags: Sequence[Path], config: Config) -> Map:
    drafting, motion, mounts = MapBuilder(), RecentMotion(), Mounts()
    fixes: list[msg.NavSatFix] = []

    def draft(cloud: msg.PointCloud2) -> None:
        if at := motion.at(time := seconds(cloud.header.stamp)):
            drafting.add(time, cloud_points(cloud), at.matrix())

    listeners = {
        topics.POINTS: draft,
        topics.ODOMETRY: motion.add,
        topics.FIX: fixes.append,
        topics.TF_STATIC: mounts.add,
    }
    _replay(bags, config, listeners)  # type: ignore[arg-type]
    if len(drafting.poses) < 2:
        raise InputError(
            "the car never moved with its lidar and odometry working; see `guardian replay` for why"
        )

    origin, placing = _georeference(drafting.poses, fixes, mounts)
    poses, final = {time: placing @ pose for time, pose in drafting.poses.items()}, MapBuilder()
    drafting.voxels = VoxelMap()

    def place(cloud: msg.PointCloud2) -> None:
        if (time := seconds(cloud.header.stamp)) in poses:
            final.place(time, cloud_points(cloud), poses[time])

    _replay(bags, config, {topics.POINTS: place})
    corridor = np.array(list(poses.values()))
    length = np.linalg.norm(np.diff(corridor[:, :3, 3], axis=0), axis=1).sum()
    return Map(
        MapInfo(origin=origin, length_m=round(length, 1), voxels=final.voxels.size),
        final.voxels,
        corridor,
    )


def write_cloud(voxels: VoxelMap, path: Path) -> None:
    """The surfaces as points with normals, for any point-cloud viewer."""
    surfaces = voxels.surfaces[voxels.surfaces[:, WEIGHT].any(axis=1)]
    normals = np.linalg.eigh(surfaces[:, WEIGHT].reshape(-1, 3, 3))[1][:, :, -1]
    points = np.column_stack([surfaces[:, MEAN], normals]).astype("<f4")
    path.write_bytes(_PCD_HEADER.format(count=len(points)).encode() + points.tobytes())


def _replay(
    bags: Sequence[Path], config: Config, listeners: dict[Topic[Any], Callable[[Any], None]]
) -> None:
    def listen(topic: Topic[Any], message: Any, deliver: Callable[[Any], None]) -> None:
        if topic in listeners:
            listeners[topic](message)
        deliver(message)

    with tempfile.TemporaryDirectory() as folder, Bag(bags) as bag:
        plan = replay_plan(config.model_copy(update={"map": None}), bags, Path(folder))
        if lack := disabled(plan).get("odometry") or disabled(plan).get("road edges"):
            raise InputError(
                f"{bag.name} has {lack}; a map needs a lidar, an IMU, and wheel speed or GNSS"
            )
        with Lockstep(plan, bag.start, recording=False, only=_NODES) as runner:
            runner.intercept = listen
            runner.play(progress(bag.records(plan.played), "mapping", bag.count(plan.played)))


def _georeference(
    poses: dict[float, Floats], fixes: list[msg.NavSatFix], mounts: Mounts
) -> tuple[tuple[float, float, float] | None, Floats]:
    """The map's origin on Earth, and the transform that best lays the poses on the fixes."""
    times = list(poses)
    fixes = [it for it in fixes if times[0] <= seconds(it.header.stamp) <= times[-1]]
    if not fixes:
        return None, np.eye(4)
    geodetic = np.array([(it.latitude, it.longitude, it.altitude) for it in fixes])
    latitude, longitude, height = geodetic[0].tolist()
    east, north, _ = pymap3d.geodetic2enu(*geodetic.T, latitude, longitude, height)
    mount = mounts.to_base(fixes[0].header.frame_id)
    antennas = np.array(list(poses.values())) @ (np.eye(4) if mount is None else mount)[:, 3]
    stamps = [seconds(it.header.stamp) for it in fixes]
    ours, theirs = np.interp(stamps, times, antennas[:, 0] + 1j * antennas[:, 1]), east + 1j * north
    if np.abs(ours - ours[0]).max() < SHORTEST_GNSS_TRACK:
        return None, np.eye(4)
    yaw = float(np.angle(np.vdot(ours - ours.mean(), theirs - theirs.mean())))
    shift = theirs.mean() - ours.mean() * np.exp(1j * yaw)
    return (latitude, longitude, height), planar_pose(shift.real, shift.imag, yaw)
