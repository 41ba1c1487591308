"""The probability of each danger that the driver may be warned of."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from guardian_core.car import Car
from guardian_core.dangers import Danger
from guardian_core.numeric import Floats
from shared_control_node import forecast as fc
from shared_control_node.dynamics import STEP
from shared_control_node.guard import Verdict
from shared_control_node.risk import steps_for
from shared_control_node.situation import PARKING_SPEED, Situation

LANE_SPEED, LINE_TIME, LINE_SIGMA = 8.0, 0.4, 0.08  # from m/s, s ahead, and m
DRIFT = 0.1  # m/s towards a line
BLIND_TIME, BLIND_LENGTH, BLIND_WIDTH = 2.0, 5.0, 3.2  # s, m behind the car and m beside it
CROSSING_SPEED, CROSSING_TIME, CROSSING_REACH = 1.8, 2.5, 7.0  # m/s, s, and m beyond the bumper
CREEPING = 0.3  # m/s
REAR_TIME, REAR_CLOSING = 1.6, 3.0  # s and m/s
REPORTED_TIME, REPORTED_ROOM = 4.0, 3.0  # s, and m before and behind the car
CLOSE = 1.0  # m
LATE_BRAKING = 2.5  # m/s^2 that a stop would need, by which a driver who has seen it is braking
SPEEDING = 1.1  # times the limit


class Sighting(NamedTuple):
    danger: Danger
    side: int
    probability: float


class Zone(NamedTuple):
    """A rectangle that moves with the car."""

    back: float
    front: float
    right: float
    left: float


def sightings(it: Situation, verdict: Verdict, car: Car) -> Iterator[Sighting]:
    """In reverse, `it` and `car` are mirrored, so that "ahead" is where the car is going."""
    yield from _collision(it, verdict)
    yield from _rules(it, car)
    yield from _parking(it)
    departures = list(_lane_departure(it, car))
    yield from (departure for departure in departures if departure.side != it.signal)
    if it.tracks is not None:
        leaving = [departure.side for departure in departures if departure.probability > 0.5]
        yield from _blind_spot(it, it.tracks, car, it.signal or next(iter(leaving), 0))
        yield from _cross_traffic(it, it.tracks, car)
        yield from _from_behind(it, it.tracks, car)
    if len(it.reported):
        yield _reported(it, car)


def entering(tracks: Floats, speed: float, zone: Zone, within: float) -> tuple[int, float]:
    """The side of the track likeliest to be in the zone in so many seconds, and its probability."""
    if not len(tracks):
        return 0, 0.0
    future = fc.forecast(tracks, steps_for(within), 0.0)
    ahead = future[..., fc.ALONG] - speed * STEP * np.arange(future.shape[1])
    inside = tracks[:, [fc.EXISTENCE]]
    for mean, sigma, size, low, high in (
        (ahead, fc.ALONG_SIGMA, fc.LENGTH, zone.back, zone.front),
        (future[..., fc.LEFT], fc.LEFT_SIGMA, fc.WIDTH, zone.right, zone.left),
    ):
        half, spread = tracks[:, [size]] / 2, future[..., sigma]
        inside = inside * (ndtr((high + half - mean) / spread) - ndtr((low - half - mean) / spread))
    likeliest = int(inside.max(axis=1).argmax())
    return int(np.sign(tracks[likeliest, fc.Y])), float(inside[likeliest].max())


def _collision(it: Situation, verdict: Verdict) -> Iterator[Sighting]:
    track = verdict.looming.track
    if track is not None and track[fc.X] > 0 and abs(it.ego.speed) > PARKING_SPEED:
        danger = Danger.PEDESTRIAN if track[fc.PERSON] else Danger.FORWARD_COLLISION
        yield Sighting(danger, 0, verdict.looming.probability)


def _rules(it: Situation, car: Car) -> Iterator[Sighting]:
    speed, rules = it.ego.speed, it.rules
    if speed > SPEEDING * rules.speed_limit:
        yield Sighting(Danger.SPEED_LIMIT, 0, 1.0)
    for danger, line in ((Danger.STOP_SIGN, rules.stop_sign), (Danger.RED_LIGHT, rules.red_light)):
        needed = speed**2 / (2 * max(line - car.body.front, 1.0))
        if line > 0 and needed > max(LATE_BRAKING, -2 * it.driver.acceleration):
            yield Sighting(danger, 0, 1.0)


def _parking(it: Situation) -> Iterator[Sighting]:
    if parking := it.parking:
        if parking.gap_length:
            yield Sighting(Danger.PARKING_SPACE, parking.gap_side, 1.0)
        ahead = "rear" if it.reverse else "front"
        near = [zone.name for zone in parking.zones if zone.distance < CLOSE]
        in_the_way = any(name.startswith(ahead) and "corner" not in name for name in near)
        if in_the_way and CREEPING < it.ego.speed < PARKING_SPEED:
            yield Sighting(Danger.CLOSE_OBJECT, 0, 1.0)


def _lane_departure(it: Situation, car: Car) -> Iterator[Sighting]:
    road, speed, half_width = it.road, it.ego.speed, car.body.width / 2
    if not road or speed < LANE_SPEED:
        return
    travel = speed * LINE_TIME + car.steering.wheelbase
    slope = road.heading + (it.ego.curvature - road.curvature) * speed * LINE_TIME / 2
    for side, offset, _, _ in road.limits:
        if side * slope * speed > DRIFT and side * offset > half_width / 2:
            beyond = side * (slope * travel - offset) + half_width
            yield Sighting(Danger.LANE_DEPARTURE, side, float(ndtr(beyond / LINE_SIGMA)))


def _along_the_road(it: Situation, tracks: Floats) -> Floats:
    road = it.road
    curvature, heading = (road.curvature, road.heading) if road else (it.ego.curvature, 0.0)
    return fc.on_road(tracks, curvature, heading, it.ego.speed)


def _squared(tracks: Floats) -> Floats:
    """With their sizes along and across the car's own axes."""
    squared, sizes = tracks.copy(), tracks[:, [fc.LENGTH, fc.WIDTH]]
    end_on, side_on = (np.abs(part(tracks[:, [fc.YAW]])) for part in (np.cos, np.sin))
    squared[:, [fc.LENGTH, fc.WIDTH]] = end_on * sizes + side_on * sizes[:, ::-1]
    return squared


