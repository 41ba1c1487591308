"""Short camera clips of a good driver on random roads, to train the steering network on.

The car is pushed about by gusts and by moments in which its wheel sticks, while the recorded
command stays the driver's own. That shows the network how people recover from a bad position
(Laskey et al., "DART: Noise Injection for Robust Imitation Learning").
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from guardian.bags.writer import BagWriter
from guardian.importers.camera_log import write_frame
from guardian.outputs import progress
from guardian.sim.camera import SimulatedCamera
from guardian.sim.habits import SpeedProfile, Wander, follow_lane
from guardian.sim.path import Pose
from guardian.sim.plant import on_springs
from guardian.sim.random_roads import (
    bystanders,
    junction_pieces,
    obstructions,
    random_road,
    winding_pieces,
)
from guardian.sim.scenario import JunctionKind, Scenario, Weather
from guardian.sim.world import World
from guardian_core import topics
from guardian_core.frames import BASE_LINK, mounting_message
from guardian_core.motion import driver_message, velocity_message
from guardian_core.rig import Camera
from guardian_core.stamps import header_at

STEP = 0.05  # s
STEPS_PER_FRAME = 5  # frames any closer would be near copies
CLIP_LENGTH = 150.0  # m
PAUSE = 2.0  # s between clips, so that nothing is matched across the cut
STICKS_PER_SECOND = 0.15
HARDEST_BRAKING = 9.0  # m/s^2; the nose dives at random, as it would under the brakes
APPROACH = 8.0  # m before the mouth, anywhere in which a driver may begin to turn
WORST_OFFSET = 1.6  # m from the lane's middle, at which a stuck wheel always frees
_WEATHERS: tuple[Weather, ...] = ("day", "day", "day", "dusk", "night", "rain")
_JUNCTIONS: tuple[JunctionKind, ...] = ("fork", "t", "crossroads")


class _Moment(NamedTuple):
    pose: Pose
    speed: float
    command: float
    curvature: float


def record_demonstrations(
    out: Path, camera: Camera, clips: int, seed: int, approaches: bool
) -> None:
    """`approaches` keeps only the last metres before junctions, where exits part."""
    time = 1000.0
    with BagWriter(out) as bag:
        bag.write(topics.TF_STATIC, time, mounting_message(time, {camera.frame: camera.to_base()}))
        for clip in progress(range(clips), "driving"):
            rng = np.random.default_rng([seed, clip])
            scenario = _random_scenario(rng, approaches)
            world = World(scenario, rng)
            eye = SimulatedCamera(camera, world, scenario.weather, rng)
            for step, (pose, speed, command, curvature) in enumerate(
                _drive(world, rng, approaches)
            ):
                time += STEP
                header = header_at(time, BASE_LINK)
                bag.write(topics.DRIVER_INPUT, time, driver_message(header, command, 0.0))
                bag.write(topics.RAW_VELOCITY, time, velocity_message(header, speed))
                if step % STEPS_PER_FRAME == 1 and not _touching(world, pose):
                    braking = HARDEST_BRAKING * rng.random() ** 4
                    pixels = eye.capture(on_springs(pose, -braking, speed**2 * curvature))
                    write_frame(bag, time, camera.frame, eye.geometry, pixels)
            time += PAUSE


def _touching(world: World, pose: Pose) -> bool:
    """This driver never brakes, and passes through whatever is in the lane."""
    bonnet = pose.ahead(2.5)[:2]
    return any(math.dist(bonnet, it.pose[:2]) < 1.5 + it.size[0] / 2 for it in world.actors)


def _random_scenario(rng: np.random.Generator, approach: bool) -> Scenario:
    if approach or rng.random() < 0.3:
        pieces = junction_pieces(_JUNCTIONS[rng.integers(3)], rng)
    else:
        pieces = winding_pieces(CLIP_LENGTH, rng)
    road = random_road(pieces, rng)
    actors = (*bystanders(road, CLIP_LENGTH, rng), *obstructions(CLIP_LENGTH, rng))
    if pieces[1].junction:  # everyone follows the route, and would give away which exit it takes
        actors = tuple(it for it in actors if it.at < (pieces[0].straight or 0) and not it.speed)
    return Scenario(road=road, actors=actors, weather=_WEATHERS[rng.integers(len(_WEATHERS))])


def _drive(world: World, rng: np.random.Generator, approach: bool) -> Iterator[_Moment]:
    road = world.road
    speeds = SpeedProfile(road, cruise=rng.uniform(12, 15))
    gusts, unsteadiness = Wander(rng.uniform(0, 0.003), 1.0, rng), Wander(0.0004, 0.5, rng)
    along, end = 0.0, min(road.route.length, 1.5 * CLIP_LENGTH)
    curvature = stuck_for = 0.0
    if approach:
        along, end = road.junctions[0] - APPROACH - rng.random(), road.junctions[0] + 1.0
        stuck_for = APPROACH / speeds.at(along) * rng.uniform(0.3, 1.3)
    pose = road.lane_pose(along, rng.normal(0, 0.4)).ahead(0.0, turn=rng.normal(0, 0.02))
    while along < end:
        along, left = road.route.locate(pose.x, pose.y, along)
        speed = speeds.at(along)
        command = follow_lane(road, pose, along, speed) + unsteadiness.step(STEP)
        yield _Moment(pose, speed, command, curvature)
        stuck_for = stuck_for - STEP if abs(left - road.lane_offset) < WORST_OFFSET else 0.0
        if rng.random() < STICKS_PER_SECOND * STEP:
            stuck_for = rng.uniform(0.4, 1.5)
        if stuck_for <= 0:
            curvature += (command + gusts.step(STEP) - curvature) * STEP / 0.2
        distance = speed * STEP
        pose = pose.ahead(distance, curvature * distance**2 / 2, curvature * distance)
        world.step(STEP, along)
