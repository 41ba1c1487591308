"""Drives the stack past random simulated signs: `python -m tools.sign_accuracy SEED COUNT`."""

import math
import sys
from typing import Any

import numpy as np

from guardian.sim.scenario import Scenario
from guardian.suites.signs import OTHERS, advice

AT = 60.0  # m


def main(first_seed: int, count: int) -> None:
    for seed in range(first_seed, first_seed + count):
        rng = np.random.default_rng(seed)
        signs: list[dict[str, Any]] = [
            {"kind": "stop"},
            {"kind": "limit", "limit": 10 * int(rng.integers(1, 14))},
            {"kind": OTHERS[rng.integers(len(OTHERS))]},
        ]
        sign = signs[seed % 3] | {"at": AT, "size": round(rng.uniform(0.6, 0.9), 2)}
        weather, speed = str(rng.choice(["day", "dusk", "night", "rain"])), rng.uniform(11, 22)
        drive = {"duration": (AT + 4) / speed, "weather": weather, "driver": {"speed": speed}}
        road = {"road": {"pieces": [{"straight": 150}]}, "signs": [sign]}
        rows = advice(Scenario.model_validate(drive | road), seed)
        said = [it for it in rows if min(it[1:]) < math.inf]
        errors = [abs(x + distance - AT) for x, _, distance in said if distance < math.inf]
        print(seed, weather, f"{speed:.0f} m/s", sign, "limits:", {it[1] for it in said}, end=" ")
        print(f"from {AT - said[0][0]:.0f} m" if said else "silent", end=" ")
        print(
            f"stop off by {max(errors):.1f} m at most, {errors[-1]:.1f} at last" if errors else ""
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
