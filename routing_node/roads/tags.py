"""What OpenStreetMap's tags mean for a taxi or a bus."""

import re
from collections.abc import Mapping
from typing import Literal

from guardian_core.numeric import KMH

Profile = Literal["taxi", "bus"]
Tags = Mapping[str, str]

# km/h where no limit is tagged.
_USUAL_SPEEDS = {
    "motorway": 110, "motorway_link": 60, "trunk": 80, "trunk_link": 50, "primary": 60,
    "primary_link": 40, "secondary": 50, "secondary_link": 40, "tertiary": 45, "tertiary_link": 30,
    "unclassified": 35, "residential": 30, "road": 30, "living_street": 10, "service": 15,
}  # fmt: skip
_BY_PERMISSION = {"busway": 40, "bus_guideway": 40, "pedestrian": 10, "track": 15}
_TOP_SPEEDS = {"taxi": 130, "bus": 90}
_ZONES = {"urban": 50, "rural": 90, "motorway": 120, "trunk": 100, "living_street": 10, "walk": 6}
_NATIONAL = {"de:rural": 100, "at:rural": 100, "gb:nsl_single": 97, "gb:nsl_dual": 113}
_UNITS = {"": 1.0, "km/h": 1.0, "kmh": 1.0, "kph": 1.0, "mph": 1.609344, "knots": 1.852}

# The most specific key that a road has decides.
_ACCESS_KEYS = {
    "taxi": ("taxi", "psv", "motorcar", "motor_vehicle", "vehicle", "access"),
    "bus": ("bus", "psv", "motor_vehicle", "vehicle", "access"),
}
_OPEN = {"yes", "designated", "permissive", "destination", "official", "unknown", "discouraged"}
_PASSABLE = {
    "gate", "lift_gate", "swing_gate", "toll_booth", "border_control", "cattle_grid", "entrance",
    "no", "height_restrictor", "kerb",
}  # fmt: skip


def speeds(tags: Tags, profile: Profile) -> tuple[float, float]:
    """m/s along the way and against it; 0 where that is not allowed."""
    kind = tags.get("highway", "")
    usual = _USUAL_SPEEDS.get(kind)
    if kind in _BY_PERMISSION:
        # `access=yes` on a footpath or a field track is not said of motor traffic.
        invited = _access(tags, _ACCESS_KEYS[profile][:-2]) or (profile == "bus" and "bus" in kind)
        usual = _BY_PERMISSION[kind] if invited else None
    if usual is None or tags.get("area") == "yes":
        return 0.0, 0.0
    forwards, backwards = (
        KMH * min(_limit(tags, way) or usual, _TOP_SPEEDS[profile])
        if runs and _access(tags, _ACCESS_KEYS[profile], way) is not False
        else 0.0
        for way, runs in zip(("forward", "backward"), _directions(tags, profile), strict=True)
    )
    return forwards, backwards


def blocks(tags: Tags, profile: Profile) -> bool:
    """Whether a node with a `barrier` tag stops the vehicle."""
    said = _access(tags, _ACCESS_KEYS[profile])
    if said is not None:
        return not said
    return tags["barrier"] not in _PASSABLE and (tags["barrier"], profile) != ("bus_trap", "bus")


def restriction(tags: Tags, profile: Profile) -> str | None:
    """A relation's `no_...` or `only_...`, unless the vehicle is exempt."""
    keys = _ACCESS_KEYS[profile]
    if _values(tags.get("except", "")) & set(keys):
        return None
    rule = next(
        filter(None, map(tags.get, (*(f"restriction:{it}" for it in keys), "restriction"))), ""
    )
    return rule if rule.startswith(("no_", "only_")) and not rule.endswith("_on_red") else None


def speed_limit(text: str) -> float | None:
    """km/h. Of several, as for each lane or season, the lowest."""
    limits = []
    for part in re.split(r"\s*[|;]\s*", text.strip().lower()):
        number = re.fullmatch(r"(?:[a-z-]+:zone:?)?(\d+(?:[.,]\d+)?)\s*([a-z/]*)", part)
        if number and number[2] in _UNITS:
            limits.append(float(number[1].replace(",", ".")) * _UNITS[number[2]])
        elif part == "none":
            limits.append(float("inf"))
        else:
            limits.append(_NATIONAL.get(part) or _ZONES.get(part.rpartition(":")[2], 0))
    return min(filter(None, limits), default=None)


def is_posted(tags: Tags) -> bool:
    """Whether its speeds are a limit that the map gives, and not only usual for such a road."""
    return bool(_limit(tags, "forward") and _limit(tags, "backward"))


def _limit(tags: Tags, way: str) -> float | None:
    keys = f"maxspeed:{way}", "maxspeed", "maxspeed:lanes", "maxspeed:type", "source:maxspeed"
    return next(filter(None, (speed_limit(tags[key]) for key in keys if key in tags)), None)


def _access(tags: Tags, keys: tuple[str, ...], way: str = "") -> bool | None:
    for key in keys:
        if value := tags.get(f"{key}:{way}") or tags.get(key):
            return bool(_OPEN & _values(value))
    return None


def _values(text: str) -> set[str]:
    return set(re.split(r"\s*[;,]\s*", text.strip().lower()))


def _directions(tags: Tags, profile: Profile) -> tuple[bool, bool]:
    keys = *(f"oneway:{it}" for it in _ACCESS_KEYS[profile]), "oneway"
    implied = tags.get("junction") in ("roundabout", "circular") or tags["highway"] == "motorway"
    oneway = next(filter(None, map(tags.get, keys)), "yes" if implied else "no").strip().lower()
    lanes = (tags.get(key, "") for key in ("busway", "busway:left", "busway:right"))
    if profile == "bus" and "opposite_lane" in lanes:
        return True, True
    if oneway == "reversible":  # which way it runs depends on the hour
        return False, False
    return oneway not in ("-1", "reverse"), oneway not in ("yes", "true", "1")
