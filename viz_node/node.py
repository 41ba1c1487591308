"""The node that draws the scene."""

import math

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.car import Body
from guardian_core.dangers import in_words
from guardian_core.frames import BASE_LINK
from guardian_core.node import Node, NoParameters, Output, every, on
from guardian_core.numeric import clamp
from guardian_core.stamps import header_at, seconds
from viz_node.markers import (
    Colour,
    Point,
    arc,
    boundaries,
    fan,
    footprint,
    likely_region,
    lines,
    marker,
)

STALE = 0.5  # s
ARC_LENGTH = 18.0  # m
DRAWN_WITHIN = 50.0  # m
WALKING = 1.0  # m/s; slower velocities are mostly noise
FORESEEN = 1.5  # s

CAR = (0.8, 0.8, 0.85, 0.9)
TRACK = (1.0, 0.75, 0.1, 1.0)
BOUNDS = (0.2, 0.8, 0.4)
ROAD = (0.85, 0.4, 0.95, 1.0)
DRIVER = (0.25, 0.55, 1.0, 1.0)
GUARDIAN = (1.0, 0.25, 0.2, 1.0)
TEXT = (1.0, 1.0, 1.0, 1.0)


class SceneNode(Node[NoParameters]):
    """Draws the car, road, tracks, steering bounds and both commands, if anyone is looking."""

    scene = Output(topics.VIZ_SCENE)

    def __init__(self, parameters: NoParameters, body: Body) -> None:
        super().__init__(parameters)
        self._body = body
        self._boundaries: dict[str, msg.Boundaries] = {}
        self._tracks: msg.TrackArray | None = None
        self._belief: msg.SteeringBelief | None = None
        self._decision: msg.Decision | None = None
        self._alert: msg.Alert | None = None
        self._parking: msg.Parking | None = None
        self._reported: msg.TrackArray | None = None

    @on(topics.TRACKS)
    def handle_tracks(self, tracks: msg.TrackArray) -> None:
        self._tracks = tracks

    @on(topics.STEERING_BELIEF)
    def handle_belief(self, belief: msg.SteeringBelief) -> None:
        self._belief = belief

    @on(topics.LANE)
    def handle_lane(self, lane: msg.Boundaries) -> None:
        self._boundaries["lane"] = lane

    @on(topics.ROAD_EDGES)
    def handle_road_edges(self, edges: msg.Boundaries) -> None:
        self._boundaries["road edges"] = edges

    @on(topics.DECISION)
    def handle_decision(self, decision: msg.Decision) -> None:
        self._decision = decision

    @on(topics.PARKING)
    def handle_parking(self, parking: msg.Parking) -> None:
        self._parking = parking

    @on(topics.REPORTED_TRACKS)
    def handle_reports(self, tracks: msg.TrackArray) -> None:
        self._reported = tracks

    @on(topics.SOUND)
    def handle_alert(self, alert: msg.Alert) -> None:
        self._alert = alert

    @every(0.2)
    def draw(self) -> None:
        if not self.scene.wanted:
            return
        header, body = header_at(self.now, BASE_LINK), self._body
        size = body.front + body.rear, body.width, body.height
        middle = (body.front - body.rear) / 2, 0.0, body.height / 2
        markers = [marker(header, "car", msg.Marker.CUBE, CAR, size, middle)]
        for name, it in self._boundaries.items():
            markers += [lines(it.header, name, ROAD, 0.1, boundaries(it))] * self._fresh(it.header)
        if self._tracks and self._fresh(self._tracks.header):
            markers += _draw_tracks(self._tracks)
        if self._reported and self._fresh(self._reported.header):
            outlines = [end for it in self._reported.tracks for end in footprint(it)]
            markers.append(lines(self._reported.header, "reported", DRIVER, 0.08, outlines))
        if self._parking and self._fresh(self._parking.header):
            markers.append(_draw_zones(self._parking, body))
        if self._belief and self._fresh(self._belief.header):
            markers += _draw_belief(header, self._belief)
        if self._decision and self._fresh(self._decision.header):
            markers += _draw_decision(header, self._decision)
        if self._alert and self._alert.kind != "none" and self._fresh(self._alert.header):
            markers.append(_words(header, "alert", GUARDIAN, -1.8, self._alert.kind.upper()))
        drawn = [it for it in markers if it.points or it.text or it.type == msg.Marker.CUBE]
        self.scene.publish(msg.MarkerArray(drawn))

    def _fresh(self, header: msg.Header) -> bool:
        return abs(self.now - seconds(header.stamp)) < STALE


def _draw_tracks(tracks: msg.TrackArray) -> list[msg.Marker]:
    outlines: list[Point] = []
    paths: list[Point] = []
    spreads: list[Point] = []
    for it in tracks.tracks:
        if math.hypot(it.x, it.y) < DRAWN_WITHIN:
            outlines += footprint(it)
            if math.hypot(it.vx, it.vy) > WALKING:
                paths += [
                    (it.x, it.y, 0.3),
                    (it.x + FORESEEN * it.vx, it.y + FORESEEN * it.vy, 0.3),
                ]
                spreads += likely_region(it, FORESEEN)
    return [
        lines(tracks.header, "tracks", TRACK, 0.08, outlines),
        lines(tracks.header, "predicted paths", TRACK, 0.12, paths),
        lines(tracks.header, "uncertainty", (*TRACK[:3], 0.6), 0.05, spreads),
    ]


def _draw_zones(parking: msg.Parking, body: Body) -> msg.Marker:
    """The shortest line from the body to whatever is in each."""
    ends: list[Point] = []
    for it in parking.zones:
        on_body = clamp(it.x, -body.rear, body.front), clamp(it.y, -body.width / 2, body.width / 2)
        ends += [(*on_body, 0.5), (it.x, it.y, 0.5)]
    return lines(parking.header, "parking zones", GUARDIAN, 0.06, ends)


def _draw_belief(header: msg.Header, belief: msg.SteeringBelief) -> list[msg.Marker]:
    corners = [it for mode in belief.modes for it in fan(mode.lower, mode.upper, ARC_LENGTH, 0.05)]
    colour = *BOUNDS, 0.15 + 0.7 * belief.trust
    return [
        marker(
            header, "steering bounds", msg.Marker.TRIANGLE_LIST, colour, (1, 1, 1), points=corners
        )
    ]


def _draw_decision(header: msg.Header, decision: msg.Decision) -> list[msg.Marker]:
    acting = decision.steer or decision.control_speed
    output = arc(decision.output.curvature, ARC_LENGTH, 0.15) if acting else []
    status, risk = f"{decision.mode}: {decision.reason}", decision.collision_probability
    if math.isfinite(risk):
        status += f"\nrisk {risk:.0%}"
    warnings = "\n".join(map(in_words, decision.warnings))
    return [
        lines(header, "driver", DRIVER, 0.15, arc(decision.human.curvature, ARC_LENGTH, 0.1)),
        lines(header, "guardian", GUARDIAN, 0.2, output),
        _words(header, "status", TEXT, -3.0, status),
        _words(header, "warnings", TRACK, 6.0, warnings),
    ]


def _words(header: msg.Header, name: str, colour: Colour, ahead: float, text: str) -> msg.Marker:
    kind, size = msg.Marker.TEXT_VIEW_FACING, (0.2, 0.0, 0.55)  # x is the width of a space
    return marker(header, name, kind, colour, size, (ahead, 0.0, 0.5), text=text)
