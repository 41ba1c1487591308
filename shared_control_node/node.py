"""The node that decides."""

import math

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.car import Car
from guardian_core.frames import BASE_LINK
from guardian_core.modes import Mode, Sense
from guardian_core.node import Node, Output, every, on
from guardian_core.stamps import seconds, stamp_at
from guardian_core.watchdog import Watchdog
from shared_control_node import beliefs, forecast
from shared_control_node.controller import Choice, Controller, ControlParameters
from shared_control_node.inputs import Inputs
from shared_control_node.route import Route, is_usable
from shared_control_node.situation import Command, Ego, Situation

WATCH_PERIOD = 0.01  # s between looks at whether an input has stopped
LONGEST_SILENCE = 0.045  # s without a decision, when no sensor prompts one
_UNKNOWN = Command(math.nan, math.nan)
_NO_AUDIT = msg.Audit(*[math.nan] * 10, 0, False, [], "", "", "")  # type: ignore[call-arg, arg-type]


class SharedControlNode(Node[ControlParameters]):
    """Decides on each new steering belief or set of tracks."""

    decision = Output(topics.DECISION)
    controller_type = Controller

    def __init__(self, parameters: ControlParameters, car: Car, mode: Mode, run_token: str) -> None:
        """`mode` holds until the vehicle reports one, which in a replay it may never do."""
        super().__init__(parameters)
        self._car, self._mode, self._run_token = car, mode, run_token
        self._controller = self.controller_type(parameters, car)
        self._inputs = Inputs(parameters.max_age, parameters.least_trust)
        self._situation: Situation | None = None
        self._decided_at = self._watched_at = -math.inf
        self._watchdogs = {sense: Watchdog() for sense in Sense}
        self._lost: list[Sense] = []

    def warm_up(self) -> None:
        wall = np.zeros((1, forecast.COLUMNS))
        wall[0, [forecast.X, forecast.WIDTH, forecast.EXISTENCE]] = 14.0, 9.0, 1.0
        tracks = forecast.moved_on(wall, 0.0, 0.0, 0.0)
        situation = Situation(0.0, Ego(10.0), Command(0.0, 0.0), tracks)
        self.controller_type(ControlParameters(), Car()).decide(Mode.PARALLEL, situation)

    @on(topics.ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        self._inputs.add_odometry(odometry)
        self._heard(Sense.MOTION, odometry.header)

    @on(topics.FIX)
    def handle_fix(self, fix: msg.NavSatFix) -> None:
        self._heard(Sense.GNSS, fix.header)

    @on(topics.DRIVER_INPUT)
    def handle_driver(self, driver: msg.DriverInput) -> None:
        self._inputs.driver = driver

    @on(topics.VEHICLE_STATE)
    def handle_vehicle(self, vehicle: msg.VehicleState) -> None:
        self._inputs.vehicle, self._mode = vehicle, Mode(vehicle.mode)

    @on(topics.LANE)
    def handle_lane(self, lane: msg.Boundaries) -> None:
        self._inputs.lane = lane

    @on(topics.ROAD_EDGES)
    def handle_road_edges(self, edges: msg.Boundaries) -> None:
        self._inputs.edges = edges

    @on(topics.PARKING)
    def handle_parking(self, parking: msg.Parking) -> None:
        self._inputs.parking = parking

    @on(topics.SIGNS)
    def handle_signs(self, signs: msg.RoadSigns) -> None:
        self._inputs.road_signs = signs

    @on(topics.NAVIGATION)
    def handle_navigation(self, navigation: msg.Navigation) -> None:
        self._inputs.navigation = navigation

    @on(topics.STOP_LINE)
    def handle_stop_line(self, line: msg.StopLine) -> None:
        self._inputs.stop_line = line

    @on(topics.REPORTED_TRACKS)
    def handle_reports(self, reports: msg.TrackArray) -> None:
        self._inputs.reported = reports

    @on(topics.TF)
    def handle_transforms(self, message: msg.TFMessage) -> None:
        self._inputs.add_transforms(message)

    @on(topics.MAP_POSE)
    def handle_map_pose(self, match: msg.PoseWithCovarianceStamped) -> None:
        self._inputs.matched_at = seconds(match.header.stamp)

    @on(topics.MAP_CORRIDOR)
    def handle_corridor(self, path: msg.Path) -> None:
        self._inputs.corridor = Route(path) if is_usable(path) else None

    @on(topics.ROUTE)
    def handle_route(self, path: msg.Path) -> None:
        shift = self._inputs.route.shift if self._inputs.route else 0j
        self._inputs.route = Route(path, shift) if is_usable(path) else None

    @on(topics.STEERING_BELIEF)
    def handle_belief(self, belief: msg.SteeringBelief) -> None:
        self._inputs.belief = belief
        self._heard(Sense.CAMERA, belief.header)
        self._decide(belief.header.stamp)

    @on(topics.TRACKS)
    def handle_tracks(self, tracks: msg.TrackArray) -> None:
        self._inputs.add_tracks(tracks)
        self._heard(Sense.LIDAR, tracks.header)
        self._decide(tracks.header.stamp)

    @every(WATCH_PERIOD)
    def decide_unprompted(self) -> None:
        self._watched_at = self.steady
        if self.steady - self._decided_at > LONGEST_SILENCE or self._silent() != self._lost:
            self._decide(stamp_at(self.now))

    @every(beliefs.PERIOD)
    def update_beliefs(self) -> None:
        if it := self._situation:
            usable = it.modes is not None, it.tracks is not None
            self._controller.observe(it, self._inputs.signs(self.now), *usable)

    def _heard(self, sense: Sense, header: msg.Header) -> None:
        if self._inputs.fresh(header, self.now):
            self._watchdogs[sense].feed(self.steady, seconds(header.stamp))

    def _silent(self) -> list[Sense]:
        """As of the timer's last look: at any other time, their messages may be waiting unread.

        A car may have no GNSS, so that is lost only once it has been heard.
        """
        time = self._watched_at
        return [
            sense
            for sense, watchdog in self._watchdogs.items()
            if (watchdog.stopped(time) if sense is Sense.GNSS else not watchdog.alive(time))
        ]

    def _decide(self, stamp: msg.Time) -> None:
        self._decided_at, self._lost = self.steady, self._silent()
        lost = set(self._lost)
        heard = Sense.CAMERA not in lost, Sense.LIDAR not in lost
        situation = self._situation = (
            None if Sense.MOTION in lost else self._inputs.situation(self.now, self.steady, *heard)
        )
        if situation is None or situation.tracks is None:
            lost.add(Sense.LIDAR if situation else Sense.MOTION)
        if situation is None:
            human, choice = _UNKNOWN, Choice(_UNKNOWN, "no odometry or no driver's input")
        else:
            human, choice = situation.driver, self._controller.decide(self._mode, situation)
        verdict = choice.verdict
        curvature, acceleration = verdict.changes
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
                intervening=self._mode is Mode.PARALLEL
                and (steer or (control_speed and not choice.cruising)),
                steer=steer,
                control_speed=control_speed,
                warn=verdict.warn,
                warnings=self._controller.warnings if situation else [],
                curvature_lower=verdict.bounds.lower,
                curvature_upper=verdict.bounds.upper,
                collision_probability=verdict.collision_probability,
                clearance=choice.clearance,
                path_length=choice.path_length,
                lost=sorted(sense.value for sense in lost),
                reason=choice.reason,
                audit=verdict.audit or _NO_AUDIT,
                run_token=self._run_token,
            )
        )
