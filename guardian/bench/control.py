"""One decision, from the tracks' message to the decision's, among 50 tracks."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from guardian.bench.timing import Timing
from guardian_core import messages as msg
from guardian_core.car import Car
from guardian_core.frames import BASE_LINK, yaw_quaternion
from guardian_core.modes import Mode
from guardian_core.motion import driver_message, planar_twist
from guardian_core.stamps import header_at
from shared_control_node.controller import ControlParameters
from shared_control_node.node import SharedControlNode


class _Last:
    wanted = True

    def publish(self, message: Any) -> None:
        self.message = message


def time_control(data: Path) -> Iterator[Timing]:
    for count, decisions in ((50, 3000), (500, 600)):
        times, acted = _decide(count, decisions)
        name = f"decide among {count} tracks ({acted:.0%} of decisions intervene)"
        yield Timing(f"{name}, median", round(np.median(times), 3), "", None)
        yield Timing(f"{name}, 99th percentile", round(np.percentile(times, 99), 3), "", None)


def _decide(count: int, decisions: int) -> tuple[list[float], float]:
    """Each scene is new, and about half have a hazard in the lane."""
    node, rng, decision = (
        SharedControlNode(ControlParameters(), Car(), Mode.PARALLEL, ""),
        np.random.default_rng(8),
        _Last(),
    )
    node.decision = decision
    node.warm_up()
    times, acted = [], 0
    for number in range(decisions):
        node.now = node.steady = 1 + number / 20
        header, speed = header_at(node.now, BASE_LINK), 16 + 10 * np.sin(number / 100)
        node.handle_odometry(_odometry(header, float(speed)))
        node.handle_driver(driver_message(header, rng.normal(0, 0.5) / speed**2, 0.0))
        node.handle_lane(_lines(header, 1.75, -1.75))
        node.handle_road_edges(_lines(header, 5.75, -2.25))
        tracks = msg.TrackArray(
            header, [_track(rng, it, speed, it == 0 and number % 40 < 20) for it in range(count)]
        )
        started = time.perf_counter()
        node.handle_tracks(tracks)
        times.append(1000 * (time.perf_counter() - started))
        acted += decision.message.intervening
    return times, acted / decisions


def _odometry(header: msg.Header, speed: float) -> msg.Odometry:
    pose = msg.PoseWithCovariance(msg.Pose(msg.Point(0, 0, 0), yaw_quaternion(0.0)), np.zeros(36))
    twist = msg.TwistWithCovariance(planar_twist(speed, 0.0), np.full(36, 1e-3))
    return msg.Odometry(header, BASE_LINK, pose, twist)


def _lines(header: msg.Header, left: float, right: float) -> msg.Boundaries:
    sides = (msg.Boundary(True, it, 0.0, 0.0, 0.0, np.zeros(16), 25.0) for it in (left, right))
    return msg.Boundaries(header, *sides)


def _track(rng: np.random.Generator, number: int, speed: float, in_lane: bool) -> msg.Track:
    """A parked car, a walker or traffic in the next lane, all near enough to be considered."""
    kinds = (
        (-3.2, 0.0, 4.4, 1.8),
        (-4.5, 1.3, 0.4, 0.4),
        (3.5, speed, 4.4, 1.8),
        (6.5, 0.0, 0.5, 0.5),
    )
    y, vx, length, width = kinds[rng.integers(len(kinds))]
    x, y = rng.uniform(-20, 80), y + rng.normal(0, 0.15)
    if in_lane:
        x, y, vx = 6 + speed * rng.uniform(0.5, 2.0), rng.uniform(-1.5, 1.5), 0.0
    covariance = np.diag([0.01, 0.01, *[0.25 if vx else 0.01] * 2]).ravel()
    shape, moving = (length, width, 1.5), 1.0 if vx else rng.uniform(0.0, 0.1)
    return msg.Track(number + 1, x, y, 0.0, vx, 0.0, 0.0, *shape, covariance, 0.99, moving, "")
