"""Puts a fleet on a map."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from guardian.fleet.area import Area
from guardian.fleet.services import Buses, Service, Taxis
from guardian.fleet.vehicles import LiveCar, SimulatedVehicle, Vehicle
from guardian_core.errors import InputError
from guardian_core.geodesy import Place
from routing_node.roads.store import load_router
from routing_node.roads.tags import Profile


@dataclass(frozen=True)
class Makeup:
    taxis: int = 20
    buses: int = 4
    seats: int = 20
    cars: tuple[str, ...] = ()
    """The names of live cars, which work as taxis."""
    centre: Place | None = None
    seed: int = 0


def services_on(path: Path, makeup: Makeup) -> dict[Profile, Service]:
    """Taxis start at random junctions, and buses at the centre."""
    services: dict[Profile, Service] = {}
    rng, centre = np.random.default_rng(makeup.seed), makeup.centre
    if makeup.taxis or makeup.cars:
        area = Area(load_router(path, "taxi"), centre)
        taxis: list[Vehicle] = [LiveCar(name, area) for name in dict.fromkeys(makeup.cars)]
        for number, place in enumerate(area.random_places(makeup.taxis, rng), 1):
            taxis.append(SimulatedVehicle(f"Taxi {number}", area, area.spots(place), rng))
        services["taxi"], centre = Taxis(area, taxis), area.centre
    if makeup.buses:
        area = Area(load_router(path, "bus"), centre)
        terminus = area.spots(area.centre)
        buses = [SimulatedVehicle(f"Bus {i + 1}", area, terminus, rng) for i in range(makeup.buses)]
        services["bus"] = Buses(area, buses, makeup.seats)
    if not services:
        raise InputError("the fleet has no vehicle; give --taxis, --buses or --car")
    return services
