"""Run by a Python that has osrm-bindings, and perhaps nothing of ours: MAP FOLDER.

It prints the ms taken to prepare the map, and then for each line of pairs of places the median ms
of a query.
"""

import json
import statistics
import subprocess
import sys
import time
from importlib import import_module
from importlib.resources import files


def main(map_file: str, folder: str) -> None:
    osrm, prepared = import_module("osrm"), f"{folder}/map.osrm"
    profile = str(files("osrm") / "share" / "profiles" / "car.lua")
    started = time.perf_counter()
    for step in (["extract", "-p", profile, "-o", prepared, map_file], ["contract", prepared]):
        command = [sys.executable, "-m", "osrm", *step, "--threads", "1", "--verbosity", "ERROR"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    engine = osrm.OSRM(prepared)
    print(1000 * (time.perf_counter() - started), flush=True)
    for line in sys.stdin:
        times = []
        for pair in json.loads(line):
            coordinates = [(longitude, latitude) for latitude, longitude in pair]
            wish = osrm.RouteParameters(
                coordinates=coordinates, overview="full", generate_hints=False
            )
            started = time.perf_counter()
            engine.Route(wish)
            times.append(1000 * (time.perf_counter() - started))
        print(statistics.median(times), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
