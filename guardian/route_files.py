"""Writes a route or a tour as GeoJSON, GPX or a map page."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from guardian.fleet.drawing import CREDIT, CREDIT_URL, render
from guardian_core.errors import InputError
from routing_node.roads.route import Route


class Journey(NamedTuple):
    legs: Sequence[Route]
    names: Sequence[str]
    """Of where each leg starts, and of where the last ends unless that is the first stop."""

    @property
    def totals(self) -> dict[str, float]:
        return {
            "distance_m": round(sum(it.distance for it in self.legs), 1),
            "duration_s": round(sum(it.duration for it in self.legs), 1),
        }

    @property
    def summary(self) -> str:
        metres, seconds = self.totals.values()
        return f"{metres / 1000:.2f} km in {seconds / 60:.1f} min"

    @property
    def line(self) -> list[list[float]]:
        """Latitudes and longitudes: at least two, as a line in either format must have."""
        points = [self.legs[0].line[:1], *(it.line[len(it.line) > 1 :] for it in self.legs)]
        return np.vstack(points)[:, :2].round(7).tolist()

    @property
    def stops(self) -> list[tuple[str, list[float]]]:
        points = np.array([*(it.line[0] for it in self.legs), self.legs[-1].line[-1]])
        return list(zip(self.names, points[:, :2].round(7).tolist(), strict=False))


def check_out(out: Path, overwrite: bool) -> None:
    if out.suffix.lower() not in _WRITERS:
        raise InputError(f"{out}: no such format; end the name in {', '.join(_WRITERS)}")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists already; choose another --out, or add --overwrite")


def write(journey: Journey, out: Path) -> None:
    text = _WRITERS[out.suffix.lower()](journey)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(text, "utf-8")


def _geojson(journey: Journey) -> str:
    def feature(kind: str, coordinates: object, **properties: object) -> dict[str, object]:
        geometry = {"type": kind, "coordinates": coordinates}
        return {"type": "Feature", "geometry": geometry, "properties": properties}

    features = [feature("LineString", [it[::-1] for it in journey.line], **journey.totals)]
    features += [feature("Point", place[::-1], name=name) for name, place in journey.stops]
    collection = {"type": "FeatureCollection", "attribution": CREDIT, "features": features}
    return json.dumps(collection, ensure_ascii=False)


def _gpx(journey: Journey) -> str:
    add = ElementTree.SubElement

    def point(parent: ElementTree.Element, kind: str, place: list[float]) -> ElementTree.Element:
        return add(parent, kind, lat=f"{place[0]:.7f}", lon=f"{place[1]:.7f}")

    gpx = ElementTree.Element(
        "gpx", version="1.1", creator="guardian", xmlns="http://www.topografix.com/GPX/1/1"
    )
    add(add(add(gpx, "metadata"), "copyright", author=CREDIT), "license").text = CREDIT_URL
    for name, place in journey.stops:
        add(point(gpx, "wpt", place), "name").text = re.sub(r"[\x00-\x1f]", " ", name)
    track = add(add(gpx, "trk"), "trkseg")
    for place in journey.line:
        point(track, "trkpt", place)
    return ElementTree.tostring(gpx, "utf-8", xml_declaration=True).decode()


def _page(journey: Journey) -> str:
    return render("route.html", journey.legs[0].graph, np.array(journey.line), journey=journey)


_WRITERS: dict[str, Callable[[Journey], str]] = {
    ".geojson": _geojson,
    ".json": _geojson,
    ".gpx": _gpx,
    ".html": _page,
}
