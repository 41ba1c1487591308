"""Reads TSPLIB's instances, with the rounding under which their optima hold."""

import csv
import re
from pathlib import Path

import numpy as np

from guardian_core.numeric import Floats

_EARTH_RADIUS, _PI = 6378.388, 3.141592  # TSPLIB's own


def instances(folder: Path) -> dict[str, tuple[Floats, float]]:
    """Each one's costs and optimum."""
    rows = csv.DictReader((folder / "optima.csv").read_text().splitlines())
    return {
        it["file"]: (
            _costs(folder / it["file"], int(it["cities"]), it["edge_weight"]),
            float(it["optimum"]),
        )
        for it in rows
    }


def _costs(path: Path, count: int, kind: str) -> Floats:
    section = re.split(r"NODE_COORD_SECTION|EDGE_WEIGHT_SECTION", path.read_text())[1]
    numbers = np.array(re.split(r"[A-Z_]{3}", section)[0].split(), float)
    if kind == "FULL_MATRIX":
        return numbers.reshape(count, count)
    if kind == "LOWER_DIAG_ROW":
        lower = np.zeros((count, count))
        lower[np.tril_indices(count)] = numbers
        return lower + lower.T
    points = numbers.reshape(count, 3)[:, 1:]
    if kind == "GEO":
        latitude, longitude = (
            _PI * (np.trunc(points) + 5 * (points - np.trunc(points)) / 3) / 180
        ).T
        across, apart = np.cos(longitude[:, None] - longitude), np.cos(latitude[:, None] - latitude)
        cosine = ((1 + across) * apart - (1 - across) * np.cos(latitude[:, None] + latitude)) / 2
        return np.trunc(_EARTH_RADIUS * np.arccos(np.clip(cosine, -1, 1)) + 1)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return np.ceil(distances / np.sqrt(10) - 1e-9) if kind == "ATT" else np.floor(distances + 0.5)
