"""The drives of the `assist` suite. Any warning or intervention that one does not name fails it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from guardian.sim.actors import SIZES
from guardian.sim.scenario import Scenario
from guardian.suites.harness import Drive
from guardian_core.car import Body
from guardian_core.dangers import Danger
from guardian_core.numeric import KMH, Floats

Checks = Mapping[str, object]
_BODY, (_LENGTH, _WIDTH) = Body(), SIZES["car"]
_UNSEEING = {"lapses": [{"start": 0, "end": 900}], "startle_time": 60, "steering_noise": 0}
_PARKING = {"rig": "parking"}


def _nothing_else(drive: Drive) -> Checks:
    return {}


@dataclass(frozen=True)
class AssistCase:
    name: str
    scenario: Scenario
    warns: tuple[Danger, ...] = ()
    may_warn: tuple[Danger, ...] = ()
    may_intervene: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)
    check: Callable[[Drive], Checks] = _nothing_else


def assist_cases() -> list[AssistCase]:
    groups = _ahead, _lanes, _crossing, _behind, _cruise, _parking, _signs
    return [case for group in groups for case in group()]


def _drive(
    duration: float, driver: dict[str, Any], *actors: Any, lanes: int = 2, **rest: Any
) -> Scenario:
    road = {"pieces": [{"straight": 900}], "lanes": lanes}
    plan = {"duration": duration, "road": road, "driver": driver, "actors": actors, **rest}
    return Scenario.model_validate(plan)


def _car(at: float, **rest: Any) -> dict[str, Any]:
    return {"kind": "car", "at": at, **rest}


def _ahead() -> Iterator[AssistCase]:
    blind, name = {"speed": 14, **_UNSEEING}, "forward collision"
    acts = partial(AssistCase, may_intervene=True, check=_warned_first)
    yield acts(f"{name}, stopped car", _drive(9, blind, _car(85)), (Danger.FORWARD_COLLISION,))
    braking = _car(36, speed=14, acceleration=-4, acts_at=40)
    yield acts(f"{name}, braking car", _drive(9, blind, braking), (Danger.FORWARD_COLLISION,))
    yield AssistCase(f"{name}, passing a parked car", _drive(7, blind, _car(70, offset=-2.6)))
    yield AssistCase(f"{name}, the driver stops", _drive(12, {"speed": 14}, _car(100)))

    blind, walker = {"speed": 11, **_UNSEEING}, {"kind": "pedestrian", "at": 70, "speed": 1.4}
    crossing = walker | {"offset": -5.5, "heading": "leftwards", "waits_for": 23}
    yield acts("pedestrian, crossing", _drive(7.5, blind, crossing), (Danger.PEDESTRIAN,))
    yield AssistCase("pedestrian, on the verge", _drive(8, blind, walker | {"offset": -2.8}))
    gone = crossing | {"offset": -2.0, "waits_for": 0}
    yield AssistCase("pedestrian, across in time", _drive(7.5, blind, gone))


def _lanes() -> Iterator[AssistCase]:
    def drifting(**lapse: Any) -> dict[str, Any]:
        return {**_UNSEEING, "speed": 18, "lapses": [{"start": 50, "end": 900, **lapse}]}

    # The guardian keeps a lapsing driver off the line, so the warning is tried without it.
    alone, name = {"mode": "manual"}, "lane departure"
    for side, drift, duration in (("left", 0.5, 6.3), ("right", -0.3, 7.2)):
        scenario = _drive(duration, drifting(drift=drift))
        yield AssistCase(f"{name}, {side}", scenario, (Danger.LANE_DEPARTURE,), settings=alone)
    signalled = drifting(drift=0.5, signals=True)
    yield AssistCase(f"{name}, signalling", _drive(7, signalled))
    near = {"speed": 18, "lane_changes": [{"at": 40, "offset": 0.45, "signals": False}]}
    yield AssistCase(f"{name}, near the line", _drive(7, near))

    for how, other in (
        ("alongside", _car(-3, offset=3.5, speed=18)),
        ("catching up", _car(-30, offset=3.5, speed=24)),
    ):
        scenario, also = _drive(6, signalled, other), (Danger.FORWARD_COLLISION,)
        yield AssistCase(f"blind spot, {how}", scenario, (Danger.BLIND_SPOT,), also, True)
    beside = _car(-3, offset=3.5, speed=18)
    yield AssistCase("blind spot, keeping the lane", _drive(6, {"speed": 18}, beside))
    yield AssistCase(
        "blind spot, far behind", _drive(6, signalled, _car(-35, offset=3.5, speed=18))
    )


def _crossing() -> Iterator[AssistCase]:
    for danger, reverses, at in (
        (Danger.FRONT_CROSS_TRAFFIC, False, 12.5),
        (Danger.REAR_CROSS_TRAFFIC, True, -10.0),
    ):
        creeping = {**_UNSEEING, "speed": 1.0, "reverses": reverses}
        coming = _car(at, offset=40, heading="rightwards", speed=8)
        yield AssistCase(f"{danger.value}, coming", _drive(6, creeping, coming), (danger,))
        leaving = _car(at, offset=4, heading="leftwards", speed=5)
        yield AssistCase(f"{danger.value}, leaving", _drive(5, creeping, leaving))
        yield AssistCase(f"{danger.value}, far off", _drive(6, creeping, coming | {"at": 2.5 * at}))


def _behind() -> Iterator[AssistCase]:
    slow, name = {"speed": 6}, "rear collision"
    scenario = _drive(4.2, slow, _car(-50, speed=16))
    yield AssistCase(f"{name}, closing fast", scenario, (Danger.REAR_COLLISION,))
    yield AssistCase(f"{name}, overtaking", _drive(6, slow, _car(-50, offset=3.5, speed=16)))
    yield AssistCase(f"{name}, following", _drive(6, slow, _car(-12, speed=6)))


def _cruise() -> Iterator[AssistCase]:
    driver, name = {"speed": 16, "cruises": True}, "adaptive cruise"
    holds = partial(_ends_at, 16.0)
    yield AssistCase(f"{name}, open road", _drive(12, driver), check=holds)
    slower = _car(70, speed=10)
    yield AssistCase(
        f"{name}, next lane", _drive(14, driver, slower | {"offset": 3.5}), check=holds
    )
    yield AssistCase(f"{name}, slower car", _drive(25, driver, slower), check=_keeps_the_gap)
    stopping = _car(50, speed=14, acceleration=-2, acts_at=50, stands_for=5)
    yield AssistCase(f"{name}, stop and go", _drive(30, driver, stopping), check=_stops_and_goes)
    child = {"kind": "child", "at": 75, "offset": -3.5, "heading": "leftwards", "speed": 2}
    scenario = _drive(11, driver | {"speed": 12}, child | {"waits_for": 52})
    any_ahead = Danger.PEDESTRIAN, Danger.FORWARD_COLLISION
    yield AssistCase(
        f"{name}, ended by an emergency", scenario, (), any_ahead, True, check=_cruise_is_off
    )


def _parking() -> Iterator[AssistCase]:
    case, close = partial(AssistCase, settings=_PARKING), (Danger.CLOSE_OBJECT,)
    for way, sign, bumper in (("forwards", 1, _BODY.front), ("in reverse", -1, _BODY.rear)):
        driver, name = {**_UNSEEING, "speed": 1.5, "reverses": sign < 0}, f"park assist, {way}"
        for kind in ("car", "child"):
            reach = bumper + SIZES[kind][0] / 2
            scenario = _drive(9, driver, {"kind": kind, "at": sign * (reach + 7)})
            stops = partial(_stops_short, reach)
            yield case(f"{name} at a {kind}", scenario, (), close, True, check=stops)
        beside = _car(sign * 9, offset=-(_BODY.width + _WIDTH) / 2 - 0.7)
        yield case(f"{name} past a car", _drive(9, driver, beside))
    for space, warns in ((6.5, (Danger.PARKING_SPACE,)), (4.8, ())):
        row = [_car(at, offset=-2.8) for at in (15, 15 + _LENGTH + space)]
        yield case(f"parking space, {space} m", _drive(8, {"speed": 4}, *row), warns)


def _signs() -> Iterator[AssistCase]:
    reading = {"rig": "sharp", "vision": {"signs": True}}
    parallel = partial(AssistCase, settings=reading)
    computer = partial(AssistCase, settings=reading | {"mode": "computer"})

    def past(duration: float, speed: float = 13, **sign: Any) -> Scenario:
        return _drive(duration, {"speed": speed}, signs=[{"at": 70, **sign}], lanes=1)

    name, limit = "speed limit", dict[str, Any](kind="limit", limit=30)
    yield parallel(f"{name}, too fast", past(7, **limit), (Danger.SPEED_LIMIT,))
    yield parallel(f"{name}, within it", past(10, 8, **limit))
    yield parallel(f"{name}, for oncoming traffic", past(7, **limit, oncoming=True))
    obeys, also = partial(_ends_at, 30 * KMH), (Danger.SPEED_LIMIT,)
    yield computer(f"{name}, obeyed", past(11, **limit), may_warn=also, check=obeys)
    yield parallel("stop sign, not slowing", past(6, kind="stop"), (Danger.STOP_SIGN,))
    yield parallel("stop sign, only a red disc", past(6, kind="red_disc"))
    also, halts = (Danger.STOP_SIGN,), partial(_halts_before, 70)
    yield computer("stop sign, obeyed", past(20, 11, kind="stop"), may_warn=also, check=halts)


def _halts_before(line: float, drive: Drive) -> Checks:
    car = drive.truth.car
    short = line - _BODY.front - car["along"][car["speed"].argmin()]
    return {
        "it did not stop": car["speed"].min() > 0.2,
        f"it was slowest {short:.1f} m short of the sign": not 0 < short < 5,
        "it did not go on": car["along"][-1] < line,
    }


def _gaps(drive: Drive) -> Floats:
    """From base_link to the middle of the first actor."""
    return np.abs(drive.truth.actors[:, 0, 0] - drive.truth.car["x"])


def _warned_first(drive: Drive) -> Checks:
    first = next((it for it in drive.decisions if it.warnings or it.intervening), None)
    return {"it intervened before it warned": first and first.intervening}


def _ends_at(speed: float, drive: Drive) -> Checks:
    last = drive.truth.car["speed"][-1]
    return {f"it ended at {last:.1f} m/s": abs(last - speed) > 0.5}


def _keeps_the_gap(drive: Drive) -> Checks:
    seconds = (_gaps(drive)[-1] - _BODY.front - _LENGTH / 2) / drive.truth.car["speed"][-1]
    return {f"the gap was {seconds:.1f} s": not 1.8 < seconds < 2.6, **_ends_at(10.0, drive)}


def _stops_and_goes(drive: Drive) -> Checks:
    speeds = drive.truth.car["speed"]
    return {
        "it did not stop": speeds.min() > 0.2,
        "it did not go on": speeds[-1] < 8,
        "it came within 2 m": _gaps(drive).min() - _BODY.front - _LENGTH / 2 < 2,
    }


def _cruise_is_off(drive: Drive) -> Checks:
    return {
        "the guardian never had to brake": not any(it.intervening for it in drive.decisions),
        "it pulled away again": drive.decisions[-1].control_speed,
    }


def _stops_short(reach: float, drive: Drive) -> Checks:
    gap = _gaps(drive)[-1] - reach
    return {f"it ended {gap:.2f} m away": not 0.1 < gap < 1.0}
