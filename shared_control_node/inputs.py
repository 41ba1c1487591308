"""The latest of everything that the controller hears, and the situation that it adds up to."""

import math
from typing import Protocol, TypeVar

import numpy as np

from guardian_core import messages as msg
from guardian_core.frames import MAP, planar_pose, planar_transform, quaternion_yaw
from guardian_core.numeric import Floats, all_finite
from guardian_core.stamps import seconds
from shared_control_node.beliefs import Signs
from shared_control_node.forecast import moved_on, point_rows, track_rows
from shared_control_node.road import Road, Sighting, road_from
from shared_control_node.route import ANYWHERE, Route
from shared_control_node.situation import PARKING_SPEED, Command, Ego, Guidance, Rules, Situation

ACCELERATION_LAG = 0.06  # s
TURNING_SPEED = 2.0  # m/s; below it, yaw rate over speed is noise
NEAR_POINT_SIZE = 0.1  # m
MATCH_LIFETIME = 1.0  # s for which odometry carries on a match with the map
_NOBODY = track_rows([])


class _HasHeader(Protocol):
    header: msg.Header


Stamped = TypeVar("Stamped", bound=_HasHeader)


class Inputs:
    def __init__(self, max_age: float, least_trust: float) -> None:
        self._max_age, self._least_trust = max_age, least_trust
        self.driver: msg.DriverInput | None = None
        self.vehicle: msg.VehicleState | None = None
        self.belief: msg.SteeringBelief | None = None
        self.lane: msg.Boundaries | None = None
        self.edges: msg.Boundaries | None = None
        self.parking: msg.Parking | None = None
        self.road_signs: msg.RoadSigns | None = None
        self.navigation: msg.Navigation | None = None
        self.stop_line: msg.StopLine | None = None
        self.reported: msg.TrackArray | None = None
        self.route: Route | None = None
        self.corridor: Route | None = None
        self.matched_at = -math.inf
        self._odometry: msg.Odometry | None = None
        self._acceleration = 0.0
        self._tracks: tuple[msg.Header, Floats] | None = None
        self._odom_in_map: msg.Transform | None = None

    def add_odometry(self, odometry: msg.Odometry) -> None:
        last, self._odometry = self._odometry, odometry
        if last and (dt := seconds(odometry.header.stamp) - seconds(last.header.stamp)) > 0:
            change = (odometry.twist.twist.linear.x - last.twist.twist.linear.x) / dt
            if math.isfinite(change):
                self._acceleration += (change - self._acceleration) * dt / (dt + ACCELERATION_LAG)

    def add_tracks(self, tracks: msg.TrackArray) -> None:
        rows = track_rows(tracks.tracks)
        self._tracks = (tracks.header, rows) if np.isfinite(rows).all() else None

    def add_transforms(self, message: msg.TFMessage) -> None:
        for link in message.transforms:
            if link.header.frame_id == MAP:
                self._odom_in_map = link.transform

    def fresh(self, header: msg.Header, now: float) -> bool:
        return abs(now - seconds(header.stamp)) <= self._max_age

    def signs(self, now: float) -> Signs:
        it = self._current(self.vehicle, now)
        return Signs(it.wipers, it.temperature, it.wheel_slip) if it else Signs()

    def situation(self, now: float, steady: float, camera: bool, lidar: bool) -> Situation | None:
        """`camera` and `lidar` are whether each is still to be heard."""
        odometry, driver = self._odometry, self.driver
        if not (odometry and driver and self.fresh(driver.header, now)):
            return None
        speed, yaw_rate = odometry.twist.twist.linear.x, odometry.twist.twist.angular.z
        variance = float(odometry.twist.covariance[0])
        if not all_finite(speed, yaw_rate, variance, driver.curvature, driver.acceleration):
            return None
        curvature = yaw_rate / speed if speed > TURNING_SPEED else driver.curvature

        def as_of_now(header: msg.Header, rows: Floats) -> Floats:
            return moved_on(rows, now - seconds(header.stamp), speed, yaw_rate)

        tracks, parking = None, self._current(self.parking, now)
        if self._tracks and lidar and self.fresh(self._tracks[0], now):
            tracks = as_of_now(*self._tracks)
            if parking and abs(speed) < PARKING_SPEED:
                near = point_rows([(it.x, it.y) for it in parking.zones], NEAR_POINT_SIZE)
                tracks = np.vstack([tracks, as_of_now(parking.header, near)])
        reports, vehicle = self._current(self.reported, now), self._current(self.vehicle, now)
        sightings = [
            Sighting(it, now - seconds(it.header.stamp), is_edge)
            for heard, is_edge in ((self.lane, False), (self.edges, True))
            if (it := self._current(heard, now))
        ]
        road = road_from(sightings, speed, yaw_rate)
        belief = self._trusted_belief(now, speed) if camera else None
        return Situation(
            time=steady,
            ego=Ego(speed, curvature, self._acceleration, math.sqrt(abs(variance))),
            driver=Command(driver.curvature, driver.acceleration),
            tracks=tracks,
            modes=belief.modes if belief else None,
            doubt=belief.epistemic_sigma if belief else 0.0,
            road=road,
            guidance=self._guidance(odometry.pose.pose, now, speed, road),
            signal=driver.turn_signal,
            accelerating=driver.accelerator > 0,
            may_steer=self.vehicle is None or self.vehicle.may_steer,
            reverse=bool(vehicle and vehicle.reverse),
            cruise_speed=vehicle.cruise_speed if vehicle and vehicle.cruise_speed > 0 else None,
            rules=self._rules(now, speed),
            parking=parking,
            reported=as_of_now(reports.header, track_rows(reports.tracks)) if reports else _NOBODY,
        )

    def _current(self, message: Stamped | None, now: float) -> Stamped | None:
        return message if message and self.fresh(message.header, now) else None

    def _rules(self, now: float, speed: float) -> Rules:
        """Where a sign and the map disagree, the lower limit holds."""
        signs, line = self._current(self.road_signs, now), self._current(self.stop_line, now)
        limits = [it.speed_limit for it in (signs, self._current(self.navigation, now)) if it]

        def left(header: msg.Header, distance: float) -> float:
            return distance - speed * (now - seconds(header.stamp))

        unheard = math.nan if self.stop_line else math.inf
        return Rules(
            min((limit for limit in limits if limit > 0), default=math.inf),
            left(signs.header, signs.stop_distance) if signs else math.inf,
            left(line.header, line.distance) if line else unheard,
        )

    def _trusted_belief(self, now: float, speed: float) -> msg.SteeringBelief | None:
        it = self._current(self.belief, now)
        if not (it and it.trust >= self._least_trust):
            return None
        finite = all(all_finite(m.weight, m.mean, m.least, m.most) for m in it.modes)
        allowed = it.slowest <= max(speed, 0.0) < it.fastest
        return it if finite and allowed and math.isfinite(it.epistemic_sigma) else None

    def _guidance(
        self, pose: msg.Pose, now: float, speed: float, road: Road | None
    ) -> Guidance | None:
        """A route says which way to go. Failing that, the map's corridor says exactly where."""
        path, link = self.route or self.corridor, self._odom_in_map
        if not (path and link):
            return None
        in_map = planar_transform(link) @ planar_pose(
            pose.position.x, pose.position.y, quaternion_yaw(pose.orientation)
        )
        exact = path is self.corridor and abs(now - self.matched_at) < MATCH_LIFETIME
        navigation = self._current(self.navigation, now)
        at_junction = bool(navigation and navigation.at_junction)
        lane = road.lane_middle if road else ANYWHERE
        if lane[0] < lane[1] and not at_junction:
            lane = 0.0, 0.0  # the car itself is keeping to it
        guidance = path.guidance(in_map, max(speed, 0.0), exact, lane)
        if guidance and navigation:
            return guidance._replace(at_junction=at_junction, to_junction=navigation.distance)
        return guidance
