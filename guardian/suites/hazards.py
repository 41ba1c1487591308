"""The `hazards` suite: each random mishap with no help, with the baseline and with the guardian."""

from collections import Counter

import numpy as np

from guardian.config import load_config
from guardian.sim.node import Simulation
from guardian.suites import calibration
from guardian.suites.baseline import BASELINE
from guardian.suites.harness import Drive, DriveCase, Findings, Outcome, Trial, unassisted
from guardian.suites.hindsight import Hindsight
from guardian.suites.mishaps import MISHAPS
from guardian_core.numeric import Floats

CASES = 300
OF_UNASSISTED, OF_BASELINE = 0.1, 0.5  # the shares of their crashes that may be left
WORST_CALIBRATION = 0.05
_DRIVERS = ("unassisted", "baseline", "guardian")


def hazard_cases(seed: int, vehicle: str = "research") -> list[DriveCase]:
    cases = []
    for number in range(CASES):
        kind, draw = list(MISHAPS.items())[number % len(MISHAPS)]
        rng = np.random.default_rng([seed, number])
        simulation = Simulation(draw(rng), int(rng.integers(2**31)))
        cases.append(DriveCase(f"{kind}, {number}", simulation, vehicle))
    return cases


def run_hazard_case(case: DriveCase) -> tuple[Outcome, Floats]:
    """And the unassisted drive's rows for `calibration`."""
    simulation, config = case.simulation, load_config(vehicle=case.vehicle)
    if simulation.scenario.actors:
        watched = Drive.of(load_config(vehicle=case.vehicle, mode="manual"), simulation)
        alone = watched.truth
        rows = calibration.forecasts(watched, Hindsight(simulation, alone).in_view)
    else:
        alone, rows = unassisted(simulation, case.vehicle), np.empty((0, 4))
    usual, helped = Drive.of(config, simulation, kinds=BASELINE), Drive.of(config, simulation)
    crashes = dict(
        zip(_DRIVERS, (it.crashed for it in (alone, usual.truth, helped.truth)), strict=True)
    )
    checks = {"the driver alone would not have crashed": helped.truth.crashed and not alone.crashed}
    return Outcome.of(case.name, checks, crashes), rows


def run_suite(trial: Trial) -> Findings:
    results = trial.run(run_hazard_case, hazard_cases(trial.seed, trial.vehicle))
    outcomes = [outcome for outcome, _ in results]
    crashes: dict[str, Counter[str]] = {}
    for it in outcomes:
        for kind in ("all", it.name.partition(",")[0]):
            crashes.setdefault(kind, Counter()).update(cases=1, **it.measured)
    alone, usual, helped = (crashes["all"][name] for name in _DRIVERS)
    scores = calibration.reliability(np.vstack([rows for _, rows in results]))
    error = scores["calibration_error"]
    targets = {
        f"{helped} crashes are left of {alone} unassisted": helped > OF_UNASSISTED * alone,
        f"{helped} crashes are left, and the baseline leaves {usual}": helped > OF_BASELINE * usual,
        f"the calibration error is {error}": float(str(error)) > WORST_CALIBRATION,
    }
    # A sample is too small to hold to a target for the whole.
    missed = [
        target for target, is_missed in targets.items() if is_missed and len(outcomes) == CASES
    ]
    return Findings(outcomes, crashes | scores, missed)
