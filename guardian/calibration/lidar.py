"""How a lidar saw itself move, by matching each scan to those before it."""

from collections.abc import Iterable

import numpy as np

from guardian.calibration.ground import road_plane
from guardian.calibration.motion import CarMotion
from guardian.calibration.mounting import Odometry
from guardian.config import Config
from guardian.mapping import MapBuilder
from guardian_core import messages as msg
from guardian_core.clouds import cloud_points, point_times
from guardian_core.numeric import Floats
from guardian_core.rig import Sensor
from sensor_node.points import placed

STRIDE = 0.25  # s; one match's error is small beside the motion in so long
MAP_LASTS = 6.0  # s, so that memory stays small and the map level
LONGEST_GAP = 0.5  # s
SETTLING_SCANS = 3  # before a new map has surfaces enough


def scan_in_base(
    cloud: msg.PointCloud2, time: float, lidar: Sensor, motion: CarMotion, config: Config
) -> Floats:
    then = np.array(time - lidar.stamp_delay)
    points = placed(
        cloud_points(cloud),
        lidar.to_base(),
        config.vehicle.car.body,
        point_times(cloud),
        float(motion.speed(then)),
        float(motion.yaw_rate(then)),
        config.sensors.nearest_return,
    )
    points.flags.writeable = False  # as a cloud's are, so that one compiled kernel serves both
    return points


def lidar_odometry(
    clouds: Iterable[tuple[float, msg.PointCloud2]],
    lidar: Sensor,
    motion: CarMotion,
    config: Config,
) -> Odometry:
    seen, mount = Odometry(is_metric=True), lidar.to_base()
    builder, began, last, stride_from = MapBuilder(), -np.inf, -np.inf, 0.0
    for time, cloud in clouds:
        if not motion.is_moving(np.array(time - lidar.stamp_delay)):
            continue
        if time - began > MAP_LASTS or time - last > LONGEST_GAP:
            builder, began = MapBuilder(), time
        points, last = scan_in_base(cloud, time, lidar, motion, config), time
        builder.add(time, points, motion.pose(time - lidar.stamp_delay))
        if (plane := road_plane(points)) is not None:
            normal = np.array([*-plane[:2], 1.0]) / np.hypot(1, np.hypot(*plane[:2]))
            height = normal @ mount[:3, 3] - normal[2] * plane[2]
            seen.roads.append(np.array([time, *normal @ mount[:3, :3], height]))
        if time not in builder.poses:
            continue
        if len(builder.poses) <= SETTLING_SCANS:
            stride_from = time
        elif time - stride_from > STRIDE:
            before, after = builder.poses[stride_from] @ mount, builder.poses[time] @ mount
            seen.add_step(stride_from, time, np.linalg.solve(before, after))
            stride_from = time
    return seen
