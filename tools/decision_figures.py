"""Draws the pictures of the README, docs/decision.md and docs/assistance.md.

python -m tools.decision_figures [HAZARDS.json]
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np

from guardian.config import Config, load_config
from guardian.plan import Plan
from guardian.report.animation import frames
from guardian.report.page import FinishedRun
from guardian.runs import simulation_plan
from guardian.sim.node import Simulation
from guardian.sim.scenario import load_scenario
from guardian.suites.assist_cases import assist_cases
from guardian_core.numeric import Pixels

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SHOWN = (
    "forward collision, stopped car",
    "pedestrian, crossing",
    "lane departure, left",
    "blind spot, alongside",
    "front cross traffic, coming",
    "rear cross traffic, coming",
    "rear collision, closing fast",
    "adaptive cruise, slower car",
    "park assist, in reverse at a car",
    "parking space, 6.5 m",
    "speed limit, too fast",
    "stop sign, not slowing",
)
LOOK_AFTER = 0.7  # s into the warning
DEMO_MOMENTS = {"manual": (6.8, 24.4), "parallel": (6.8, 23.7)}  # s


def picture(name: str) -> Pixels:
    [case] = [it for it in assist_cases() if it.name == name]
    config = load_config(**{**case.settings, "mode": "parallel"})
    with _driven(config, Simulation(case.scenario, 1)) as (plan, run):
        history = run.history
        time = history.warnings[0][0] + LOOK_AFTER if history.warnings else history.duration - 1
        return next(frames(plan, run.truth, [history.start + time]))


def draw_aids() -> None:
    _save_sheet("assistance.jpg", [picture(name) for name in SHOWN])


def draw_demo() -> None:
    pictures: list[Pixels] = []
    for mode, times in DEMO_MOMENTS.items():
        simulation = Simulation(load_scenario("showcase"), 2)
        with _driven(load_config(mode=mode), simulation) as (plan, run):
            pictures += frames(plan, run.truth, [run.history.start + it for it in times])
    _save_sheet("demo.jpg", pictures)


@contextmanager
def _driven(config: Config, simulation: Simulation) -> Iterator[tuple[Plan, FinishedRun]]:
    with tempfile.TemporaryDirectory() as folder:
        plan = simulation_plan(config, simulation, Path(folder) / "run")
        yield plan, FinishedRun.of(plan, live=False)


def _save_sheet(name: str, pictures: list[Pixels]) -> None:
    framed = [np.pad(it, ((3, 3), (3, 3), (0, 0)), constant_values=255) for it in pictures]
    sheet = np.vstack([np.hstack(framed[row : row + 2]) for row in range(0, len(framed), 2)])
    smaller = cv2.resize(sheet, None, fx=0.8, fy=0.8, interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(IMAGES / name), smaller, [cv2.IMWRITE_JPEG_QUALITY, 78])


def draw_reliability(results: Path) -> None:
    points = json.loads(results.read_text())["totals"]["reliability"]
    said, happened = ([it[name] for it in points] for name in ("predicted", "observed"))
    figure, axes = plt.subplots(figsize=(5, 4), layout="constrained")
    axes.plot((0, 1), (0, 1), color="0.7", linestyle="--")
    axes.plot(said, happened, marker="o")
    for it in points:
        place = it["predicted"], it["observed"]
        axes.annotate(f"{it['ticks']:,}", place, (4, -11), textcoords="offset points", fontsize=7)
    axes.set(xlabel="Predicted probability of a collision", ylabel="Share that collided")
    figure.savefig(IMAGES / "reliability.png", dpi=90)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        draw_reliability(Path(sys.argv[1]))
    else:
        draw_demo()
        draw_aids()
