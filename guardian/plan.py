"""Everything that decides what a run is. The same plan gives the same graph in every process."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from guardian.config import Bus, Config
from guardian.sim.node import Simulation
from guardian_core import topics
from guardian_core.topics import Topic

Source = Literal["camera", "lidar", "imu", "gnss", "velocity", "can", "driver"]


@dataclass(frozen=True)
class Plan:
    config: Config
    folder: Path
    sources: frozenset[Source]
    """What there is to listen to."""
    run_token: str = "lockstep"
    remap: dict[str, str] = field(default_factory=dict)
    """The actual name of each sensor topic that does not have its usual one."""
    simulation: Simulation | None = None
    bags: tuple[Path, ...] = ()
    played: tuple[Topic[Any], ...] = ()
    """The topics to take from `bags`."""
    buses: tuple[Bus, ...] = ()
    """The stack's end of each CAN bus."""
    car_buses: tuple[Bus, ...] = ()
    """The simulator's end."""
    transmit: bool = False
    real_car: bool = False
    stack: bool = True
    """False runs the simulated car alone."""

    def actual(self, topic: Topic[Any]) -> Topic[Any]:
        return topic.renamed(self.remap.get(topic.name, topic.name))


def rig_sources(config: Config) -> frozenset[Source]:
    """What a car with this configuration has."""
    names: tuple[Source, ...] = ("camera", "lidar", "imu", "gnss")
    fitted = [name for name in names if getattr(config.rig, name, None)]
    return frozenset([*fitted, "can"])


def configured_remap(config: Config) -> dict[str, str]:
    inputs = config.inputs
    compressed = (inputs.camera or "").endswith("/compressed")  # as image_transport names it
    chosen = {
        (topics.RAW_COMPRESSED_IMAGE if compressed else topics.RAW_IMAGE).name: inputs.camera,
        topics.RAW_CAMERA_INFO.name: inputs.camera_info,
        topics.RAW_POINTS.name: inputs.lidar,
        topics.RAW_IMU.name: inputs.imu,
        topics.RAW_FIX.name: inputs.gnss,
    }
    return {usual: name for usual, name in chosen.items() if name}
