"""Everything that decides what a run is. The same plan gives the same graph in every process."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from guardian.bags.reader import Bag
from guardian.config import Bus, Config
from guardian.sim.node import Simulation
from guardian.spec import NodeSpec
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.node import Node
from guardian_core.topics import Topic
from vehicle_node.licence import Licence

Wiring = dict[Topic[Any], tuple[str, ...]]
"""For each kind of input that there is, the names of the topics that carry it."""

# The setting in `inputs` for each kind of input but images, whose type depends on their name.
INPUT_SETTINGS: dict[str, Topic[Any]] = {
    "camera_info": topics.RAW_CAMERA_INFO,
    "lidars": topics.RAW_POINTS,
    "scanners": topics.RAW_SCAN,
    "ultrasound": topics.RAW_RANGE,
    "imu": topics.RAW_IMU,
    "gnss": topics.RAW_FIX,
    "velocity": topics.RAW_VELOCITY,
    "wheel_odometry": topics.RAW_WHEEL_ODOMETRY,
    "wheel_joints": topics.RAW_WHEEL_JOINTS,
}
FRONT_IMAGES: tuple[Topic[Any], ...] = (topics.RAW_IMAGE, topics.RAW_COMPRESSED_IMAGE)
OTHER_IMAGES: tuple[Topic[Any], ...] = (topics.RAW_OTHER_IMAGE, topics.RAW_OTHER_COMPRESSED_IMAGE)
WHEELS: tuple[Topic[Any], ...] = (
    topics.RAW_VELOCITY,
    topics.RAW_WHEEL_ODOMETRY,
    topics.RAW_WHEEL_JOINTS,
)


@dataclass(frozen=True)
class Playback:
    start: float = 0.0
    """s from the beginning of the bag."""
    end: float = math.inf
    rate: float = 1.0
    loop: bool = False
    external: bool = False
    """Somebody else's player publishes the bag and `/clock`."""
    exact: bool = False
    """The calls are those in a live run's journal."""

    def within(self, bag: Bag) -> tuple[float, float]:
        if not self.start < min(self.end, max(bag.end - bag.start, 1e-9)):
            raise InputError(
                f"--start must come before --end, and within the bag's {bag.end - bag.start:.1f} s"
            )
        return bag.start + self.start, bag.start + self.end


@dataclass(frozen=True)
class Plan:
    config: Config
    folder: Path
    wiring: Wiring = field(default_factory=dict)
    run_token: str = "lockstep"
    simulation: Simulation | None = None
    bags: tuple[Path, ...] = ()
    playback: Playback = field(default_factory=Playback)
    buses: tuple[Bus, ...] = ()
    """The stack's end of each CAN bus."""
    car_buses: tuple[Bus, ...] = ()
    """The simulator's end."""
    transmit: bool = False
    real_car: bool = False
    stack: bool = True
    """False runs the simulated car alone."""
    rviz: bool = False
    custom: tuple[NodeSpec, ...] = ()
    """Nodes of one's own. Each takes the place of any that has its name."""
    kinds: Mapping[str, type[Node[Any]]] = field(default_factory=dict)
    """Classes to use for the stack's nodes, by name, with the same parameters and arguments."""

    def has(self, *kinds: Topic[Any]) -> bool:
        return any(kind in self.wiring for kind in kinds)

    def sources(self, topic: Topic[Any]) -> list[Topic[Any]]:
        """What to subscribe to for a node's input: nothing, for a kind of sensor that is absent."""
        usual = () if topic.from_driver else (topic.name,)
        if self.playback.external and topic in self.wiring and not topic.latched:
            best_effort = replace(topic, from_driver=True)
            return [best_effort.renamed(name) for name in self.wiring[topic]]
        return [topic.renamed(name) for name in self.wiring.get(topic, usual)]

    @property
    def inputs(self) -> list[Topic[Any]]:
        return [source for kind in self.wiring for source in self.sources(kind)]

    @property
    def played(self) -> list[Topic[Any]]:
        return self.inputs if self.bags else []

    @property
    def licence(self) -> Licence | None:
        """What a real car is held to. Nothing else needs one."""
        it = self.config
        if not (self.real_car and self.transmit):
            return None
        return Licence.of(it.vehicle, it.rig, it.limits, it.commissioning)

    @property
    def hears_can(self) -> bool:
        return bool(self.buses) or self.has(topics.CAN_FRAMES)

    @property
    def hears_radar(self) -> bool:
        layout = self.config.vehicle.can
        if not layout.radar or self.simulation:
            return False
        return self.has(topics.CAN_FRAMES) or layout.messages[layout.radar.message].bus < len(
            self.buses
        )


def rig_wiring(config: Config) -> Wiring:
    """The rig's sensors, under their usual names."""
    rig = config.rig
    assert rig
    fitted: list[tuple[object, Topic[Any]]] = [
        (rig.camera, topics.RAW_IMAGE),
        (rig.camera, topics.RAW_COMPRESSED_IMAGE),
        (rig.camera, topics.RAW_CAMERA_INFO),
        (rig.lidar, topics.RAW_POINTS),
        (rig.scanners, topics.RAW_SCAN),
        (rig.ultrasound, topics.RAW_RANGE),
        (rig.imu, topics.RAW_IMU),
        (rig.gnss, topics.RAW_FIX),
        (config.v2x.enabled, topics.RAW_PACKETS),
    ]
    return {topic: (topic.name,) for sensor, topic in fitted if sensor}


def car_wiring(config: Config) -> Wiring:
    wiring, inputs = rig_wiring(config), config.inputs
    for setting, kind in INPUT_SETTINGS.items():
        if names := listed(getattr(inputs, setting)):
            wiring[kind] = names
    for kinds, names in (
        (FRONT_IMAGES, listed(inputs.camera)),
        (OTHER_IMAGES, inputs.other_cameras),
    ):
        for compressed, kind in enumerate(kinds if names else ()):
            wiring[kind] = tuple(
                name for name in names if name.endswith("/compressed") == compressed
            )
    return {kind: names for kind, names in wiring.items() if names}


def listed(setting: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (setting,) if isinstance(setting, str) else setting or ()
