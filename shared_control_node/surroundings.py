"""Sets out the planner's problem: the road's arc, what limits it, and who is on it."""

import math

import numpy as np

from guardian_core.car import Car
from guardian_core.numeric import Floats, clamp, kernel
from shared_control_node import forecast as fc
from shared_control_node.dynamics import CRAWL, Model, response_times
from shared_control_node.intent import Bounds
from shared_control_node.manoeuvres import Powers
from shared_control_node.risk import steps_for
from shared_control_node.road import Road
from shared_control_node.situation import Command, Situation

SHORTEST_PLAN, LONGEST_PLAN = 3.0, 8.0  # s
CORNERING_SHARE = 0.85  # of the grip
OWN_LINE_WEIGHT = 0.6  # how wrong it is for the guardian to cross paint, beside leaving the road
STRADDLING = 0.2  # m over a line, with which the driver has chosen to cross it
SHOULDER = 0.1  # m by which a tyre may be on a line
NOTICED_TIME, HALF_LANE = 4.0, 1.4  # s and m
HIDING_HEIGHT, HIDING_LENGTH, HIDING_WITHIN = 1.0, 1.4, 3.2  # m


def limit_rows(
    road: Road,
    situation: Situation,
    astray: int,
    lapsing: float,
    half_width: float,
    answerable: bool,
) -> Floats:
    """`Scene.limits`. Paint holds only a driver who has lapsed, and nothing one who signals."""
    rows = []
    for side, offset, reach, is_edge in road.limits:
        unmeant = max(2 * lapsing - 1, 0.0, is_edge and astray == side) * (situation.signal != side)
        if is_edge:
            rows.append((side, offset, reach, max(unmeant, answerable), 1.0))
        elif side * offset > half_width - STRADDLING * (1 + answerable):
            own = max(unmeant, OWN_LINE_WEIGHT)
            rows.append((side, offset + side * SHOULDER, reach, unmeant, own))
    return np.array(rows, float).reshape(-1, 5)


def implied_road(situation: Situation, bounds: Bounds) -> Road:
    """For want of lines and kerbs: where the steering model, or else the car, is going."""
    return Road(situation.ego.curvature if math.isnan(bounds.mean) else bounds.mean)


def is_going_round(situation: Situation, road: Road, side: int) -> bool:
    """Whether something slower, in the lane ahead, explains a move to that side."""
    if situation.tracks is None:
        return False
    speed = situation.ego.speed
    it = fc.on_road(situation.tracks, road.curvature, road.heading, speed)
    ahead = (it[:, fc.X] > 0) & (it[:, fc.X] < NOTICED_TIME * speed)
    slower = (it[:, fc.VX] > -fc.TRAFFIC_SPEED) & (it[:, fc.VX] < speed - 1)
    in_lane = (np.abs(it[:, fc.Y]) - it[:, fc.WIDTH] / 2 < HALF_LANE) & (side * it[:, fc.Y] < 0.5)
    return bool((ahead & slower & in_lane).any())


def car_on(road: Road, situation: Situation, car: Car, grip: float) -> Model:
    ego = situation.ego
    state = max(ego.speed, 0.0), road.heading, ego.curvature, ego.acceleration
    return Model(*state, road.curvature, grip, *response_times(car, ego.speed))


def powers_over(request: Command, car: Car, model: Model) -> Powers:
    it = car.authority
    sideways = min(it.lateral_acceleration, CORNERING_SHARE * model.grip)
    lead = car.steering.curvature(it.wheel_lead) * max(model.speed, CRAWL) ** 2
    return Powers(*request, it.braking, sideways, min(it.nudge, lead))


def steps_to_stop(model: Model, powers: Powers, reserve: float) -> int:
    seconds = 1.0 + model.speed / (reserve * min(powers.braking, model.grip))
    return steps_for(clamp(seconds, SHORTEST_PLAN, LONGEST_PLAN))


@kernel
def count_occluders(tracks: Floats, within: float) -> int:
    """Still things beside the path, among tracks from `on_road`, that could hide somebody."""
    count = 0
    for it in tracks:
        hides = it[fc.HEIGHT] > HIDING_HEIGHT and max(it[fc.LENGTH], it[fc.WIDTH]) > HIDING_LENGTH
        beside = 1.0 < abs(it[fc.Y]) - it[fc.WIDTH] / 2 < HIDING_WITHIN
        still = abs(it[fc.VX]) < fc.MOVING and it[fc.EXISTENCE] > 0.5
        count += hides and beside and still and 0 < it[fc.X] < within
    return count


@kernel
def gaps_ahead(tracks: Floats, front: float, half_width: float) -> Floats:
    """m from the bumper to each track from `on_road`; infinite for one that is not in the way."""
    gaps = np.empty(len(tracks))
    for i, it in enumerate(tracks):
        in_the_way = (
            abs(it[fc.Y]) < half_width + it[fc.WIDTH] / 2 and it[fc.X] + it[fc.LENGTH] / 2 > front
        )
        gaps[i] = it[fc.X] - it[fc.LENGTH] / 2 - front if in_the_way else np.inf
    return gaps
