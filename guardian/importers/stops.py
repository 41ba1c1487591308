"""The CSV files of `guardian tour`: stops, or the costs between them."""

import math
import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from guardian.importers.tables import DELIMITERS, LINES_ABOVE, Table, number
from guardian_core.errors import InputError
from guardian_core.geodesy import Place
from guardian_core.numeric import Floats
from routing_node import tours
from routing_node.roads.snapping import Snapper, Spot

MOST_STOPS = 500  # on a map, where the costs between them all must be found first
MAX_STOPS_BYTES, MAX_MATRIX_BYTES = 1_000_000, 100_000_000

_LATITUDE = "latitude", "lat", "stop_lat"
_LONGITUDE = "longitude", "lon", "lng", "long", "stop_lon"
_NAME = "name", "stop_name", "stop"
_NO_WAY = "", "-", "\N{INFINITY}"
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


class Stops(NamedTuple):
    table: Table
    lines: list[int]
    names: list[str]
    places: list[Place]

    def snapped(self, snapper: Snapper) -> list[list[Spot]]:
        spots = []
        for line, place in zip(self.lines, self.places, strict=True):
            with self.table.blaming(line):
                spots.append(snapper.snap(place))
        return spots


def read_stops(path: Path) -> Stops:
    stops = Stops(Table(path, MAX_STOPS_BYTES), [], [], [])
    for line, values in stops.table.records(_LATITUDE):
        with stops.table.blaming(line):
            stops.places.append(Place(_degrees(values, _LATITUDE), _degrees(values, _LONGITUDE)))
        name = next((values[it].strip() for it in _NAME if it in values), "")
        stops.names.append(name or f"stop {len(stops.names)}")
        stops.lines.append(line)
    if not 0 < len(stops.places) <= MOST_STOPS:
        raise InputError(f"{path}: {len(stops.places)} stops; give from 1 to {MOST_STOPS}")
    return stops


def _degrees(values: dict[str, str], names: tuple[str, ...]) -> float:
    cell = next((values[it] for it in names if it in values), None)
    if cell is None:
        raise ValueError(f"no column is named {' or '.join(names)}; name it so")
    if not math.isfinite(degrees := number(names[0], cell.strip().removesuffix("°"))):
        raise ValueError(f"the {names[0]} is missing; give it in degrees")
    return degrees


def read_matrix(path: Path) -> tuple[list[str], Floats]:
    """The stops' names, and the cost from each row's stop to each column's."""
    table = Table(path, MAX_MATRIX_BYTES)
    most = tours.MOST_STOPS["auto"]
    too_many = InputError(f"{path}: over {most} stops; split them up")
    if sum(it[:99].strip(DELIMITERS + " \n") != "" for it in table.lines) > most + LINES_ABOVE:
        raise too_many
    rows: list[tuple[int, list[str]]] = []
    for line, cells in table.rows(_delimiter(table)):
        if max(len(rows), len(cells)) > most + LINES_ABOVE:
            raise too_many
        rows.append((line, cells))
    header: list[str] = []
    while rows and not any(map(_is_number, rows[0][1])):
        header = [it.strip() for it in rows.pop(0)[1] if it.strip()]  # or else a title
    if not rows:
        raise InputError(f"{path}: no costs; give a row of numbers for each stop")
    filled = [[i for i, it in enumerate(cells) if it.strip()] for _, cells in rows]
    first, width = min(it[0] for it in filled), max(it[-1] for it in filled) + 1
    grid = [(cells + [""] * width)[first:width] for _, cells in rows]
    named = not any(_is_number(it[0]) for it in grid) and any(map(_is_name, (it[0] for it in grid)))
    if _numbered(grid):
        rows, grid, named = rows[1:], grid[1:], True
    names = [it.pop(0).strip() if named else f"stop {i}" for i, it in enumerate(grid)]
    if len(grid[0]) != len(grid):
        raise InputError(
            f"{path}: {len(grid)} rows of {len(grid[0])} costs; give a square table, "
            "with words for any names, and quote numbers that have a decimal comma"
        )
    if named and sorted(header[-len(names) :]) == sorted(names) and header[-len(names) :] != names:
        raise InputError(f"{path}: the columns are in another order than the rows; sort both alike")
    written = "".join("".join(it) for it in grid)
    if "," in written and "." in written:
        raise InputError(f"{path}: costs have both commas and points; leave out thousands marks")
    costs = np.zeros((len(grid), len(grid)))
    for row, ((line, given), cells) in enumerate(zip(rows, grid, strict=True)):
        with table.blaming(line):
            if len(given) < width - (row == len(grid) - 1):
                raise ValueError("fewer costs than in other rows; write inf where there is no way")
            costs[row] = [0.0 if i == row else _cost(it.strip()) for i, it in enumerate(cells)]
    return names, costs


def _numbered(grid: list[list[str]]) -> bool:
    """Whether the stops are counted along both edges, round a corner that is no number."""
    counts = [[str(first + it) for it in range(len(grid) - 1)] for first in (0, 1)]
    across, down = [it.strip() for it in grid[0][1:]], [it[0].strip() for it in grid[1:]]
    return len(grid) > 2 and not _is_number(grid[0][0]) and across == down and across in counts


def _delimiter(table: Table) -> str:
    """The one that gives the most numbers. A comma comes last, as it may be a decimal one."""

    def numbers(delimiter: str) -> int:
        rows = [cells for _, cells in islice(table.rows(delimiter), LINES_ABOVE)]
        return sum(len(cells) > 1 and any(map(_is_number, cells)) for cells in rows)

    best = max(DELIMITERS[::-1], key=numbers)
    return best if numbers(best) else " "


def _is_number(cell: str) -> bool:
    try:
        return not math.isnan(number("cost", cell))
    except ValueError:
        return False


def _is_name(cell: str) -> bool:
    return cell.strip() not in _NO_WAY


def _cost(cell: str) -> float:
    if cell in _NO_WAY:
        return math.inf
    if "," in cell and _THOUSANDS.fullmatch(cell):
        raise ValueError(f"{cell} may be a decimal or thousands; write a point, or no comma")
    if not (0 <= (cost := number("cost", cell)) < 1e15 or cost == math.inf):
        raise ValueError(f"cost {cell} is not from 0 to 1e15; write inf where there is no way")
    return cost
