"""The `assist` suite: for each aid, drives in which it must act and ones in which it must not."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from guardian.config import load_config
from guardian.sim.node import Simulation
from guardian.suites.assist_cases import AssistCase, assist_cases
from guardian.suites.harness import Drive, Findings, Outcome, Trial


def run_suite(trial: Trial) -> Findings:
    cases = [(it, 1000 * trial.seed + number) for number, it in enumerate(assist_cases())]
    outcomes = trial.run(run_assist_case, cases)
    totals: dict[str, Counter[str]] = {}
    for it in outcomes:
        counts = totals.setdefault(it.name.partition(",")[0], Counter())
        counts.update(cases=1, passed=not it.failures)
    return Findings(outcomes, totals)


def run_assist_case(seeded: tuple[AssistCase, int]) -> Outcome:
    case, seed = seeded
    drive = Drive.of(load_config(**case.settings), Simulation(case.scenario, seed))
    onsets = Counter(_onsets(drive))
    wanted = {it.value for it in case.warns}
    allowed = wanted | {it.value for it in case.may_warn}
    checks: dict[str, object] = {f"it gave no {kind} warning": not onsets[kind] for kind in wanted}
    checks |= {f"the {kind} warning flickered": onsets[kind] > 1 for kind in wanted}
    checks |= {f"it gave a {kind} warning": kind not in allowed for kind in onsets}
    intervened = any(it.intervening for it in drive.decisions)
    checks |= {
        "it intervened": intervened and not case.may_intervene,
        "the car crashed": drive.truth.crashed,
        **case.check(drive),
    }
    return Outcome.of(case.name, checks, {"warnings": dict(onsets), "intervened": intervened})


def _onsets(drive: Drive) -> Iterator[str]:
    in_force = [{warning.kind for warning in it.warnings} for it in drive.decisions]
    for kind in sorted(set().union(*in_force)):
        yield from (kind for is_on, _ in groupby(kind in it for it in in_force) if is_on)
