"""Roads drawn at random, for training and for testing on roads never seen."""

import math

import numpy as np

from guardian.sim.scenario import (
    ActorKind,
    ActorPlan,
    Bend,
    Junction,
    JunctionKind,
    Piece,
    RoadPlan,
)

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


def bystanders(road: RoadPlan, length: float, rng: np.random.Generator) -> list[ActorPlan]:
    """Road users who keep out of the car's way: oncoming, parked, walking or riding beside it."""
    actors = []
    verge = -road.lane_width / 2
    for at in rng.uniform(20, length, rng.poisson(length / 70)):
        oncoming = ActorPlan(
            kind="car",
            at=at,
            offset=road.lanes * road.lane_width,
            heading="oncoming",
            speed=rng.uniform(3, 14),
            waits_for=max(at - 150, 0),
        )
        choices = (
            oncoming,
            ActorPlan(kind="car", at=at, offset=verge - rng.uniform(1.3, 3)),
            ActorPlan(kind="pedestrian", at=at, offset=verge - rng.uniform(1, 3)),
            ActorPlan(
                kind="cyclist", at=at, offset=verge - 1.2, speed=4, waits_for=max(at - 150, 0)
            ),
        )
        actors.append(choices[rng.choice(4, p=[0.5, 0.2, 0.2, 0.1])])
    return actors


def obstructions(length: float, rng: np.random.Generator) -> list[ActorPlan]:
    """Road users in the car's own lane. They are a reason to brake, and none to steer."""
    kinds: tuple[ActorKind, ...] = ("car", "car", "pedestrian", "cyclist")
    actors = []
    for at in rng.uniform(10, length, rng.poisson(length / 100)):
        kind = kinds[rng.integers(len(kinds))]
        offset, speed = (
            (rng.normal(0, 0.5), rng.uniform(0, 12)) if kind == "car" else (rng.uniform(-2, 2), 0)
        )
        actors.append(
            ActorPlan(kind=kind, at=at, offset=offset, speed=speed, waits_for=max(at - 25, 0))
        )
    return actors
