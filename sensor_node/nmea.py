"""NMEA 0183 sentences as fixes, one for each epoch."""

import datetime
import math
from typing import NamedTuple

import numpy as np
import pynmea2

from guardian_core import messages as msg
from guardian_core.motion import fix_message

FRAME = "gnss"
# m of error per unit of dilution, by quality: plain, differential, PPS, RTK fixed, RTK float.
_RANGE_ERRORS = {1: 2.5, 2: 1.0, 3: 2.5, 4: 0.03, 5: 0.4}


class Epoch(NamedTuple):
    time_of_day: datetime.time
    position: tuple[float, float, float] | None
    """Degrees, and metres above the ellipsoid. None where there is no fix."""
    sigma: float

    def message(self, header: msg.Header) -> msg.NavSatFix:
        fix = fix_message(header, self.position or (math.nan,) * 3, self.sigma**2 * np.eye(2))
        if self.position is None:
            fix.status.status = msg.NavSatStatus.STATUS_NO_FIX
        return fix


class NmeaParser:
    def __init__(self) -> None:
        self.date: datetime.datetime | None = None
        """The last full date and time that the receiver gave."""
        self._last: datetime.time | None = None

    def read(self, line: str) -> Epoch | None:
        """An epoch for the first GGA sentence of each time. Anything garbled is passed over."""
        try:
            sentence = pynmea2.parse(line[max(line.find("$"), 0) :].strip(), check=True)
            if isinstance(sentence, pynmea2.RMC) and sentence.status == "A":
                self.date = sentence.datetime
            if not isinstance(sentence, pynmea2.GGA) or not isinstance(
                sentence.timestamp, datetime.time
            ):
                return None
            epoch = _epoch(sentence)
        except (pynmea2.ParseError, ValueError, TypeError):
            return None
        is_new, self._last = epoch.time_of_day != self._last, epoch.time_of_day
        return epoch if is_new else None


def _epoch(gga: pynmea2.GGA) -> Epoch:
    if gga.gps_qual not in _RANGE_ERRORS or not gga.lat:
        return Epoch(gga.timestamp, None, 0.0)
    height = float(gga.altitude or 0) + float(gga.geo_sep or 0)
    sigma = _RANGE_ERRORS[gga.gps_qual] * max(float(gga.horizontal_dil or 1), 0.5)
    return Epoch(gga.timestamp, (gga.latitude, gga.longitude, height), sigma)
