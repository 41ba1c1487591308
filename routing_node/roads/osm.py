"""Reads the ways, barriers and turn restrictions of an OpenStreetMap file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import osmium
from osmium.filter import KeyFilter, TagFilter

from guardian_core.errors import InputError
from routing_node.roads import tags

MAX_FILE_BYTES = 2_000_000_000
MOST_POINTS = 5_000_000  # on roads: a small country


class Way(NamedTuple):
    id: int
    name: str
    speeds: tuple[float, float]
    nodes: list[int]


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
        raise InputError(f"{path}: over {MAX_FILE_BYTES // 10**9} GB; cut out the region you need")
    extract, source = (
        Extract(),
        osmium.FileProcessor(osmium.io.File(path, _format(path))).with_locations(),
    )
    source.with_filter(KeyFilter("barrier").enable_for(osmium.osm.NODE))
    source.with_filter(KeyFilter("highway").enable_for(osmium.osm.WAY))
    source.with_filter(TagFilter(*_RESTRICTIONS).enable_for(osmium.osm.RELATION))
    try:
        for it in source:
            _take(extract, it, profile)
            if len(extract.places) > MOST_POINTS:
                raise InputError(f"{path}: over {MOST_POINTS:,} road points; cut out a region")
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{path}: not a whole OpenStreetMap PBF or XML file ({error})") from None
    if not extract.ways:
        raise InputError(f"{path}: no road that a {profile} may use; give a map with roads")
    return extract


_RESTRICTIONS = [("type", f"restriction{it}") for it in ("", ":motorcar", ":bus", ":psv", ":taxi")]


def _format(path: Path) -> str:
    """By the name, in any letter case."""
    return ".".join(
        it for it in path.name.lower().split(".")[1:] if it in ("osm", "xml", "pbf", "gz", "bz2")
    )


def _take(extract: Extract, it: Any, profile: tags.Profile) -> None:
    tagged = dict(it.tags)
    if it.is_node():
        extract.barriers |= {it.id} if tags.blocks(tagged, profile) else set()
    elif it.is_relation():
        if rule := tags.restriction(tagged, profile):
            extract.restrictions += _restrictions(it, rule.startswith("only_"))
    elif any(speeds := tags.speeds(tagged, profile)):
        # An extract cuts ways at its border, and leaves out the nodes beyond.
        runs: list[list[int]] = [[]]
        for node in it.nodes:
            location, number = node.location, node.ref
            if not location.valid():
                runs.append([])
            elif runs[-1][-1:] != [number]:
                runs[-1].append(number)
                extract.places[number] = location.lat, location.lon
        name = tagged.get("name") or tagged.get("ref", "")
        extract.ways += [Way(it.id, name, speeds, run) for run in runs if len(run) > 1]


def _restrictions(relation: Any, only: bool) -> list[Restriction]:
    members = [(it.role, it.type, it.ref) for it in relation.members]
    starts, vias, ends = (
        [ref for *kind, ref in members if kind == [role, "w"]] for role in ("from", "via", "to")
    )
    node = next((ref for *kind, ref in members if kind == ["via", "n"]), None)
    return [Restriction(only, [start, *vias, end], node) for start in starts for end in ends]
