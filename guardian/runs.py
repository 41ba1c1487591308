"""The three kinds of run (simulation, replay and drive), from their inputs to a finished folder."""

import gc
import secrets
import shutil
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from fusion_node.map.store import MapInfo
from guardian import config as configuration
from guardian.bags.reader import Bag
from guardian.bags.roles import match_roles
from guardian.config import Bus, Config, load_config, load_rig
from guardian.graph import build_graph, disabled
from guardian.live.environment import car_domain, desk_domain, ros_environment
from guardian.live.pty_bus import linked_buses
from guardian.live.supervisor import RVIZ, Ending, run_live
from guardian.lockstep import Lockstep
from guardian.origin import Origin
from guardian.outputs import clear, progress
from guardian.plan import FRONT_IMAGES, Plan, Playback, car_wiring, rig_wiring
from guardian.reproduction import Reproduction
from guardian.sim.node import Simulation
from guardian_core import settings, topics
from guardian_core.errors import InputError
from perception_node.steering.card import Card

SIMULATION_START = 1000.0  # s; a stamp of zero means "unknown" in ROS
CAR_ONLY_DOMAIN = 89


def simulation_plan(config: Config, simulation: Simulation, out: Path) -> Plan:
    """Its buses are virtual, whatever the configuration says."""
    scenario, needed = simulation.scenario, dict[str, object](rig=config.rig or load_rig("light"))
    if town := scenario.road.town:
        needed["routing"] = config.routing.model_copy(update={"map": town.map, "goal": town.goal})
    if scenario.has_radio:
        needed["v2x"] = config.v2x.model_copy(update={"enabled": True})
    config = config.model_copy(update=needed)
    channel = uuid.uuid4().hex
    buses = tuple(
        Bus(interface="virtual", channel=f"{channel}-{number}")
        for number in range(_bus_count(config))
    )
    return Plan(
        config,
        out,
        rig_wiring(config),
        simulation=simulation,
        buses=buses,
        car_buses=buses,
        transmit=True,
    )


def replay_plan(
    config: Config, bags: Sequence[Path], out: Path, playback: Playback | None = None
) -> Plan:
    with Bag(bags) as bag:
        wiring, playback = match_roles(bag, config), playback or Playback()
        plan = Plan(config, out, wiring, bags=tuple(bags), playback=playback)
        playback.within(bag)
        if playback.exact and not (bag.has(topics.JOURNAL) and Origin.load(bags[0])):
            raise InputError(f"{bag.name} has no journal; --exact needs a live run's own folder")
    if not plan.has(
        *FRONT_IMAGES, topics.RAW_POINTS, topics.RAW_SCAN, topics.CAN_FRAMES
    ) and "odometry" in disabled(plan):
        raise InputError(
            f"{bag.name} has no camera, lidar or CAN frames, and {disabled(plan)['odometry']}; "
            "record one of them"
        )
    return plan


def can_reproduce(run: Path, config: Config) -> bool:
    """Whether it is a live run, and neither code, model nor settings have changed since."""
    if not (origin := Origin.load(run)):
        return False
    now = Origin.now(config)
    then = load_config(recorded=run / configuration.FILE_NAME, network=config.network)
    with Bag([run]) as bag:
        same = (origin.code, origin.model, then) == (now.code, now.model, config)
        return same and bag.has(topics.JOURNAL)


def drive_plan(config: Config, out: Path, transmit: bool) -> Plan:
    if not config.rig:
        raise InputError(
            "the configuration has no rig; name the file that places the car's sensors"
        )
    if (config.devices.usb_camera and not config.rig.camera) or (
        config.devices.nmea_port and not config.rig.gnss
    ):
        raise InputError("devices: the rig does not place that sensor; add it to the rig file")
    if transmit and not shutil.which(config.speaker[0]):
        raise InputError(
            f"speaker: {config.speaker[0]} is not installed, and the driver must be able to hear "
            "alerts; install it (aplay is in alsa-utils), or name another player"
        )
    check_buses(config)
    car_domain(config.network)
    return Plan(
        config,
        out,
        car_wiring(config),
        buses=config.buses,
        transmit=transmit,
        real_car=True,
    )


def check_buses(config: Config) -> None:
    if len(config.buses) < _bus_count(config):
        raise InputError(f"buses: the vehicle uses {_bus_count(config)}; list each")


