"""Latitudes and longitudes, in degrees, against metres on the ground."""

import math
from typing import NamedTuple

import numpy as np
import pymap3d

from guardian_core.numeric import Floats


class Place(NamedTuple):
    latitude: float
    longitude: float

    def __str__(self) -> str:
        return f"{self.latitude:.6f},{self.longitude:.6f}"

    @property
    def on_earth(self) -> bool:
        return abs(self.latitude) <= 90 and abs(self.longitude) <= 180

    def offsets(self, places: Floats) -> Floats:
        """Metres east and north from here to `places` (..., 2)."""
        east, north, _ = pymap3d.geodetic2enu(places[..., 0], places[..., 1], 0.0, *self, 0.0)
        return np.stack([east, north], axis=-1)

    def distance(self, other: "Place") -> float:
        """Metres in a straight line, which between near places is over the ground."""
        return math.dist(*earth_centred(np.array([self, other])))

    def moved(self, east: float, north: float) -> "Place":
        latitude, longitude, _ = pymap3d.enu2geodetic(east, north, 0.0, *self, 0.0)
        return Place(float(latitude), float(longitude))


def earth_centred(places: Floats) -> Floats:
    """(N, 3) metres, in which the distance between near places is the one over the ground."""
    return np.column_stack(pymap3d.geodetic2ecef(places[:, 0], places[:, 1], 0.0))
