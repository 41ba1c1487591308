"""Reads a finished run, and writes its summary and its report."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files

import cv2
import jinja2

from guardian.live.supervisor import Ending
from guardian.plan import Plan
from guardian.report import animation, plots
from guardian.report.history import History
from guardian.report.summary import Summary, summarise
from guardian.sim.truth import Truth
from guardian_core.numeric import Pixels

REPORT_FILE = "report.html"


@dataclass(frozen=True)
class FinishedRun:
    plan: Plan
    summary: Summary
    history: History
    truth: Truth | None

    @classmethod
    def read(cls, plan: Plan, live: bool, ending: Ending) -> "FinishedRun":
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
        name: [
            _data_url(picture)
            for picture in animation.frames(it.plan, it.truth, it.history.start, step)
        ]
        for name, it in runs.items()
    }
    truths = {name: it.truth for name, it in runs.items() if it.truth}
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
    page = environment.get_template("template.html").render(
        title=title,
        runs=runs,
        summary=run.summary,
        history=run.history,
        films=list(films.values()),
        step=step,
        figures={"timeline": plots.timeline(run.history), "path": plots.path(run.history, truths)},
        plotly=(files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8"),
    )
    (run.plan.folder / REPORT_FILE).write_text(page, "utf-8")


def _data_url(picture: Pixels) -> str:
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.data).decode()