def execute(plan: Plan, live: bool, unset: tuple[str, ...] = ()) -> Ending:
    """Writes the run's configuration and bag, in place of whatever is in its folder.

    Live processes get no environment variable that begins with one of `unset`.
    """
    build_graph(plan)  # refuses a bad one before anything is cleared
    Card.load(plan.config.steering.folder)
    if plan.config.map:
        MapInfo.load(Path(plan.config.map))
    _check_room(plan)
    if plan.rviz and not shutil.which(RVIZ):
        raise InputError(f"--rviz: {RVIZ} is not installed; source a ROS 2 desktop installation")
    if not live:
        _open_folder(plan)
        return _run_lockstep(plan)
    network = plan.config.network
    with ExitStack() as stack:
        domain = car_domain(network) if plan.real_car else stack.enter_context(desk_domain(network))
        environment = ros_environment(domain, network.loopback_only)
        environment = {name: it for name, it in environment.items() if not name.startswith(unset)}
        if plan.simulation:
            ours, theirs = _linked(stack, len(plan.buses))
            plan = replace(plan, buses=ours, car_buses=theirs)
        _open_folder(plan)
        return run_live(replace(plan, run_token=secrets.token_hex(8)), environment)


def run_car_alone(plan: Plan) -> Ending:
    """Stands in for a real car, and writes the configuration with which `drive` can reach it."""
    network = plan.config.network
    domain = CAR_ONLY_DOMAIN if network.domain is None else car_domain(network)
    environment = ros_environment(domain, network.loopback_only)
    with ExitStack() as stack:
        ours, theirs = _linked(stack, len(plan.buses))
        reach = {"buses": ours, "network": network.model_copy(update={"domain": domain})}
        plan = replace(
            plan, config=plan.config.model_copy(update=reach), car_buses=theirs, stack=False
        )
        _open_folder(plan)
        return run_live(plan, environment)


def _bus_count(config: Config) -> int:
    """A radar's bus is optional, as nothing is sent on it."""
    layout = config.vehicle.can
    quantities = [*layout.commands.values(), *layout.reports.values()]
    return 1 + max(layout.messages[quantity.message].bus for quantity in quantities)


def _linked(stack: ExitStack, count: int) -> tuple[tuple[Bus, ...], tuple[Bus, ...]]:
    ours, theirs = zip(*(stack.enter_context(linked_buses()) for _ in range(count)), strict=True)
    return ours, theirs


def _check_room(plan: Plan) -> None:
    existing = next(
        it for it in (plan.folder.resolve(), *plan.folder.resolve().parents) if it.exists()
    )
    if shutil.disk_usage(existing).free < plan.config.recorder.reserve_mb * 1e6:
        raise InputError(f"{existing}: the disk is full; free some space, or choose another --out")


def _open_folder(plan: Plan) -> None:
    clear(plan.folder)
    plan.folder.mkdir()
    settings.save(plan.config, plan.folder / configuration.FILE_NAME)
    Origin.now(plan.config, plan.transmit, plan.real_car).save(plan.folder)
    if plan.simulation:
        settings.save(plan.simulation.scenario, plan.folder / "scenario.yaml")


def _run_lockstep(plan: Plan) -> Ending:
    with ExitStack() as stack:
        run = _replayer(plan, stack) if plan.bags else _simulator(plan, stack)
        gc.freeze()  # or each full collection would walk every imported module
        stack.callback(gc.unfreeze)
        started = time.monotonic()
        try:
            run()
        except KeyboardInterrupt:
            return Ending(time.monotonic() - started, interrupted=True)
        return Ending(time.monotonic() - started)


def _replayer(plan: Plan, stack: ExitStack) -> Callable[[], None]:
    bag = stack.enter_context(Bag(plan.bags))
    if plan.playback.exact and (origin := Origin.load(plan.bags[0])):
        return partial(Reproduction(plan, origin, stack).run, bag)
    start, end = plan.playback.within(bag)
    share = (min(end, bag.end) - start) / (bag.end - bag.start or 1)
    records = bag.excerpt(plan.played, start, end)
    runner = stack.enter_context(Lockstep(plan, start))
    return lambda: runner.play(
        progress(records, "replaying", round(share * bag.count(plan.played)))
    )


def _simulator(plan: Plan, stack: ExitStack) -> Callable[[], None]:
    assert plan.simulation
    runner, duration = (
        stack.enter_context(Lockstep(plan, SIMULATION_START)),
        plan.simulation.scenario.duration,
    )

    def run() -> None:
        for second in progress(range(int(duration) + 1), "simulating"):
            runner.run(until=second + 1)

    return run
