"""The simulator as a node, so that either runner can run it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import can
import numpy as np

from guardian.sim.camera import SimulatedCamera
from guardian.sim.driver import Driver
from guardian.sim.kit import Kit, Pedals
from guardian.sim.lidar import SimulatedLidar
from guardian.sim.navigation import SimulatedGnss, SimulatedImu
from guardian.sim.near_sensors import SimulatedRanger
from guardian.sim.plant import Plant
from guardian.sim.scenario import Scenario
from guardian.sim.truth import Referee, Truth
from guardian.sim.world import World
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.clouds import cloud_message
from guardian_core.images import jpeg_message
from guardian_core.modes import Mode
from guardian_core.node import Node, NoParameters, Output, every
from guardian_core.rig import Mount, Rig, Sensor
from guardian_core.stamps import header_at, seconds
from vehicle_node.bus.link import TICK
from vehicle_node.description import Vehicle

PHYSICS_STEPS = 2  # in each TICK; the column's servo is unstable with fewer
THINKING_TICKS = 5
ENGAGE_AT = 1.0  # s into the drive
ENGAGED_ALERT = 1
CRUISE_AT = 1.4  # s into the drive
RETRY_TIME = 0.5  # s
AFTERMATH = 0.5  # s shown after a collision
ARRIVED = 10.0  # m from the end, within which a stop ends the drive
CRUISE_BAND = 0.5  # m/s^2 wanted either way that a driver leaves to cruise control

_Mounted = tuple[Sensor, int, Callable[[msg.Header], None]]


@dataclass(frozen=True)
class Simulation:
    scenario: Scenario
    seed: int = 0

    def generators(self) -> list[np.random.Generator]:
        """For the scenery, the driver, the kit and the sensors, so that none can change another."""
        return np.random.default_rng(self.seed).spawn(4)


class SimulatorNode(Node[NoParameters]):
    images = Output(topics.RAW_COMPRESSED_IMAGE)
    camera_info = Output(topics.RAW_CAMERA_INFO)
    points = Output(topics.RAW_POINTS)
    scans = Output(topics.RAW_SCAN)
    echoes = Output(topics.RAW_RANGE)
    packets = Output(topics.RAW_PACKETS)
    imu = Output(topics.RAW_IMU)
    fix = Output(topics.RAW_FIX)

    def __init__(
        self,
        parameters: NoParameters,
        simulation: Simulation,
        vehicle: Vehicle,
        rig: Rig,
        mode: Mode,
        folder: Path,
        buses: Sequence[can.BusABC],
    ) -> None:
        """The driver asks for `mode` soon after the start. The truth is saved in `folder`."""
        super().__init__(parameters)
        self._scenario = scenario = simulation.scenario
        self._vehicle, self._mode, self._folder = vehicle, mode, folder
        scenery, hands, kit, sensors = simulation.generators()
        self._world = world = World(scenario, scenery)
        self.plant = Plant(
            vehicle.car.steering,
            world.road.lane_pose(0.0),
            scenario.driver.speed,
            scenario.grip,
            scenario.driver.reverses,
        )
        self._driver = Driver(scenario.driver, vehicle, world, THINKING_TICKS * TICK, hands)
        self.kit = Kit(vehicle, scenario, buses, kit)
        self._referee = Referee(world, vehicle.car)
        self._sensors = self._mount_sensors(rig, sensors)
        self._ticks = 0
        self._started = self._started_steady = 0.0
        self._ends_at = scenario.duration
        self._next_press = math.inf if mode is Mode.MANUAL else ENGAGE_AT
        self._handed_over = False

    def start(self) -> None:
        self._started_steady = self.steady

    @every(TICK)
    def catch_up(self) -> None:
        """Live, a late call makes several steps, so that simulated time keeps pace with real."""
        outputs = self.imu, self.points, self.images
        unwatched = self._sensors and not self._ticks and not any(it.wanted for it in outputs)
        if unwatched and not any(self.kit.port.receive()):
            self._started_steady = self.steady  # a car on its own waits for `drive` or `commission`
        self._started = self.now - (self.steady - self._started_steady)
        while (
            not self.finished and self._ticks * TICK < self.steady - self._started_steady - TICK / 2
        ):
            self._ticks += 1
            self._step(self._ticks * TICK)

    def stop(self) -> None:
        self.truth().save(self._folder)

    def truth(self) -> Truth:
        return self._referee.truth()

    def _step(self, time: float) -> None:
        plant, kit = self.plant, self.kit
        if self._ticks % THINKING_TICKS == 1:
            self._think(time)
        pedals = self._pedals()
        kit.listen(time, plant, pedals)
        for _ in range(PHYSICS_STEPS):
            hands = 0.0 if self._handed_over else self._driver.torque(plant)
            plant.step(TICK / PHYSICS_STEPS, hands + kit.motor_torque(plant), kit.thrust)
        self._world.step(TICK, self._referee.along)
        kit.port.send(kit.report(time, plant, pedals, hands, self._driver.signal))
        for sensor, phase, sense in self._sensors:
            if _is_due(self._ticks + phase, sensor.rate):
                sense(header_at(self._started + time + sensor.stamp_delay, sensor.frame))
        self.finished = time >= self._ends_at

    def _think(self, time: float) -> None:
        plant, kit, referee = self.plant, self.kit, self._referee
        referee.watch(self._started + time, plant.pose, plant.speed, self._driver.attentive, kit)
        left = self._world.road.route.length - referee.along
        if referee.touching or left <= ARRIVED * (plant.speed == 0):
            self._ends_at = min(self._ends_at, time + AFTERMATH * referee.touching)
        self._driver.think(plant, referee.along, referee.off_road)

        # Nobody lets go of the wheel until the car has taken it, or takes it back unprompted.
        self._handed_over = self._mode is Mode.COMPUTER and (
            kit.speed_enabled or kit.steering_enabled
        )
        kit.cruise_button = self._scenario.driver.cruises and CRUISE_AT < time < CRUISE_AT + 0.2
        if kit.alert == ENGAGED_ALERT or self._handed_over:
            self._next_press = math.inf
        elif time >= self._next_press and not kit.cruise and not self._pedals().brake:
            kit.press(self._mode, time)
            self._next_press = time + RETRY_TIME

    def _pedals(self) -> Pedals:
        wanted = self._driver.acceleration
        content = abs(wanted) < CRUISE_BAND or (not self._driver.attentive and wanted <= 1)
        about_to_hand_over = (
            self._mode is Mode.COMPUTER and self._ticks * TICK < ENGAGE_AT + RETRY_TIME
        )
        cruising = self._scenario.driver.cruises and self._ticks * TICK > ENGAGE_AT
        if self._handed_over or about_to_hand_over or cruising or (self.kit.cruise and content):
            return Pedals(0.0, 0.0)
        return Pedals(*self._vehicle.controls.pedals(wanted))

    def _mount_sensors(self, rig: Rig, rng: np.random.Generator) -> list[_Mounted]:
        """Each sensor, its phase in ticks and what it does. Real ones do not fire together."""
        plant, weather = self.plant, self._scenario.weather
        looks, rays, shakes, sky = rng.spawn(4)
        sensors: list[_Mounted] = []
        if rig.imu:
            imu = SimulatedImu(rig.imu, shakes)
            sensors.append((rig.imu, 0, lambda it: self.imu.publish(imu.read(it, plant))))
        if rig.gnss:
            gnss = SimulatedGnss(rig.gnss, self._world.road.origin, sky)
            sensors.append((rig.gnss, 2, lambda it: self.fix.publish(gnss.read(it, plant))))
        if rig.lidar:
            lidar = SimulatedLidar(rig.lidar, self._world, weather == "rain", rays)
            lidar.scan(plant.body_to_world())  # compiles it

            def scan(header: msg.Header) -> None:
                self.points.publish(cloud_message(header, lidar.scan(plant.body_to_world())))

            sensors.append((rig.lidar, 5, scan))
        if rig.camera:
            camera = SimulatedCamera(rig.camera, self._world, weather, looks)
            camera.capture(plant.body_to_world())

            def capture(header: msg.Header) -> None:
                self.camera_info.publish(camera.geometry.message(header))
                self.images.publish(jpeg_message(header, camera.capture(plant.body_to_world())))

            sensors.append((rig.camera, 0, capture))

        def sweep(ranger: SimulatedRanger, header: msg.Header) -> None:
            self.scans.publish(ranger.scan(header, plant.body_to_world()))

        def ping(ranger: SimulatedRanger, header: msg.Header) -> None:
            self.echoes.publish(ranger.echo(header, plant.body_to_world()))

        for fitted, read in ((rig.scanners, sweep), (rig.ultrasound, ping)):
            for phase, it in enumerate(fitted):
                sensors.append((it, phase, partial(read, SimulatedRanger(it, self._world, rays))))
        return [*sensors, *self._radio(sky)]

    def _radio(self, rng: np.random.Generator) -> Iterator[_Mounted]:
        if self._scenario.has_radio:
            from guardian.sim import roadside  # it needs the v2x extra

            others = roadside.Roadside(self._scenario, self._world, rng.spawn(1)[0])

            def hear(header: msg.Header) -> None:
                times = seconds(header.stamp), self._ticks * TICK
                for it in others.packets(*times, self._referee.along):
                    self.packets.publish(msg.Packet(header, np.frombuffer(it, np.uint8)))

            yield Sensor(frame="radio", mount=Mount(), rate=roadside.RATE), 3, hear


def _is_due(tick: int, rate: float) -> bool:
    return math.floor(tick * TICK * rate + 1e-6) > math.floor((tick - 1) * TICK * rate + 1e-6)
