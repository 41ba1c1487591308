"""The node that decides."""

import math

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.car import Car
from guardian_core.frames import BASE_LINK
from guardian_core.modes import Mode, Sense
from guardian_core.node import Node, Output, every, on
from guardian_core.numeric import all_finite
from guardian_core.stamps import seconds, stamp_at
from guardian_core.watchdog import Watchdog
from shared_control_node.controller import Choice, Controller, ControlParameters
from shared_control_node.risk import moved_on, track_rows
from shared_control_node.situation import Command, Situation

WATCH_PERIOD = 0.01  # s between looks at whether an input has stopped
LONGEST_SILENCE = 0.045  # s without a decision, when no sensor prompts one
_UNKNOWN = Command(math.nan, math.nan)


class SharedControlNode(Node[ControlParameters]):
    """Decides on each new steering belief or set of tracks."""

    decision = Output(topics.DECISION)

    def __init__(self, parameters: ControlParameters, car: Car, mode: Mode, run_token: str) -> None:
        """`mode` holds until the vehicle reports one, which in a replay it may never do."""
        super().__init__(parameters)
        self._car, self._mode, self._run_token = car, mode, run_token
        self._controller = Controller(parameters, car)
        self._odometry: msg.Odometry | None = None
        self._driver: msg.DriverInput | None = None
        self._belief: msg.SteeringBelief | None = None
        self._lane: msg.Boundaries | None = None
        self._tracks: msg.TrackArray | None = None
        self._track_rows = track_rows([])
        self._decided_at = -math.inf
        self._watchdogs = {sense: Watchdog() for sense in Sense}
        self._lost: list[Sense] = []

    def warm_up(self) -> None:
        tracks = moved_on(np.ones((1, 11)), 0.0, 0.0, 0.0)
        situation = Situation(0.0, 1.0, Command(0.0, 0.0), False, None, tracks)
        Controller(self.parameters, self._car).decide(Mode.PARALLEL, situation)

    @on(topics.ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        self._odometry = odometry
        self._heard(Sense.MOTION, odometry.header)

    @on(topics.FIX)
    def handle_fix(self, fix: msg.NavSatFix) -> None:
        self._heard(Sense.GNSS, fix.header)

    @on(topics.DRIVER_INPUT)
    def handle_driver(self, driver: msg.DriverInput) -> None:
        self._driver = driver

    @on(topics.VEHICLE_STATE)
    def handle_vehicle(self, vehicle: msg.VehicleState) -> None:
        self._mode = Mode(vehicle.mode)

    @on(topics.LANE)
    def handle_lane(self, lane: msg.Boundaries) -> None:
        self._lane = lane

    @on(topics.STEERING_BELIEF)
    def handle_belief(self, belief: msg.SteeringBelief) -> None:
        self._belief = belief
        self._heard(Sense.CAMERA, belief.header)
        self._decide(belief.header.stamp)

    @on(topics.TRACKS)
    def handle_tracks(self, tracks: msg.TrackArray) -> None:
        self._track_rows = track_rows(tracks.tracks)
        self._tracks = tracks if np.isfinite(self._track_rows).all() else None
        self._heard(Sense.LIDAR, tracks.header)
        self._decide(tracks.header.stamp)

    @every(WATCH_PERIOD)
    def decide_unprompted(self) -> None:
        if self.steady - self._decided_at > LONGEST_SILENCE or self._silent() != self._lost:
            self._decide(stamp_at(self.now))

    def _heard(self, sense: Sense, header: msg.Header) -> None:
        if self._fresh(header):
            self._watchdogs[sense].feed(self.steady, seconds(header.stamp))

    def _silent(self) -> list[Sense]:
        """A car may have no GNSS, so that is lost only once it has been heard."""
        return [
            sense
            for sense, watchdog in self._watchdogs.items()
            if (
                watchdog.stopped(self.steady)
                if sense is Sense.GNSS
                else not watchdog.alive(self.steady)
            )
        ]

    def _decide(self, stamp: msg.Time) -> None:
        self._decided_at, self._lost = self.steady, self._silent()
        situation = self._situation()
        lost = set(self._lost)
        if situation is None or situation.tracks is None:
            lost.add(Sense.LIDAR if situation else Sense.MOTION)
        if situation is None:
            human, choice = _UNKNOWN, Choice(_UNKNOWN, "no odometry or no driver's input")
        else:
            human, choice = situation.driver, self._controller.decide(self._mode, situation)
        curvature, acceleration = choice.steering.curvature, choice.acceleration
        steer, control_speed = curvature is not None, acceleration is not None
        self.decision.publish(
            msg.Decision(
                header=msg.Header(stamp, BASE_LINK),
                mode=self._mode.value,
                human=msg.Command(*human),
                autonomy=msg.Command(*choice.autonomy),
                output=msg.Command(
                    human.curvature if curvature is None else curvature,
                    human.acceleration if acceleration is None else acceleration,
                ),
                armed=choice.armed,
                intervening=self._mode is Mode.PARALLEL and (steer or control_speed),
                steer=steer,
                control_speed=control_speed,
                curvature_lower=choice.steering.lower,
                curvature_upper=choice.steering.upper,
                collision_probability=choice.risk,
                clearance=choice.clearance,
                path_length=choice.path_length,
                lost=sorted(sense.value for sense in lost),
                reason=choice.reason,
                run_token=self._run_token,
            )
        )

    def _situation(self) -> Situation | None:
        odometry, driver = self._odometry, self._driver
        if Sense.MOTION in self._lost or not (odometry and driver and self._fresh(driver.header)):
            return None
        speed, yaw_rate = odometry.twist.twist.linear.x, odometry.twist.twist.angular.z
        if not all_finite(speed, yaw_rate, driver.curvature, driver.acceleration):
            return None
        tracks = None
        if self._tracks and Sense.LIDAR not in self._lost and self._fresh(self._tracks.header):
            age = self.now - seconds(self._tracks.header.stamp)
            tracks = moved_on(self._track_rows, age, speed, yaw_rate)
        lane = self._lane if self._lane and self._fresh(self._lane.header) else None
        command = Command(driver.curvature, driver.acceleration)
        return Situation(
            self.steady, speed, command, driver.turn_signal != 0, self._modes(speed), tracks, lane
        )

    def _modes(self, speed: float) -> list[msg.SteeringMode] | None:
        belief = self._belief
        if not belief or Sense.CAMERA in self._lost or not self._fresh(belief.header):
            return None
        allowed = belief.slowest <= max(speed, 0.0) < belief.fastest
        if not (allowed and belief.trust >= self.parameters.least_trust):
            return None
        finite = all(all_finite(it.weight, it.mean, it.lower, it.upper) for it in belief.modes)
        return belief.modes if finite else None

    def _fresh(self, header: msg.Header) -> bool:
        return abs(self.now - seconds(header.stamp)) <= self.parameters.max_age
