"""The report's plots, as plotly.js figures."""

from typing import Any

import numpy as np

from guardian.report.history import History
from guardian.sim.truth import Truth
from guardian_core.numeric import Floats

MOST_POINTS = 6000  # in one line
MOST_MARKS = 500
DRIVER, GUARDIAN, BOUNDS, NEUTRAL = "#2f6fde", "#d93a2b", "#1f9d55", "#555c66"
_STYLE = {
    "font": {"family": "system-ui, sans-serif", "size": 13},
    "legend": {"orientation": "h", "y": 1.0, "yanchor": "bottom", "traceorder": "normal"},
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
            _line(decisions, decisions["lapsing"], "driver lapsing", "#8a4fc7"),
        ],
        "Sensor health": [
            _line(decisions, decisions["camera_health"], "camera", "#0d9aa8"),
            _line(decisions, decisions["lidar_health"], "lidar", NEUTRAL),
        ],
        "Latency (ms)": [
            _line(*_worst_each_second(decisions, 1000 * decisions["latency"]), None, NEUTRAL)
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
        "height": 110 + 135 * len(rows),
        "margin": {"t": 40, "r": 10, "b": 45, "l": 70},
        "grid": {"rows": len(rows), "columns": 1, "pattern": "coupled", "ygap": 0.12},
        "xaxis": {"title": {"text": "Time (s)"}, "range": [0, history.duration]},
        "shapes": [
            shading | {"x0": it.start, "x1": it.end, "fillcolor": "rgba(217,58,43,0.08)"}
            for it in history.interventions[:MOST_MARKS]
        ]
        + [
            shading | {"type": "line", "x0": time, "x1": time, "line": {"dash": "dot", "width": 1}}
            for time in history.bookmarks[:MOST_MARKS]
        ],
    }
    traces = []
    for number, (title, lines) in enumerate(rows.items(), 1):
        suffix = "" if number == 1 else str(number)
        layout[f"yaxis{suffix}"] = {"title": {"text": title}, "rangemode": "tozero"}
        traces += [line | {"yaxis": f"y{suffix}"} for line in lines]
    return {"data": traces, "layout": layout}


def path(history: History) -> Figure | None:
    """By odometry, with the interventions marked."""
    odometry = history.table("odometry")
    if not len(odometry["time"]):
        return None
    rows = np.linspace(
        0, len(odometry["time"]) - 1, min(len(odometry["time"]), MOST_POINTS)
    ).astype(int)
    starts = [it.start for it in history.interventions[:MOST_MARKS]]
    x, y = (np.interp(starts, odometry["time"], odometry[axis]).round(1).tolist() for axis in "xy")
    marks = {"x": x, "y": y, "text": [f"{it:.1f} s" for it in starts], "name": "interventions"}
    traces = [
        _line({"time": odometry["x"][rows]}, odometry["y"][rows], "odometry", NEUTRAL),
        marks | {"mode": "markers", "marker": {"color": GUARDIAN, "size": 9}},
    ]
    return _figure(traces, "x (m)", {"title": {"text": "y (m)"}, "scaleanchor": "x"})


def offsets(truths: dict[str, Truth]) -> Figure | None:
    traces = [
        _line({"time": it.car["along"]}, it.car["offset"], name, colour)
        for (name, it), colour in zip(truths.items(), (GUARDIAN, DRIVER), strict=False)
    ]
    title = {"title": {"text": "Left of the lane's middle (m)"}}
    return _figure(traces, "Along the route (m)", title) if traces else None


def _figure(traces: list[Figure], x_title: str, y_axis: Figure) -> Figure:
    margin = {"t": 30, "r": 10, "b": 45, "l": 70}
    layout = {
        "height": 320,
        "margin": margin,
        "xaxis": {"title": {"text": x_title}},
        "yaxis": y_axis,
    }
    return {"data": traces, "layout": _STYLE | layout}


def _worst_each_second(
    table: dict[str, Floats], values: Floats
) -> tuple[dict[str, Floats], Floats]:
    _, firsts = np.unique(table["time"].astype(int), return_index=True)
    return {"time": table["time"][firsts]}, np.maximum.reduceat(values, firsts) if len(
        firsts
    ) else values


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
