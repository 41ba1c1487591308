"""Pages that draw the roads themselves, and so need no tiles."""

import math
from typing import Any

import jinja2
import numpy as np

from guardian_core.numeric import Floats
from routing_node.roads.graph import RoadGraph

CREDIT, CREDIT_URL = "© OpenStreetMap contributors", "https://www.openstreetmap.org/copyright"
METRES_PER_DEGREE = 111_195
MAIN_ROAD = 12.0  # m/s, from which a road is drawn bolder
MARGIN = 1000.0  # m of roads round what a page is about


def render(template: str, graph: RoadGraph, about: Floats | None = None, **values: Any) -> str:
    """A page that starts with the places `about` in view, or else with the whole map."""
    shown = graph.places if about is None else about
    origin = (shown.min(axis=0) + shown.max(axis=0)) / 2
    scale = METRES_PER_DEGREE * np.array([-1, math.cos(math.radians(origin[0]))])
    size = np.abs(np.ptp(shown, axis=0) * scale)[::-1]
    points = np.round((graph.places - origin) * scale).astype(int)[:, ::-1]
    reach = size.max() + MARGIN  # the screen may have any shape
    near = np.logical_or.reduceat(np.abs(points).max(axis=1) < reach, graph.firsts[:-1])
    once = np.column_stack([graph.ways, np.sort(graph.ends), np.round(graph.lengths)])
    edges = np.unique(once, axis=0, return_index=True)[1]
    roads: dict[str, list[str]] = {"minor": [], "main": []}
    for edge in edges[near[edges]].tolist():
        line = points[graph.firsts[edge] : graph.firsts[edge + 1]]
        steps = " ".join(map(str, (line[1:] - line[:-1]).ravel().tolist()))
        kind = "main" if graph.speeds[edge] > MAIN_ROAD else "minor"
        roads[kind].append(f"M{line[0, 0]} {line[0, 1]}l{steps}")
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
    return environment.get_template(template).render(
        roads={kind: "".join(lines) for kind, lines in roads.items()},
        frame={"origin": origin.tolist(), "scale": scale.tolist(), "size": size.tolist()},
        credit=CREDIT,
        credit_url=CREDIT_URL,
        **values,
    )
