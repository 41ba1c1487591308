"""Runs the doctor by itself, beside only the nodes that check sensors and decode the bus."""

import json
import math
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from guardian import runs
from guardian.bags.reader import Bag
from guardian.bags.roles import match_roles
from guardian.calibration.procedure import calibrate, stated_rig
from guardian.calibration.results import STANDARDS, SURE
from guardian.config import Config
from guardian.doctor.findings import LEVELS, Finding
from guardian.doctor.node import DoctorNode, doctor_spec
from guardian.doctor.sensors import NODES
from guardian.graph import build_graph
from guardian.live.environment import car_domain, ros_environment
from guardian.live.supervisor import run_live
from guardian.lockstep import Lockstep
from guardian.outputs import progress
from guardian.plan import Plan
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.node import NoParameters, every

LIVE_DURATION = 5.0  # s
PERSISTENT = 0.3  # of the time, for which a fault must be seen; a lost message is none
_NODES = {*NODES, "mountings", "vehicle", "usb_camera", "nmea_receiver", "doctor"}


class VisitingDoctorNode(DoctorNode):
    """Ends the run after `duration`, and leaves what it found time and again in `file`."""

    def __init__(
        self, parameters: NoParameters, plan: Plan, file: Path, duration: float, **devices: Any
    ) -> None:
        super().__init__(parameters, plan, **devices)
        self._file, self._duration = file, duration
        self._seen: dict[str, list[Finding]] = defaultdict(list)
        self._rounds = 0

    @every(topics.FITNESS_PERIOD)
    def examine(self) -> None:
        super().examine()
        self._rounds += bool(self.findings)
        for it in self.findings:
            self._seen[it.check].insert(0, it)  # the newest first
        self.finished = self.steady - self.started > self._duration

    def stop(self) -> None:
        rank = int(PERSISTENT * self._rounds)
        worst_first = (
            sorted(seen, key=lambda it: -LEVELS[it.verdict]) for seen in self._seen.values()
        )
        self._file.write_text(json.dumps([seen[rank] for seen in worst_first if len(seen) > rank]))


def examine_car(config: Config) -> list[Finding]:
    """It sends nothing on CAN."""
    plan = runs.drive_plan(config, Path.cwd(), transmit=False)
    environment = ros_environment(car_domain(config.network), config.network.loopback_only)
    with tempfile.TemporaryDirectory() as folder:
        plan = _visited(plan, file := Path(folder, "findings.json"), LIVE_DURATION)
        names = [it.name for it in build_graph(plan) if it.name in _NODES]
        ending = run_live(plan, environment, names, ends_with="doctor")
        if ending.interrupted:
            raise KeyboardInterrupt
        died = [
            Finding(name, "fail", "its process died; see its message above") for name in ending.died
        ]
        return died or _findings(file)


def examine_bag(bags: Sequence[Path], config: Config) -> list[Finding]:
    with tempfile.TemporaryDirectory() as folder, Bag(bags) as bag:
        plan = Plan(config, Path.cwd(), match_roles(bag, config), bags=tuple(bags))
        if not plan.inputs:
            raise InputError(f"{bag.name} has no sensor or CAN topic; see `guardian info`")
        plan = _visited(plan, file := Path(folder, "findings.json"), math.inf)
        with Lockstep(plan, bag.start, recording=False, only=_NODES) as runner:
            runner.play(progress(bag.records(plan.played), "examining", bag.count(plan.played)))
        if not (findings := _findings(file)):
            raise InputError(f"{bag.name} is too short to judge; record 5 s or more")
        return [*findings, *_alignment(bag, config)]


def _visited(plan: Plan, file: Path, duration: float) -> Plan:
    calibrated = replace(plan, config=plan.config.calibrated())
    return replace(plan, custom=(doctor_spec(calibrated, VisitingDoctorNode, file, duration),))


def _findings(file: Path) -> list[Finding]:
    return [Finding(*it) for it in json.loads(file.read_text())]


def _alignment(bag: Bag, config: Config) -> Iterator[Finding]:
    """Only motion shows a sensor's yaw or delay, so the drive is calibrated afresh."""
    try:
        quantities = calibrate(bag, config, stated_rig(bag, config)).quantities
    except InputError as error:
        yield Finding("alignment", "warn", f"not checked: {error}")
        return
    for part in dict.fromkeys(it.part for it in quantities):
        known = [it for it in quantities if it.part == part and it.sigma is not None]
        wrong = [
            f"{it.name} is {it.after:.4g}, not {it.before:.4g}"
            for it in known
            if abs(it.after - it.before) > max(STANDARDS[it.name].matters, SURE * (it.sigma or 0))
        ]
        check = f"{part} alignment"
        if wrong:
            yield Finding(check, "fail", f"{', '.join(wrong)}; run `guardian calibrate`")
        elif known:
            yield Finding(check, "ok", f"as stated: {', '.join(it.name for it in known)}")
        else:
            yield Finding(check, "warn", "this drive does not show it; drive further, with turns")
