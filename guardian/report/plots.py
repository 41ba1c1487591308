"""The report's plots, as plotly.js figures."""

from typing import Any

import numpy as np

from guardian.report.history import History
from guardian.sim.truth import Truth
from guardian_core.numeric import Floats

MOST_POINTS = 6000  # in one line
DRIVER, GUARDIAN, BOUNDS, NEUTRAL = "#2f6fde", "#d93a2b", "#1f9d55", "#555c66"
_STYLE = {
    "font": {"family": "system-ui, sans-serif", "size": 13},
    "legend": {"orientation": "h", "y": 1.07},
}

Figure = dict[str, Any]


def timeline(history: History) -> Figure | None:
    decisions, beliefs, odometry = map(history.table, ("decisions", "beliefs", "odometry"))
    band = {"fill": "tonexty", "fillcolor": "rgba(31,157,85,0.18)", "line": {"width": 0}}
    rows = {
        "Curvature (1/m)": [
            _line(beliefs, beliefs["lower"], None, BOUNDS) | {"line": {"width": 0}},
            _line(beliefs, beliefs["upper"], "learned 90% bounds", BOUNDS) | band,
            _line(decisions, decisions["human_curvature"], "driver", DRIVER),
            _line(decisions, _differing(decisions, "curvature"), "guardian", GUARDIAN),
        ],
        "Accel. (m/s²)": [
            _line(decisions, decisions["human_acceleration"], None, DRIVER),
            _line(decisions, _differing(decisions, "acceleration"), None, GUARDIAN),
        ],
        "Speed (m/s)": [_line(odometry, odometry["speed"], None, NEUTRAL)],
        "Probability": [
            _line(beliefs, beliefs["trust"], "trust", BOUNDS),
            _line(decisions, decisions["risk"], "collision", "#c77700"),
        ],
    }
    rows = {
        title: drawn for title, lines in rows.items() if (drawn := [it for it in lines if it["x"]])
    }
    if not rows:
        return None
    shading = {
        "type": "rect",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "layer": "below",
        "line": {"width": 0},
    }
    layout = _STYLE | {
        "height": 90 + 170 * len(rows),
        "margin": {"t": 40, "r": 10, "b": 45, "l": 70},
        "grid": {"rows": len(rows), "columns": 1, "pattern": "coupled", "ygap": 0.12},
        "xaxis": {"title": {"text": "Time (s)"}, "range": [0, history.duration]},
        "shapes": [
            shading | {"x0": it.start, "x1": it.end, "fillcolor": "rgba(217,58,43,0.08)"}
            for it in history.interventions
        ],
    }
    traces = []
    for number, (title, lines) in enumerate(rows.items(), 1):
        suffix = "" if number == 1 else str(number)
        layout[f"yaxis{suffix}"] = {"title": {"text": title}}
        traces += [line | {"yaxis": f"y{suffix}"} for line in lines]
    return {"data": traces, "layout": layout}


def path(history: History, truths: dict[str, Truth]) -> Figure | None:
    """In simulation, the distance from the lane's middle; otherwise the path by odometry."""
    axes: tuple[str, Figure]
    if truths:
        traces = [
            _line({"time": it.car["along"]}, it.car["offset"], name, colour)
            for (name, it), colour in zip(truths.items(), (GUARDIAN, DRIVER), strict=False)
        ]
        axes = "Along the route (m)", {"title": {"text": "Left of the lane's middle (m)"}}
    else:
        odometry = history.table("odometry")
        traces = [_line({"time": odometry["x"]}, odometry["y"], "odometry", NEUTRAL)]
        axes = "x (m)", {"title": {"text": "y (m)"}, "scaleanchor": "x"}
    if not traces[0]["x"]:
        return None
    margin = {"t": 30, "r": 10, "b": 45, "l": 70}
    layout = {
        "height": 320,
        "margin": margin,
        "xaxis": {"title": {"text": axes[0]}},
        "yaxis": axes[1],
    }
    return {"data": traces, "layout": _STYLE | layout}


def _differing(decisions: dict[str, Floats], axis: str) -> Floats:
    output = decisions[f"output_{axis}"]
    return np.where(output == decisions[f"human_{axis}"], np.nan, output)


def _line(table: dict[str, Floats], values: Floats, name: str | None, colour: str) -> Figure:
    kept = _extremes(values)
    finite = np.isfinite(values[kept])
    return {
        "x": table["time"][kept].round(2).tolist() if finite.any() else [],
        "y": np.where(finite, values[kept].round(5), np.array(None)).tolist(),
        "name": name or "",
        "showlegend": name is not None,
        "mode": "lines",
        "line": {"color": colour, "width": 1.8},
    }


def _extremes(values: Floats) -> np.typing.NDArray[np.intp]:
    """Thins a long line to the lowest and highest of each stretch, so that no spike is lost."""
    if len(values) <= MOST_POINTS:
        return np.arange(len(values))
    stretches = np.array_split(np.arange(len(values)), MOST_POINTS // 2)
    low, high = np.nan_to_num(values, nan=np.inf), np.nan_to_num(values, nan=-np.inf)
    return np.unique([(it[low[it].argmin()], it[high[it].argmax()]) for it in stretches])
