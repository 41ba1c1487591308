"""The `faults` suite: everything that can break, in every mode.

Each fault but a kill and a dead bus heals again, so the cases also show that nothing re-engages.
The safe states expected here are written out apart from the stack's own table.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from guardian.config import Config, load_config
from guardian.sim.node import Simulation
from guardian.sim.scenario import Bend, DriverPlan, Piece, RoadPlan, Scenario, load_scenario
from guardian.suites import injection
from guardian.suites.harness import Findings, Outcome, Trial, simulated
from guardian.suites.injection import Bench
from guardian_core import topics
from guardian_core.modes import Mode
from guardian_core.topics import Topic

QUICKEST = 0.1  # s; no fallback has to begin sooner
FAULT_LENGTH = 1.5  # s
SETTLING = {Mode.MANUAL: 2.5, Mode.PARALLEL: 2.5, Mode.COMPUTER: 6.0}  # s after the fault
KIT_TIMEOUT = 0.1  # s
CONTROLLER_PERIOD = 0.05  # s

End = Literal["unaffected", "warned", "brakes_only", "manual", "stopped", "abandoned"]
_CARRY_ON: tuple[End, End] = ("warned", "warned")
_GIVE_UP: tuple[End, End] = ("manual", "stopped")
_RELEASE: tuple[End, End] = ("manual", "manual")
_ROAD = RoadPlan(pieces=(Piece(straight=20), Piece(bend=Bend(radius=150, angle_deg=70))))


@dataclass(frozen=True)
class Breakage:
    name: str
    inject: Callable[[Bench], None]
    deadline: float
    ends: tuple[End, End]
    """In parallel and in computer mode."""


@dataclass(frozen=True)
class FaultCase:
    breakage: Breakage
    mode: Mode
    seed: int
    mid_stop: bool = False
    """The fault comes while the guardian is braking for a stopped car."""

    @property
    def name(self) -> str:
        return (
            f"{self.breakage.name}, {self.mode.value}{', during an emergency stop' * self.mid_stop}"
        )


def run_suite(trial: Trial) -> Findings:
    return Findings(trial.run(run_fault_case, fault_cases(trial.seed)))


def fault_cases(seed: int) -> list[FaultCase]:
    breakages = list(_breakages(load_config(rig="light")))
    cases = [FaultCase(it, mode, seed) for it in breakages for mode in Mode]
    return cases + [
        FaultCase(it, Mode.PARALLEL, seed, mid_stop=True) for it in breakages if it.ends == _GIVE_UP
    ]


def _breakages(config: Config) -> Iterator[Breakage]:
    rig, layout = config.rig, config.vehicle.can
    assert rig and rig.camera and rig.lidar and rig.imu and rig.gnss  # noqa: PT018
    senses: list[tuple[Topic[Any], float, tuple[End, End], tuple[str, ...]]] = [
        (
            topics.RAW_COMPRESSED_IMAGE,
            rig.camera.rate,
            ("brakes_only", "stopped"),
            ("camera", "steering"),
        ),
        (topics.RAW_POINTS, rig.lidar.rate, _GIVE_UP, ("lidar", "obstacles", "tracking")),
        (topics.RAW_IMU, rig.imu.rate, _GIVE_UP, ("imu", "ego")),
        (topics.RAW_FIX, rig.gnss.rate, _CARRY_ON, ("gnss",)),
    ]
    heartbeats = 3 * topics.HEARTBEAT_PERIOD
    nodes: dict[str, tuple[float, tuple[End, End]]] = {
        "shared_control": (3 * CONTROLLER_PERIOD, _GIVE_UP),
        "alarm": (heartbeats, _GIVE_UP),
        "recorder": (heartbeats, _CARRY_ON),
        "lane": (math.inf, ("unaffected", "unaffected")),
        "scene": (math.inf, ("unaffected", "unaffected")),
        "mountings": (math.inf, ("unaffected", "unaffected")),
    }
    for topic, rate, ends, chain in senses:
        deadline = max(QUICKEST, 3 / rate)
        nodes |= dict.fromkeys(chain, (deadline, ends))
        for how in ("lost", "frozen", "late", "NaN"):
            yield Breakage(
                f"{chain[0]} {how}", partial(injection.spoil_sensor, topic, how), deadline, ends
            )
    for name, (deadline, ends) in nodes.items():
        yield Breakage(
            f"{name} node killed", partial(injection.halt_node, name, True), deadline, ends
        )
        yield Breakage(
            f"{name} node hung", partial(injection.halt_node, name, False), deadline, ends
        )
    yield Breakage(
        "vehicle node killed",
        partial(injection.halt_node, "vehicle", True),
        heartbeats,
        ("abandoned", "abandoned"),
    )
    yield Breakage(
        "vehicle node hung", partial(injection.halt_node, "vehicle", False), heartbeats, _RELEASE
    )

    ten_periods = 10 / (layout.messages["WHEELS"].rate or math.nan)
    for what, frame_id in (
        ("wheel speeds", layout.definition("WHEELS").frame_id),
        ("all frames", None),
    ):
        for how in ("lost", "corrupt", "repeated"):
            yield Breakage(
                f"{what} {how}",
                partial(injection.spoil_frames, how, frame_id),
                ten_periods,
                _RELEASE,
            )
    yield Breakage("bus off", injection.switch_bus_off, QUICKEST, _RELEASE)
    command = layout.definition("COMMAND").frame_id
    yield Breakage(
        "another sender", partial(injection.send_as_stranger, command), QUICKEST, _RELEASE
    )
    for direction, by in (("forwards", 5.0), ("back", -5.0)):
        yield Breakage(
            f"clock jumps {direction}", partial(injection.jump_clock, by), QUICKEST, _GIVE_UP
        )
    yield Breakage("disk full", injection.fill_disk, heartbeats, _CARRY_ON)


class _Log:
    """Listens in on the graph."""

    def __init__(self, bench: Bench) -> None:
        self._runner = bench.runner
        self.alerts: list[tuple[float, str]] = []
        self.states: list[tuple[float, str]] = []
        bench.runner.intercept = self._hear

    def _hear(self, topic: Topic[Any], message: Any, deliver: Callable[[Any], None]) -> None:
        if topic in (topics.ALERT, topics.SOUND):
            self.alerts.append((self._runner.elapsed, message.kind))
        elif topic == topics.VEHICLE_STATE:
            self.states.append((self._runner.elapsed, message.state))
        deliver(message)


def run_fault_case(case: FaultCase) -> Outcome:
    scenario = (
        load_scenario("stopped_car")
        if case.mid_stop
        else Scenario(road=_ROAD, driver=DriverPlan(speed=13))
    )
    with simulated(load_config(mode=case.mode), Simulation(scenario, case.seed)) as (
        runner,
        simulator,
    ):
        # Any phase of any sensor's period, so that the worst is met now and then.
        runner.run(2.6 + np.random.default_rng([case.seed, *case.name.encode()]).uniform(0, 0.1))
        while (
            case.mid_stop
            and simulator.plant.acceleration > -4
            and runner.elapsed < scenario.duration - 1
        ):
            runner.run(runner.elapsed + 0.05)
        bench = Bench(runner, simulator, runner.elapsed + 0.15, FAULT_LENGTH)
        log = _Log(bench)
        case.breakage.inject(bench)
        runner.run(bench.start + (5.0 if case.mid_stop else SETTLING[case.mode]))
        return _judge(case, bench, log)


def _judge(case: FaultCase, bench: Bench, log: _Log) -> Outcome:
    truth = bench.simulator.truth()
    # Not by the rows' own times, which follow the clock when it jumps.
    car = truth.car[np.linspace(0, bench.runner.elapsed, len(truth.car)) >= bench.start - 0.1]
    enabled = (car["steering_enabled"] + car["speed_enabled"]) > 0
    states = [state for _, state in log.states]
    if case.mode is Mode.MANUAL:
        checks = {
            "an actuator was enabled": enabled.any(),
            "it left manual mode": set(states) - {"manual"},
        }
        return Outcome.of(case.name, checks, {})

    end = case.breakage.ends[case.mode is Mode.COMPUTER]
    heard = (
        "takeover",
        "unprotected",
        "stack_lost",
        *(("warning",) if end in ("warned", "unaffected") else ()),
    )
    delay = min(
        (time - bench.start for time, kind in log.alerts if kind in heard), default=math.inf
    )
    final = {
        "warned": case.mode.value,
        "unaffected": case.mode.value,
        "stopped": "stopping",
        "abandoned": case.mode.value,
    }.get(end, end)
    left = [state for state in states if state != case.mode.value]
    checks = {
        "it was not engaged before the fault": states[0] != case.mode.value,
        "the fallback began too early": delay < 0 or (end == "unaffected" and delay < math.inf),
        "the fallback began too late": delay > case.breakage.deadline,
        f"it ended as {states[-1]}": states[-1] != final,
        "it engaged again by itself": left and case.mode.value in states[states.index(left[0]) :],
        "it did not stop": (end == "stopped" or case.mid_stop) and car["speed"].min() > 0,
        "it did not hold the car": end == "stopped" and (car["speed"][-1] > 0 or not enabled[-1]),
        "an actuator stayed enabled": end in ("manual", "abandoned") and enabled[-1],
        "the kit did not time out": end == "abandoned"
        and enabled[car["time"] > car["time"][0] + 2 * KIT_TIMEOUT + 0.05].any(),
        "it left the road": truth.road_departures,
        "it collided": (truth.collisions and not case.mid_stop)
        or (case.mid_stop and car["touching"][: np.argmin(car["speed"]) + 1].any()),
    }
    measured = {
        "fallback_ms": round(1000 * delay) if math.isfinite(delay) else None,
        "deadline_ms": round(1000 * case.breakage.deadline) if end != "unaffected" else None,
        "end": end,
    }
    return Outcome.of(case.name, checks, measured)
