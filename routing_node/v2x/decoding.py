"""Reads ETSI's CAM, DENM, SPATEM and MAPEM, version 2, in unaligned PER."""

import math
from collections.abc import Iterator
from typing import Any

from pycrate_core.utils import PycrateErr

from guardian_core.geodesy import Place
from routing_node.v2x import etsi
from routing_node.v2x.reports import Approach, Hazard, Layout, Phases, Report, Vehicle

LONGEST_PACKET = 2304  # bytes: an 802.11 frame
BLOCKING_CAUSES = {2, 3, 5, 10}  # accident, roadworks, impassability and an obstacle on the road
USUAL_VALIDITY = 600  # s
USUAL_SIZE = 45, 18  # dm
_PASSABLE = ("permissive-Movement-Allowed", "protected-Movement-Allowed")
_BROKEN = 0b1100_0100  # of a junction's status: failure mode, off, and no valid SPaT
_INGRESS = 0b10


def decode(packet: bytes, now: float) -> list[Report]:
    """Nothing, for what is malformed or of another kind. Clocks that wrap are read near `now`."""
    if not (2 < len(packet) <= LONGEST_PACKET and packet[0] == etsi.VERSION):
        return []
    readers = {etsi.CAM: _cam, etsi.DENM: _denm, etsi.SPATEM: _spatem, etsi.MAPEM: _mapem}
    if packet[1] not in readers:
        return []
    definition = etsi.DEFINITIONS[packet[1]]
    try:
        definition.from_uper(packet)
    except (PycrateErr, AssertionError, LookupError, TypeError, ValueError, OverflowError):
        return []
    return list(readers[packet[1]](definition.get_val(), now))


def _cam(value: Any, now: float) -> Iterator[Report]:
    cam = value["cam"]
    kind, it = cam["camParameters"]["highFrequencyContainer"]
    if kind != etsi.VEHICLE_CONTAINER:
        return
    position = cam["camParameters"]["basicContainer"]["referencePosition"]
    length, width = it["vehicleLength"]["vehicleLengthValue"], it["vehicleWidth"]
    heading, speed = it["heading"]["headingValue"], it["speed"]["speedValue"] / 100
    if heading <= 3600:  # in these fields the highest values mean "unavailable"
        yield Vehicle(
            station=value["header"]["stationID"],
            time=_nearest(cam["generationDeltaTime"] / 1000 + etsi.EPOCH, etsi.CAM_WRAP, now),
            bumper=_place(position["latitude"], position["longitude"]),
            sigma=position["positionConfidenceEllipse"]["semiMajorConfidence"] / etsi.CM_PER_SIGMA,
            yaw=math.radians(90 - heading / 10),
            speed=-speed if it["driveDirection"] == "backward" else speed,
            length=(length if length < 1022 else USUAL_SIZE[0]) / 10,
            width=(width if width < 61 else USUAL_SIZE[1]) / 10,
        )


def _denm(value: Any, now: float) -> Iterator[Report]:
    it, situation = value["denm"]["management"], value["denm"].get("situation")
    detected, sent = (
        _nearest(it[name] / 1000 + etsi.EPOCH, etsi.TIMESTAMP_WRAP, now)
        for name in ("detectionTime", "referenceTime")
    )
    validity = it.get("validityDuration", USUAL_VALIDITY)
    yield Hazard(
        station=it["actionID"]["originatingStationID"],
        number=it["actionID"]["sequenceNumber"],
        time=sent,
        place=_place(it["eventPosition"]["latitude"], it["eventPosition"]["longitude"]),
        lasts=0.0 if "termination" in it else detected + validity - sent,
        blocks=bool(situation) and situation["eventType"]["causeCode"] in BLOCKING_CAUSES,
    )


def _spatem(value: Any, now: float) -> Iterator[Report]:
    for it in value["spat"]["intersections"]:
        minute, milliseconds = it.get("moy", value["spat"].get("timeStamp")), it.get("timeStamp")
        if milliseconds is not None and milliseconds < 61_000 and not it["status"][0] & _BROKEN:
            second, wrap = milliseconds / 1000, 60
            if minute is not None:  # of the year, which begins at midnight
                second, wrap = second + 60 * minute, 86_400
            green = {
                state["signalGroup"]: state["state-time-speed"][0]["eventState"] in _PASSABLE
                for state in it["states"]
            }
            yield Phases(_junction(it), _nearest(second, wrap, now), green)


def _mapem(value: Any, now: float) -> Iterator[Report]:
    for it in value["map"].get("intersections", ()):
        middle = _place(it["refPoint"]["lat"], it["refPoint"]["long"])
        if middle.on_earth:
            lanes = (_approach(lane, middle) for lane in it["laneSet"])
            yield Layout(_junction(it), tuple(filter(None, lanes)))


def _approach(lane: Any, place: Place) -> Approach | None:
    attributes, (form, nodes) = lane["laneAttributes"], lane["nodeList"]
    groups = tuple(it["signalGroup"] for it in lane.get("connectsTo", ()) if "signalGroup" in it)
    for_cars = attributes["laneType"][0] == "vehicle" and attributes["directionalUse"][0] & _INGRESS
    if not (for_cars and groups and form == "nodes"):
        return None
    places = []
    for kind, delta in (node["delta"] for node in nodes[:2]):
        if kind == "node-LatLon":
            place = _place(delta["lat"], delta["lon"])
        elif kind.startswith("node-XY"):
            place = place.moved(delta["x"] / 100, delta["y"] / 100)
        else:
            return None
        places.append(place)
    return Approach(places[0], places[1], groups)


def _junction(it: Any) -> int:
    return it["id"].get("region", 0) << 16 | it["id"]["id"]


def _place(latitude: int, longitude: int) -> Place:
    return Place(latitude / etsi.PER_DEGREE, longitude / etsi.PER_DEGREE)


def _nearest(time: float, wrap: float, now: float) -> float:
    return now + math.remainder(time - now, wrap)
