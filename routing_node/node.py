"""The node that keeps a route from the car to its goal."""

from pathlib import Path

import cv2
import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.frames import BASE_LINK, MAP, ODOM, yaw_quaternion
from guardian_core.geodesy import Place
from guardian_core.node import Health, Output, Reply, every, on, place_service
from guardian_core.numeric import Floats
from guardian_core.stamps import header_at
from routing_node.lane_path import beside, rounded
from routing_node.navigator import Navigator
from routing_node.parameters import RoutingParameters
from routing_node.roads.route import Route
from routing_node.roads.store import load_router
from routing_node.whereabouts import LocatedNode

PERIOD = 0.2  # s
# The control process reads every point of /route, so only its next stretch is given finely.
FINE_LENGTH, FINE, COARSE = 1000.0, 0.03, 3.0  # m


class RoutingNode(LocatedNode[RoutingParameters]):
    path = Output(topics.ROUTE)
    navigation = Output(topics.NAVIGATION)

    def __init__(self, parameters: RoutingParameters, kerb_side: int) -> None:
        """`kerb_side` is 1 where traffic keeps left, and -1 where it keeps right."""
        super().__init__(parameters)
        self._lane_offset = kerb_side * parameters.lane_offset
        router = load_router(Path(parameters.map), parameters.vehicle, "fastest", "dijkstra")
        self._navigator = Navigator(router)
        self._refusal = ""
        self._shown: Route | None = None
        self._shown_from = 0.0
        if parameters.goal:
            self._navigator.head_for(Place(*parameters.goal))

    @place_service("/route/set_goal")
    def set_goal(self, place: Place) -> Reply:
        try:
            self._navigator.head_for(place)
        except InputError as error:
            self._refusal = str(error)
            return Reply(False, self._refusal)
        self._refusal = ""
        self.follow()
        return Reply(not self._navigator.problem, self._navigator.problem or f"making for {place}")

    @on(topics.GOAL)
    def handle_goal(self, fix: msg.NavSatFix) -> None:
        self.set_goal(Place(fix.latitude, fix.longitude))

    @on(topics.GOAL_POSE)
    def handle_goal_pose(self, goal: msg.PoseStamped) -> None:
        point, frame = (goal.pose.position.x, goal.pose.position.y), goal.header.frame_id
        if self.located and frame in (MAP, ODOM, BASE_LINK):
            self.set_goal(self.place(*point, frame))
        else:
            self._refusal = (
                f"a goal needs the car's place, and {MAP}, {ODOM} or {BASE_LINK} as frame"
            )

    @on(topics.CLOSURES)
    def handle_closures(self, it: msg.Closures) -> None:
        self._navigator.avoid(list(map(Place, it.latitudes.tolist(), it.longitudes.tolist())))

    @every(PERIOD)
    def follow(self) -> None:
        if not self.located:
            return
        navigator = self._navigator
        navigator.move_to(self.place(), self.yaw, self.speed)
        route, along = navigator.route, navigator.along
        if route is not self._shown or along - self._shown_from > FINE_LENGTH / 2:
            self._shown, self._shown_from = route, along
            header, upright = header_at(self.now, MAP), yaw_quaternion(0.0)
            points = self._lane(route, along).tolist() if route else []
            poses = [
                msg.PoseStamped(header, msg.Pose(msg.Point(x, y, 0.0), upright)) for x, y in points
            ]
            self.path.publish(msg.Path(header, poses))
        header = header_at(self.now, BASE_LINK)
        self.navigation.publish(
            msg.Navigation(
                header, *navigator.next_step(), navigator.speed_limit, navigator.at_junction
            )
        )

    def health(self) -> Health:
        problem = self._refusal or self._navigator.problem
        return Health(msg.DiagnosticStatus.WARN, problem) if problem else Health()

    def _lane(self, route: Route, along: float) -> Floats:
        """It ends before any U-turn, which the stack cannot drive."""
        assert self.origin
        end = next(it.along for it in route.manoeuvres if it.turn in ("u-turn", "arrive"))
        line = route.line[route.line[:, 2] <= end + 1e-3]
        if len(line) < 2:
            line = np.vstack([line, line])
        middle = rounded(self.origin.offsets(line[:, :2]))
        edges = np.searchsorted(route.edge_ends[:-1], middle[:, 0])
        left = self._lane_offset * self._navigator.two_way(route.edges)[edges]
        points = beside(middle[:, 1:], left).astype(np.float32)
        near = middle[:, 0] < along + FINE_LENGTH
        parts = (points[near], FINE), (points[~near], COARSE)
        return np.vstack(
            [cv2.approxPolyDP(it, error, False)[:, 0] for it, error in parts if len(it)]
        )
