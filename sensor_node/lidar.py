"""Every lidar, planar scanner and ultrasonic sensor, merged into one de-skewed cloud."""

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.car import Body
from guardian_core.clouds import cloud_message, cloud_points, point_times
from guardian_core.errors import InputError
from guardian_core.frames import BASE_LINK
from guardian_core.node import Output, every, on
from guardian_core.numeric import Floats
from guardian_core.odometry import RecentMotion
from guardian_core.stamps import header_at, seconds
from sensor_node.points import echo_points, placed, scan_points
from sensor_node.stream import SensorNode, SensorParameters

FEWEST_POINTS = 20  # even an empty road returns more to a spinning lidar
OLDEST = 0.15  # s by which another sensor's points may precede the leading one's
NEAR_PERIOD, NEAR_SILENCE = 0.1, 0.3  # s
DENSER = 1.5  # times the points, for a sensor to take over the lead


class LidarNode(SensorNode):
    """Publishes with each scan of the densest sensor. If that stops, so does the merged cloud."""

    points = Output(topics.POINTS)
    near_points = Output(topics.NEAR_POINTS)

    def __init__(self, parameters: SensorParameters, body: Body, has_clouds: bool) -> None:
        """Where the car `has_clouds`, a planar scanner never leads."""
        super().__init__(parameters)
        self._body, self._has_clouds = body, has_clouds
        self._motion = RecentMotion()
        self._leader, self._leader_size = "", 0
        self._latest: dict[str, tuple[float, Floats]] = {}
        self._near: dict[str, tuple[float, Floats]] = {}

    def warm_up(self) -> None:
        for columns in (3, 4):  # packed and strided points compile separately
            cloud = cloud_message(msg.Header(msg.Time(0, 0), ""), np.ones((2, columns)))
            placed(cloud_points(cloud), np.eye(4), self._body)

    @on(topics.ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        self._motion.add(odometry)

    @on(topics.RAW_POINTS)
    def handle_cloud(self, cloud: msg.PointCloud2) -> None:
        with self.checking(cloud.header) as stream:
            stamp = stream.checked_stamp(cloud.header.stamp, self.now)
            points = self._placed(
                cloud.header,
                stamp,
                cloud_points(cloud),
                point_times(cloud),
                self.parameters.nearest_return,
            )
            if len(points) < FEWEST_POINTS:  # passing it on would say that the road is clear
                raise InputError("a scan is empty; check that the lidar is not covered")
            stream.check_not_frozen(cloud.data)
            self._take(cloud.header.frame_id, stamp, points, size=len(points))

    @on(topics.RAW_SCAN)
    def handle_scan(self, scan: msg.LaserScan) -> None:
        with self.checking(scan.header) as stream:
            stamp = stream.checked_stamp(scan.header.stamp, self.now)
            points = self._placed(scan.header, stamp, *scan_points(scan))
            self._near[scan.header.frame_id] = seconds(stamp), points
            self._take(
                scan.header.frame_id, stamp, points, 0 if self._has_clouds else len(scan.ranges)
            )

    @on(topics.RAW_RANGE)
    def handle_echo(self, echo: msg.Range) -> None:
        with self.checking(echo.header) as stream:
            stamp = stream.checked_stamp(echo.header.stamp, self.now)
            points = self._placed(echo.header, stamp, echo_points(echo), None)
            self._near[echo.header.frame_id] = seconds(stamp), points[len(points) // 2 :][:1]
            self._take(echo.header.frame_id, stamp, points, 0)

    @every(NEAR_PERIOD)
    def publish_near_points(self) -> None:
        """Scanners and echoes alone, with each echo on its sensor's axis; and only all of them."""
        fresh = [abs(self.now - then) < NEAR_SILENCE for then, _ in self._near.values()]
        if fresh and all(fresh) and self.near_points.wanted:
            points = np.vstack([self._moved(*it, self.now) for it in self._near.values()])
            self.near_points.publish(cloud_message(header_at(self.now, BASE_LINK), points))

    def _moved(self, then: float, points: Floats, time: float) -> Floats:
        points.flags.writeable = False
        lead = np.array([then - time], np.float32)
        return placed(points, np.eye(4), self._body, lead, *self._rates(time))

    def _placed(
        self,
        header: msg.Header,
        stamp: msg.Time,
        points: Floats,
        times: Floats | None,
        nearest: float = 0.0,
    ) -> Floats:
        speed, yaw_rate = self._rates(seconds(stamp))
        return placed(
            points, self.mounting(header.frame_id), self._body, times, speed, yaw_rate, nearest
        )

    def _rates(self, time: float) -> tuple[float, float]:
        motion = self._motion.at(time)
        return (motion.speed, motion.yaw_rate) if motion else (0.0, 0.0)

    def _take(self, frame: str, stamp: msg.Time, points: Floats, size: int) -> None:
        time = seconds(stamp)
        if size > DENSER * self._leader_size:
            self._leader, self._leader_size = frame, size
        if frame != self._leader or not size:
            self._latest[frame] = time, points
            return
        others = [
            self._moved(then, theirs, time)
            for other, (then, theirs) in self._latest.items()
            if other != frame and abs(then - time) < OLDEST
        ]
        merged = np.vstack([points, *others]) if others else points
        self.points.publish(cloud_message(msg.Header(stamp, BASE_LINK), merged))
