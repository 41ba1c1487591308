"""The node that turns V2X messages into tracks, stop lines and closures, and sends our own."""

import math

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.car import Body
from guardian_core.frames import BASE_LINK, MAP, wrap_angle
from guardian_core.node import Health, Output, every, on
from guardian_core.stamps import header_at, seconds
from routing_node.v2x.board import Board
from routing_node.v2x.decoding import decode
from routing_node.v2x.encoding import encode
from routing_node.v2x.parameters import V2xParameters
from routing_node.v2x.reports import Vehicle
from routing_node.whereabouts import LocatedNode

PERIOD = 0.1  # s
NEARBY = 150.0  # m
CREDENCE = 0.9  # that a plausible report is of a real vehicle
SPEED_SIGMA = 0.3  # m/s
LINE_DOUBT = 2.0  # m by which GNSS may put a line too far off
OUR_LANE, OUR_LANE_GROWTH, OUR_HEADING = 4.0, 0.1, 0.5  # m, more for each metre ahead, and rad


class V2xNode(LocatedNode[V2xParameters]):
    tracks = Output(topics.REPORTED_TRACKS)
    stop_line = Output(topics.STOP_LINE)
    closures = Output(topics.CLOSURES)
    sent = Output(topics.SENT_PACKETS)

    def __init__(self, parameters: V2xParameters, body: Body) -> None:
        super().__init__(parameters)
        self._body, self._board = body, Board()
        self._sigma = math.inf
        self._closed: list[tuple[float, float]] = []
        self._believed = self._dropped = 0

    @on(topics.FILTERED_FIX)
    def handle_fix(self, fix: msg.NavSatFix) -> None:
        self._sigma = math.sqrt(max(fix.position_covariance[0], fix.position_covariance[4]))

    @on(topics.RAW_PACKETS)
    def handle_packet(self, packet: msg.Packet) -> None:
        if self.located:
            reports = decode(packet.data.tobytes(), self.now)
            believed = [self._board.add(it, self.place(), self.now) for it in reports]
            self._believed += any(believed)
            self._dropped += not any(believed)

    @every(PERIOD)
    def publish(self) -> None:
        if not (self.located and math.isfinite(self._sigma)):
            return
        header, body, station = header_at(self.now, BASE_LINK), self._body, self.parameters.station
        others = [it for it in self._board.vehicles.current(self.now) if it.station != station]
        tracks = [it for it in map(self._track, others) if math.hypot(it.x, it.y) < NEARBY]
        self.tracks.publish(msg.TrackArray(header, tracks))
        self.stop_line.publish(msg.StopLine(header, self._red_light()))
        closed = [
            (it.place[0], it.place[1]) for it in self._board.hazards.current(self.now) if it.blocks
        ]
        if closed != self._closed:
            self._closed = closed
            latitudes, longitudes = np.reshape(closed, (-1, 2)).T.copy()
            self.closures.publish(msg.Closures(header_at(self.now, MAP), latitudes, longitudes))
        motion, size = (self._sigma, self.yaw, self.speed), (body.front + body.rear, body.width)
        own = Vehicle(station, seconds(header.stamp), self.place(body.front), *motion, *size)
        self.sent.publish(msg.Packet(header, np.frombuffer(encode(own), np.uint8)))

    def health(self) -> Health:
        return Health(values={"believed": self._believed, "dropped": self._dropped})

    def _track(self, it: Vehicle) -> msg.Track:
        yaw = wrap_angle(it.yaw - self.yaw)
        heading = np.array([math.cos(yaw), math.sin(yaw)])
        ahead = it.speed * (self.now - it.time) - it.length / 2
        x, y = (self.seen(np.array(it.bumper)) + heading * ahead).tolist()
        vx, vy = (heading * it.speed).tolist()
        covariance = np.diag(np.repeat([it.sigma**2 + self._sigma**2, SPEED_SIGMA**2], 2)).ravel()
        shape = it.length, it.width, 1.5
        return msg.Track(
            it.station, x, y, yaw, vx, vy, 0.0, *shape, covariance, CREDENCE, 1.0, "vehicle"
        )

    def _red_light(self) -> float:
        """Lanes cannot be told apart, so all that could be ours must show a fresh green."""
        phases = {it.junction: it.green for it in self._board.phases.current(self.now)}
        nearest = math.inf
        for junction, approaches in self._board.layouts.current(self.now):
            for it in approaches:
                (x, y), upstream = self.seen(np.array([it.stop_line, it.upstream]))
                facing = abs(math.atan2(y - upstream[1], x - upstream[0])) < OUR_HEADING
                ours = (
                    facing and LINE_DOUBT < x < NEARBY and abs(y) < OUR_LANE + OUR_LANE_GROWTH * x
                )
                if ours and not all(phases.get(junction, {}).get(group) for group in it.groups):
                    nearest = min(nearest, float(x) - LINE_DOUBT)
        return nearest
