"""Reads the ways, barriers and turn restrictions of an OpenStreetMap file."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import osmium
from osmium.filter import KeyFilter, TagFilter
from osmium.osm import NODE, RELATION, WAY

from guardian_core.errors import InputError
from routing_node.roads import tags

MAX_FILE_BYTES = 500_000_000
MOST_POINTS = 3_000_000  # on roads: a large city with its surroundings

_ENDINGS = "osm", "xml", "pbf", "gz", "bz2"
_RESTRICTIONS = [("type", f"restriction{it}") for it in ("", ":motorcar", ":bus", ":psv", ":taxi")]


class Way(NamedTuple):
    id: int
    name: str
    speeds: tuple[float, float]
    nodes: list[int]
    posted: bool


class Restriction(NamedTuple):
    only: bool
    ways: list[int]
    """From, any that it goes by, and to."""
    via_node: int | None


@dataclass
class Extract:
    ways: list[Way] = field(default_factory=list)
    places: dict[int, tuple[float, float]] = field(default_factory=dict)
    barriers: set[int] = field(default_factory=set)
    restrictions: list[Restriction] = field(default_factory=list)


def read_extract(path: Path, profile: tags.Profile) -> Extract:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: over {MAX_FILE_BYTES // 10**6} MB; cut out the region you need")
    endings = [it for it in path.name.lower().split(".")[1:] if it in _ENDINGS]
    if not endings:
        raise InputError(f"{path}: not named as a map; give an .osm.pbf or .osm file")
    try:
        extract = _read(osmium.io.File(path.absolute(), ".".join(endings)), profile)
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        raise InputError(
            f"{path}: not a whole OpenStreetMap PBF or XML file ({error}); export it again"
        ) from None
    if extract is None:
        raise InputError(f"{path}: over {MOST_POINTS:,} road points; cut out the region you need")
    if not extract.ways:
        raise InputError(f"{path}: no road that a {profile} may use; give roads with their nodes")
    return extract


def _read(file: osmium.io.File, profile: tags.Profile) -> Extract | None:
    """In two passes, as an Overpass export has its nodes last. None if it is too large."""
    extract, roads, points = Extract(), [], 0
    source = osmium.FileProcessor(file, WAY | RELATION)
    for kind, wanted in (WAY, KeyFilter("highway")), (RELATION, TagFilter(*_RESTRICTIONS)):
        wanted.enable_for(kind)
        source.with_filter(wanted)
    for it in source:
        tagged = dict(it.tags)
        if isinstance(it, osmium.osm.Relation):
            if rule := tags.restriction(tagged, profile):
                extract.restrictions += _restrictions(it, rule.startswith("only_"))
        elif isinstance(it, osmium.osm.Way) and any(speeds := tags.speeds(tagged, profile)):
            name = tagged.get("name") or tagged.get("ref", "")
            roads.append(
                Way(it.id, name, speeds, [node.ref for node in it.nodes], tags.is_posted(tagged))
            )
            if (points := points + len(it.nodes)) > MOST_POINTS:
                return None
    _read_nodes(file, profile, {node for way in roads for node in way.nodes}, extract)
    for way in {it.id: it for it in roads}.values():
        # An extract cuts ways at its border, and leaves out the nodes beyond.
        for known, run in groupby(way.nodes, extract.places.__contains__):
            if known and len(nodes := [node for node, _ in groupby(run)]) > 1:
                extract.ways.append(way._replace(nodes=nodes))
    return extract


def _read_nodes(
    file: osmium.io.File, profile: tags.Profile, wanted: set[int], extract: Extract
) -> None:
    source = osmium.FileProcessor(file, NODE)
    locations: Any = {}
    if min(wanted, default=0) > 0:  # the quick index takes no negative ids, which editors give
        locations = source.with_locations("sparse_mem_map").node_location_storage
        source.with_filter(KeyFilter("barrier"))
    for it in source:
        if isinstance(it, osmium.osm.Node) and it.id in wanted:
            if isinstance(locations, dict):
                locations[it.id] = it.location
            if "barrier" in it.tags and tags.blocks(dict(it.tags), profile):
                extract.barriers.add(it.id)
    for node in wanted:
        with suppress(KeyError):
            if (location := locations.get(node)) is not None and location.valid():
                extract.places[node] = location.lat, location.lon


def _restrictions(relation: Any, only: bool) -> list[Restriction]:
    members = [(it.role, it.type, it.ref) for it in relation.members]
    starts, vias, ends = (
        [ref for *kind, ref in members if kind == [role, "w"]] for role in ("from", "via", "to")
    )
    node = next((ref for *kind, ref in members if kind == ["via", "n"]), None)
    return [Restriction(only, [start, *vias, end], node) for start in starts for end in ends]