def _blind_spot(it: Situation, tracks: Floats, car: Car, side: int) -> Iterator[Sighting]:
    if side and it.ego.speed > PARKING_SPEED:
        near, body = _along_the_road(it, tracks), car.body
        beside = side * near[:, fc.Y] > body.width / 2 + near[:, fc.WIDTH] / 2
        # One that the car is leaving behind is no danger once it is clear.
        keeping_up = near[:, fc.VX] > np.where(near[:, fc.X] < -BLIND_LENGTH, it.ego.speed - 1, 0)
        traffic = beside & keeping_up & (near[:, fc.VX] > fc.TRAFFIC_SPEED)
        edges = sorted((side * body.width / 2, side * (body.width / 2 + BLIND_WIDTH)))
        zone = Zone(-body.rear - BLIND_LENGTH, body.front / 2, *edges)
        traffic &= near[:, fc.X] < body.front
        yield Sighting(Danger.BLIND_SPOT, *entering(near[traffic], it.ego.speed, zone, BLIND_TIME))


def _cross_traffic(it: Situation, tracks: Floats, car: Car) -> Iterator[Sighting]:
    """For a car that is nosing or backing out, and not for one that is waiting."""
    speed, body = it.ego.speed, car.body
    if speed < PARKING_SPEED and (speed > CREEPING or it.driver.acceleration > 0):
        towards = -np.sign(tracks[:, fc.Y]) * tracks[:, fc.VY]
        crossing = tracks[towards > np.maximum(CROSSING_SPEED, np.abs(tracks[:, fc.VX]))]
        zone = Zone(body.front, body.front + CROSSING_REACH, -body.width / 2, body.width / 2)
        danger = Danger.REAR_CROSS_TRAFFIC if it.reverse else Danger.FRONT_CROSS_TRAFFIC
        yield Sighting(danger, *entering(_squared(crossing), 0.0, zone, CROSSING_TIME))


def _from_behind(it: Situation, tracks: Floats, car: Car) -> Iterator[Sighting]:
    closing = (tracks[:, fc.X] < 0) & (tracks[:, fc.VX] > it.ego.speed + REAR_CLOSING)
    if closing.any() and not it.reverse:
        near, half_width = _along_the_road(it, tracks[closing]), car.body.width / 2
        zone = Zone(-car.body.rear, car.body.front, -half_width / 2, half_width / 2)
        yield Sighting(Danger.REAR_COLLISION, 0, entering(near, it.ego.speed, zone, REAR_TIME)[1])


def _reported(it: Situation, car: Car) -> Sighting:
    """A report is good to a metre or two, which cannot tell the oncoming lane from our own."""
    tracks, body = it.reported, car.body
    oncoming = -tracks[:, fc.VX] > np.maximum(np.abs(tracks[:, fc.VY]), fc.MOVING)
    ahead = _squared(tracks[~oncoming & (tracks[:, fc.X] > 0)])
    zone = Zone(-body.rear - REPORTED_ROOM, body.front + REPORTED_ROOM, -1.0, 1.0)
    moving = it.ego.speed > CREEPING
    side, probability = entering(ahead, it.ego.speed, zone, REPORTED_TIME)
    return Sighting(Danger.REPORTED_VEHICLE, side, probability * moving)
