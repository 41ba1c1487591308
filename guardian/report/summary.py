"""A run's `summary.json`."""

from typing import Literal

from guardian.graph import disabled
from guardian.live.supervisor import Ending
from guardian.plan import Plan
from guardian.report.history import History
from guardian.sim.truth import Truth
from guardian_core.modes import Mode
from guardian_core.settings import Settings


class Summary(Settings):
    format_version: Literal[1] = 1
    verdict: str
    runner: Literal["live", "lockstep"]
    mode: Mode
    in_control: bool
    """False for a replay or a listening drive, whose interventions are those it would have made."""
    seed: int | None
    duration_s: float
    wall_s: float
    """Without start-up and the report."""
    armed_s: float
    intervening_s: float
    interventions: int
    warnings: int
    collisions: int | None
    """This and the next are known only in simulation."""
    road_departures: int | None
    disabled: dict[str, str]
    problems: dict[str, list[str]]
    messages: dict[str, int]
    interrupted: bool
    died: tuple[str, ...]


def summarise(
    plan: Plan, live: bool, ending: Ending, history: History, truth: Truth | None
) -> Summary:
    armed = history.time_spent("armed")
    return Summary(
        verdict=_verdict(plan, armed, history, truth),
        runner="live" if live else "lockstep",
        mode=plan.config.mode,
        in_control=plan.transmit,
        seed=plan.simulation.seed if plan.simulation else None,
        duration_s=round(history.duration, 2),
        wall_s=round(ending.wall, 2),
        armed_s=round(armed, 2),
        intervening_s=round(history.time_spent("intervening"), 2),
        interventions=len(history.interventions),
        warnings=len(history.warnings),
        collisions=truth.collisions if truth else None,
        road_departures=truth.road_departures if truth else None,
        disabled=disabled(plan),
        problems=history.problems,
        messages=history.counts,
        interrupted=ending.interrupted,
        died=ending.died,
    )


def _verdict(plan: Plan, armed: float, history: History, truth: Truth | None) -> str:
    outcome = ""
    if truth:
        counts = (
            _count(truth.collisions, "collision"),
            _count(truth.road_departures, "road departure"),
        )
        outcome = f"{', '.join(counts)}. ".capitalize()
    if armed == 0:
        why = disabled(plan).get("decisions") or (
            "manual mode" if plan.config.mode is Mode.MANUAL else ""
        )
        return f"{outcome}Not assessed: the guardian was never armed{why and f' ({why})'}."
    span = f"{armed:.1f} s of {history.duration:.1f} s"
    if plan.config.mode is Mode.COMPUTER:
        return f"{outcome}The stack {'drove' if plan.transmit else 'could have driven'} for {span}."
    made = "made" if plan.transmit else "would have made"
    interventions = _count(len(history.interventions), "intervention")
    return f"{outcome}The guardian {made} {interventions}; it was armed for {span}."


def _count(number: int, thing: str) -> str:
    return f"{number or 'no'} {thing}{'' if number == 1 else 's'}"
