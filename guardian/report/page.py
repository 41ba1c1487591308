"""Runs a plan, and writes its summary and its report."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

import cv2
import jinja2
import numpy as np

from guardian.bags.roles import role_name
from guardian.plan import Plan
from guardian.report import animation, plots
from guardian.report.explanation import explain
from guardian.report.history import History
from guardian.report.summary import Summary, summarise
from guardian.runs import execute
from guardian.sim.truth import Truth
from guardian_core.numeric import Floats, Pixels

REPORT_FILE = "report.html"
MOST_CARDS = 40


@dataclass(frozen=True)
class FinishedRun:
    plan: Plan
    summary: Summary
    history: History
    truth: Truth | None

    @classmethod
    def of(cls, plan: Plan, live: bool) -> "FinishedRun":
        """Runs the plan, and writes its summary."""
        ending = execute(plan, live)
        history, truth = History.read(plan.folder), Truth.load(plan.folder)
        truth = truth if truth and len(truth.car) else None
        summary = summarise(plan, live, ending, history, truth)
        (plan.folder / "summary.json").write_text(summary.model_dump_json(indent=2) + "\n")
        return cls(plan, summary, history, truth)


def write_report(title: str, runs: Mapping[str, FinishedRun]) -> None:
    """One page that works offline, in the first run's folder. Any other run is shown beside it."""
    run = next(iter(runs.values()))
    step = animation.frame_step(run.history.duration)
    films = {
        name: _pictures(it, np.arange(step, it.history.duration, step)) for name, it in runs.items()
    }
    episodes = run.history.interventions[:MOST_CARDS]
    pictures = _pictures(run, np.add([it.start for it in episodes], 1e-4))
    cards = [
        (it, picture, explain(it.first)) for it, picture in zip(episodes, pictures, strict=True)
    ]
    inputs = {name: role_name(kind) for kind, names in run.plan.wiring.items() for name in names}
    truths = {name: it.truth for name, it in runs.items() if it.truth}
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
    page = environment.get_template("template.html").render(
        title=title,
        runs=runs,
        summary=run.summary,
        history=run.history,
        films=list(films.values()),
        step=step,
        cards=cards,
        inputs=inputs if run.plan.bags else {},
        figures={
            "timeline": plots.timeline(run.history),
            "path": plots.path(run.history),
            "offsets": plots.offsets(truths),
        },
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
    )
    (run.plan.folder / REPORT_FILE).write_text(page, "utf-8")


def _pictures(run: FinishedRun, times: Floats) -> list[str]:
    return list(map(_data_url, animation.frames(run.plan, run.truth, run.history.start + times)))


def _data_url(picture: Pixels) -> str:
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.data).decode()
