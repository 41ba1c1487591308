"""The configuration file: the car, its sensors and every node's parameters."""

import copy
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field

from guardian.recorder import RecorderParameters
from guardian_core import settings
from guardian_core.modes import Mode
from guardian_core.rig import Rig
from guardian_core.settings import Settings
from perception_node.lidar.node import ObstacleParameters
from perception_node.objects.parameters import VisionParameters
from perception_node.steering.node import SteeringModelParameters
from routing_node.fleet_link import FleetLinkParameters
from routing_node.parameters import RoutingParameters
from routing_node.v2x.parameters import V2xParameters
from sensor_node.stream import SensorParameters
from shared_control_node.controller import ControlParameters
from vehicle_node.commissioning.record import Commissioning
from vehicle_node.description import Vehicle, load_vehicle
from vehicle_node.licence import Limits

FILE_NAME = "config.yaml"


class Inputs(Settings):
    """Each sensor's topic. A replay finds any left out; a drive uses the usual names."""

    camera: str | None = None
    """The front one. A name that ends in /compressed is a CompressedImage."""
    camera_info: str | None = None
    other_cameras: tuple[str, ...] = ()
    lidars: tuple[str, ...] = ()
    """PointCloud2."""
    scanners: tuple[str, ...] = ()
    """LaserScan."""
    ultrasound: tuple[str, ...] = ()
    """Range."""
    imu: str | None = None
    gnss: str | None = None
    velocity: str | None = None
    """TwistStamped. This and the next two are for wheels that are not on the CAN bus."""
    wheel_odometry: str | None = None
    wheel_joints: str | None = None


class Devices(Settings):
    """Sensors that `drive` reads itself."""

    usb_camera: str | None = None
    """The front camera's device, such as /dev/video0."""
    nmea_port: str | None = None
    nmea_baud: int = Field(9600, ge=1200, le=4_000_000)


class Bus(Settings):
    """The arguments of `can.Bus`. Any others that an interface takes are passed on."""

    model_config = ConfigDict(extra="allow")

    interface: str = "socketcan"
    channel: str | int


class Network(Settings):
    domain: int | None = Field(None, ge=0, le=101)
    """The DDS domain. 90 to 101 are kept for simulations and replays."""
    loopback_only: bool = True
    """False lets DDS reach other computers, and lets them command the car."""


class Config(Settings):
    version: Literal[1] = 1
    vehicle: Vehicle
    """In a file: a shipped vehicle's name, or a path."""
    rig: Rig | None = None
    """Likewise. A replay takes mountings from the bag unless it is given one."""
    mode: Mode = Mode.PARALLEL
    traffic_keeps: Literal["right", "left"] = "right"
    """The side of the road that routes take, and on which signs count."""
    inputs: Inputs = Inputs()
    devices: Devices = Devices()
    map: str | None = None
    """A folder made by `guardian map`, to localise against."""
    buses: tuple[Bus, ...] = (Bus(channel="can0"),)
    """Numbered from 0, as the vehicle file refers to them. Only `drive` opens them."""
    speaker: tuple[str, ...] = Field(("aplay", "-q"), min_length=1)
    """A command that plays a WAV file from its standard input. Only `drive` runs it."""
    network: Network = Network()
    processes: dict[str, str] = Field(default_factory=dict)
    """Moves nodes, by name, to other processes, by any name."""
    sensors: SensorParameters = SensorParameters()
    steering: SteeringModelParameters = SteeringModelParameters()
    obstacles: ObstacleParameters = ObstacleParameters()
    vision: VisionParameters = VisionParameters()
    recorder: RecorderParameters = RecorderParameters()
    control: ControlParameters = ControlParameters()
    routing: RoutingParameters = RoutingParameters()
    fleet: FleetLinkParameters | None = None
    """Makes the car one of a fleet's taxis, on the live graph."""
    v2x: V2xParameters = V2xParameters()
    limits: Limits = Limits()
    """For a real car. Raising them counts only once it has been commissioned."""
    commissioning: Commissioning | None = None
    """Read from the file that `guardian commission` writes beside this one."""

    @property
    def kerb_side(self) -> int:
        return 1 if self.traffic_keeps == "left" else -1

    def calibrated(self) -> "Config":
        """With what the rig file has measured handed to the nodes that apply it."""
        if not (rig := self.rig):
            return self
        delays = {it.frame: it.stamp_delay for it in rig.sensors if it.stamp_delay}
        sensors = self.sensors.model_copy(
            update={"stamp_delays": delays, "wheel_scale": rig.chassis.wheel_scale}
        )
        vehicle = self.vehicle.calibrated(rig.chassis)
        return self.model_copy(update={"sensors": sensors, "vehicle": vehicle})


def commissioning_file(config_file: Path) -> Path:
    return config_file.with_suffix(".commissioning.yaml")


def load_config(path: Path | None = None, recorded: Path | None = None, **chosen: Any) -> Config:
    """A recording's own file, under the file at `path`, under those `chosen` that are not None."""
    values = _read(recorded)
    values.pop("network", None)  # somebody's bag must not open this computer's DDS
    values = _changed(values, _read(path))
    chosen = {key: it for key, it in chosen.items() if it is not None}
    values = _changed(values, _anchored(chosen, Path.cwd()))
    if isinstance(vehicle := values.get("vehicle", "research"), str):
        values["vehicle"] = load_vehicle(vehicle)
    if isinstance(rig := values.get("rig"), str):
        values["rig"] = load_rig(rig)
    return settings.validate(Config, values, str(path or recorded or "the options"))


def _read(path: Path | None) -> dict[str, Any]:
    values = _anchored(settings.read(path), path.parent) if path else {}
    if path and (record := commissioning_file(path)).is_file():
        values["commissioning"] = settings.load(Commissioning, record)
    return values


def _changed(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Half of one car and half of another would be no car, so those parts are replaced whole."""
    wholes = {key: changes[key] for key in ("vehicle", "rig", "commissioning") if key in changes}
    return settings.merged(values, changes) | wholes


def _anchored(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """With each path made absolute, so that a run's copy of the settings works from anywhere."""
    values = copy.deepcopy(values)
    for section, key, names in (
        (values, "vehicle", settings.shipped("vehicles")),
        (values, "rig", settings.shipped("rigs")),
        (values, "map", ()),
        (values.get("steering"), "model", ("shipped",)),
        (values.get("routing"), "map", ()),
        (values.get("vision"), "detector", ()),
    ):
        if isinstance(section, dict) and isinstance(section.get(key), str) and section[key]:
            section[key] = settings.anchored(section[key], folder, names)
    return values


def load_rig(name_or_path: str) -> Rig:
    return settings.load(Rig, settings.locate("rigs", name_or_path))
