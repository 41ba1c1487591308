"""Keeps each map's graph, once it has been built, in the user's cache."""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import numpy as np
from platformdirs import user_cache_path

from routing_node.roads.engines import Dijkstra, Hierarchy, contraction_order
from routing_node.roads.graph import RoadGraph, build_graph
from routing_node.roads.osm import read_extract
from routing_node.roads.router import Aim, Router
from routing_node.roads.tags import Profile

Method = Literal["hierarchy", "dijkstra"]
QUICKEST: Method = "hierarchy" if find_spec("routingkit_cch") else "dijkstra"


def load_router(
    path: Path, profile: Profile = "taxi", aim: Aim = "fastest", method: Method = QUICKEST
) -> Router:
    def graph_arrays() -> dict[str, Any]:
        graph = build_graph(read_extract(path, profile))
        return {it.name: getattr(graph, it.name) for it in fields(graph)}

    graph = RoadGraph(**_cached(path, f"{profile}-graph", graph_arrays))
    if method == "dijkstra" or not len(graph.turns):
        return Router(graph, aim, Dijkstra)
    order = _cached(path, f"{profile}-order", lambda: {"order": contraction_order(graph)})
    return Router(graph, aim, partial(Hierarchy, **order))


def _cached(path: Path, what: str, build: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Under a key that changes with the map, and with the code that reads it."""
    status, folder = path.stat(), user_cache_path("guardian") / "roads"
    code = [it.read_bytes() for it in sorted(Path(__file__).parent.glob("*.py"))]
    name = f"{_digest(path.resolve())}-{what}"
    file = folder / f"{name}-{_digest(status.st_size, status.st_ctime_ns, code)}.npz"
    if not file.exists():
        arrays = build()
        folder.mkdir(parents=True, exist_ok=True)
        for outdated in set(folder.glob(f"{name}-*.npz")) - {file}:
            outdated.unlink(missing_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            np.savez(draft, **arrays)
        Path(draft.name).replace(file)
    with np.load(file) as stored:
        return dict(stored)


def _digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]
