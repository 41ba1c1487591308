"""Roads drawn at random, for training and for testing on roads never seen."""

import math

import numpy as np

from guardian.sim.scenario import ActorPlan, Bend, Junction, JunctionKind, Piece, RoadPlan

MAX_HEADING_DEG = 75.0  # from the first piece's, so that a road never crosses itself


def winding_pieces(length: float, rng: np.random.Generator) -> list[Piece]:
    pieces, heading = [Piece(straight=rng.uniform(20, 40))], 0.0
    while length > 0:
        radius = math.exp(rng.uniform(math.log(30), math.log(500)))
        angle = min(rng.uniform(15, 80), math.degrees(120 / radius)) * rng.choice([-1, 1])
        angle *= -1 if abs(heading + angle) > MAX_HEADING_DEG else 1
        heading += angle
        straight = 1 + rng.exponential(30)
        pieces += [Piece(bend=Bend(radius=radius, angle_deg=angle)), Piece(straight=straight)]
        length -= radius * abs(math.radians(angle)) + straight
    return pieces


def junction_pieces(kind: JunctionKind, rng: np.random.Generator) -> list[Piece]:
    exits = Junction(kind=kind, take="left").exits
    junction = Junction(kind=kind, take=exits[rng.integers(len(exits))])
    return [Piece(straight=rng.uniform(30, 60)), Piece(junction=junction), Piece(straight=25)]


def random_road(pieces: list[Piece], rng: np.random.Generator) -> RoadPlan:
    has_junction = any(piece.junction for piece in pieces)
    lanes = 2 if rng.random() < 0.2 and not has_junction else 1
    return RoadPlan(pieces=tuple(pieces), lanes=lanes, lane_width=rng.uniform(3.2, 3.8))


def bystanders(road: RoadPlan, length: float, rng: np.random.Generator) -> tuple[ActorPlan, ...]:
    """Road users who are no reason to steer: oncoming, parked, walking or driving ahead."""
    actors = []
    for at in rng.uniform(20, length, rng.poisson(length / 70)):
        start = max(at - 150, 0)
        choices = (
            ActorPlan(
                kind="car",
                at=at,
                offset=road.lanes * road.lane_width,
                heading="oncoming",
                speed=rng.uniform(3, 14),
                waits_for=start,
            ),
            ActorPlan(kind="car", at=at, offset=-road.lane_width / 2 - rng.uniform(1.8, 3)),
            ActorPlan(kind="pedestrian", at=at, offset=-road.lane_width / 2 - rng.uniform(1, 3)),
            ActorPlan(kind="cyclist", at=at, offset=-road.lane_width / 2 - 1.2, speed=4),
        )
        actors.append(choices[rng.choice(4, p=[0.5, 0.2, 0.2, 0.1])])
    return tuple(actors)
