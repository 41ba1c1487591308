"""How one drive looks to the camera: colours, paint, light and air, drawn at random."""

from typing import NamedTuple

import numpy as np

from guardian.sim.road import Road
from guardian.sim.scenario import Weather

Bgr = tuple[float, float, float]
DASHED, SOLID, DOUBLE = range(3)


class Look(NamedTuple):
    """A named tuple, because kernels can read one. Colours are 0 to 1 and lengths in metres."""

    half_width: float
    edge: float
    lane_width: float
    surface: Bgr
    surface_grain: float
    verge: Bgr
    paint: float
    """How opaque the lines are: 0 on an unmarked road."""
    line_width: float
    centre_style: int
    centre_colour: Bgr
    dash_period: float
    sky: Bgr
    haze: Bgr
    hills: Bgr
    hill_height: float
    visibility: float
    daylight: float
    headlights: float
    shade: float
    """How dark shadows are."""
    shade_cover: float
    gloss: float
    """How much of the sky a wet road mirrors."""
    noise: float


def choose_look(road: Road, weather: Weather, rng: np.random.Generator) -> Look:
    def near(colour: Bgr, spread: float, gain: float = 1.0) -> Bgr:
        blue, green, red = np.clip(gain * (colour + rng.uniform(-spread, spread, 3)), 0, 1)
        return float(blue), float(green), float(red)

    gravel, wet = road.plan.surface == "gravel", weather == "rain"
    daylight = {"day": 1.0, "dusk": 0.45, "night": 0.07, "rain": 0.65}[weather]
    daylight *= rng.uniform(0.75, 1.25)
    grey = rng.uniform(0.22, 0.55) * (0.7 if wet else 1.0)
    verge = [(0.18, 0.42, 0.26), (0.28, 0.48, 0.55), (0.2, 0.28, 0.35)][rng.integers(3)]
    sky = {"dusk": (0.8, 0.55, 0.5), "rain": (0.72, 0.7, 0.68)}.get(weather, (0.95, 0.72, 0.5))
    haze = (0.6, 0.75, 0.98) if weather == "dusk" else (0.9, 0.87, 0.83)
    return Look(
        half_width=road.half_width,
        edge=road.edge,
        lane_width=road.plan.lane_width,
        surface=near((0.42, 0.6, 0.7), 0.03) if gravel else near((grey, grey, grey), 0.02),
        surface_grain=0.7 if gravel else rng.uniform(0.08, 0.35),
        verge=near((0.3, 0.32, 0.33), 0.02) if gravel else near(verge, 0.05, rng.uniform(0.6, 1.3)),
        paint=rng.uniform(0.55, 1.0) if road.plan.markings else 0.0,
        line_width=rng.uniform(0.11, 0.18),
        centre_style=int(rng.integers(3)),
        centre_colour=(0.2, 0.72, 0.9) if rng.random() < 0.4 else (0.92, 0.92, 0.92),
        dash_period=rng.uniform(6, 12),
        sky=near(sky, 0.06),
        haze=near(haze, 0.04),
        hills=near((0.3, 0.38, 0.28), 0.08, rng.uniform(0.5, 1.3)),
        hill_height=rng.uniform(0.02, 0.2),
        visibility=rng.uniform(90, 200) if wet else rng.uniform(300, 1200),
        daylight=daylight,
        headlights=rng.uniform(0.9, 1.4) * {"night": 1.0, "dusk": 0.35}.get(weather, 0.0),
        shade=rng.uniform(0.2, 0.7) if weather == "day" else 0.1,
        shade_cover=rng.uniform(0.2, 0.55),
        gloss=rng.uniform(0.3, 0.6) if wet else 0.0,
        noise=rng.uniform(0.004, 0.012) * (2 if weather == "night" else 1),
    )
