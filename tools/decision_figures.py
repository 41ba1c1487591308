"""Draws the pictures of docs/decision.md and docs/assistance.md.

python -m tools.decision_figures [HAZARDS.json]
"""

import json
import sys
import tempfile
from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np

from guardian.config import load_config
from guardian.report.animation import frames
from guardian.report.page import FinishedRun
from guardian.runs import simulation_plan
from guardian.sim.node import Simulation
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


def picture(name: str) -> Pixels:
    [case] = [it for it in assist_cases() if it.name == name]
    config = load_config(**{**case.settings, "mode": "parallel"})
    with tempfile.TemporaryDirectory() as folder:
        plan = simulation_plan(config, Simulation(case.scenario, 1), Path(folder) / "run")
        run = FinishedRun.of(plan, live=False)
        history = run.history
        time = history.warnings[0][0] + LOOK_AFTER if history.warnings else history.duration - 1
        return next(frames(plan, run.truth, [history.start + time]))


def draw_aids() -> None:
    pictures = [
        np.pad(picture(name), ((3, 3), (3, 3), (0, 0)), constant_values=255) for name in SHOWN
    ]
    sheet = np.vstack([np.hstack(pictures[row : row + 2]) for row in range(0, len(pictures), 2)])
    smaller = cv2.resize(sheet, None, fx=0.8, fy=0.8, interpolation=cv2.INTER_AREA)
    cv2.imwrite(str(IMAGES / "assistance.jpg"), smaller, [cv2.IMWRITE_JPEG_QUALITY, 78])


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
        draw_aids()
