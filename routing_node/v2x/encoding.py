"""Writes reports as ETSI's messages."""

import math
from datetime import datetime, timezone
from typing import Any

import numpy as np

from guardian_core.geodesy import Place
from routing_node.v2x import etsi
from routing_node.v2x.reports import Hazard, Layout, Phases, Report, Vehicle

PASSENGER_CAR, ROADSIDE_UNIT = 5, 15
ROADWORKS, DANGEROUS_SITUATION = 3, 99


def encode(report: Report) -> bytes:
    body: dict[str, Any]
    if isinstance(report, Vehicle):
        kind, station, body = etsi.CAM, report.station, {"cam": _cam(report)}
    elif isinstance(report, Hazard):
        kind, station, body = etsi.DENM, report.station, {"denm": _denm(report)}
    elif isinstance(report, Phases):
        kind, station, body = etsi.SPATEM, report.junction, {"spat": _spat(report)}
    else:
        kind, station, body = etsi.MAPEM, report.junction, {"map": _map(report)}
    header = {"protocolVersion": etsi.VERSION, "messageID": kind, "stationID": station}
    return etsi.DEFINITIONS[kind].to_uper({"header": header, **body})


def _cam(it: Vehicle) -> dict[str, Any]:
    """The highest value of a field says that it is unavailable."""
    motion = {
        "heading": {
            "headingValue": round(900 - 10 * math.degrees(it.yaw)) % 3600,
            "headingConfidence": 127,
        },
        "speed": {"speedValue": round(100 * abs(it.speed)), "speedConfidence": 127},
        "driveDirection": "backward" if it.speed < 0 else "forward",
        "vehicleLength": {
            "vehicleLengthValue": round(10 * it.length),
            "vehicleLengthConfidenceIndication": "unavailable",
        },
        "vehicleWidth": round(10 * it.width),
        "longitudinalAcceleration": {
            "longitudinalAccelerationValue": 161,
            "longitudinalAccelerationConfidence": 102,
        },
        "curvature": {"curvatureValue": 1023, "curvatureConfidence": "unavailable"},
        "curvatureCalculationMode": "unavailable",
        "yawRate": {"yawRateValue": 32767, "yawRateConfidence": "unavailable"},
    }
    position = _position(it.bumper, min(round(it.sigma * etsi.CM_PER_SIGMA), 4094))
    return {
        "generationDeltaTime": _timestamp(it.time) % 2**16,
        "camParameters": {
            "basicContainer": {"stationType": PASSENGER_CAR, "referencePosition": position},
            "highFrequencyContainer": (etsi.VEHICLE_CONTAINER, motion),
        },
    }


def _denm(it: Hazard) -> dict[str, Any]:
    management = {
        "actionID": {"originatingStationID": it.station, "sequenceNumber": it.number},
        "detectionTime": _timestamp(it.time),
        "referenceTime": _timestamp(it.time),
        "eventPosition": _position(it.place, 4095),
        "validityDuration": round(it.lasts),
        "stationType": ROADSIDE_UNIT,
    }
    if not it.lasts:
        return {"management": management | {"termination": "isCancellation"}}
    cause = {"causeCode": ROADWORKS if it.blocks else DANGEROUS_SITUATION, "subCauseCode": 0}
    return {"management": management, "situation": {"informationQuality": 0, "eventType": cause}}


def _spat(it: Phases) -> dict[str, Any]:
    moment = datetime.fromtimestamp(it.time, timezone.utc)
    states = [
        {
            "signalGroup": group,
            "state-time-speed": [
                {"eventState": "protected-Movement-Allowed" if green else "stop-And-Remain"}
            ],
        }
        for group, green in it.green.items()
    ]
    junction = {
        "id": {"id": it.junction},
        "revision": 0,
        "status": (0, 16),
        "moy": ((moment.timetuple().tm_yday - 1) * 24 + moment.hour) * 60 + moment.minute,
        "timeStamp": moment.second * 1000 + moment.microsecond // 1000,
        "states": states,
    }
    return {"intersections": [junction]}


def _map(it: Layout) -> dict[str, Any]:
    middle, lanes = it.approaches[0].stop_line, []
    for number, approach in enumerate(it.approaches, 1):
        places = middle.offsets(np.array([middle, approach.stop_line, approach.upstream]))
        steps = np.round(100 * np.diff(places, axis=0)).astype(int).tolist()
        use = {"directionalUse": (0b10, 2), "sharedWith": (0, 10), "laneType": ("vehicle", (0, 8))}
        ways = [{"connectingLane": {"lane": 0}, "signalGroup": way} for way in approach.groups]
        nodes = [{"delta": ("node-XY6", {"x": x, "y": y})} for x, y in steps]
        lanes.append(
            {
                "laneID": number,
                "laneAttributes": use,
                "nodeList": ("nodes", nodes),
                "connectsTo": ways,
            }
        )
    reference = dict(zip(("lat", "long"), _degrees(middle), strict=True))
    junction = {"id": {"id": it.junction}, "revision": 0, "refPoint": reference, "laneSet": lanes}
    return {"msgIssueRevision": 0, "intersections": [junction]}


def _position(place: Place, radius: int) -> dict[str, Any]:
    latitude, longitude = _degrees(place)
    return {
        "latitude": latitude,
        "longitude": longitude,
        "positionConfidenceEllipse": {
            "semiMajorConfidence": radius,
            "semiMinorConfidence": radius,
            "semiMajorOrientation": 0,
        },
        "altitude": {"altitudeValue": 800001, "altitudeConfidence": "unavailable"},
    }


def _degrees(place: Place) -> list[int]:
    return [round(it * etsi.PER_DEGREE) for it in place]


def _timestamp(time: float) -> int:
    return round((time - etsi.EPOCH) * 1000) % 2**42
