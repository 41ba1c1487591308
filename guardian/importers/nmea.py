"""A log of NMEA sentences as a bag of fixes."""

import datetime
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from guardian.bags.writer import BagWriter
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.stamps import header_at
from sensor_node.nmea import FRAME, NmeaParser

DAY = 86_400  # s
LONGEST_LINE = 65_536  # a sentence has 82 characters, but binary messages may come before it
UNDATED = datetime.datetime(2000, 1, 1, 12, tzinfo=datetime.timezone.utc)  # for a log with no RMC


def import_nmea(source: Path, out: Path) -> None:
    """Stamps are UTC. GGA has no date, so that comes from the RMC sentences."""
    ahead, parser, last = NmeaParser(), NmeaParser(), None
    dates = ((ahead.read(line), ahead.date)[1] for line in _lines(source, "RMC"))
    date = next(filter(None, dates), None)
    with BagWriter(out) as bag:
        for epoch in filter(None, map(parser.read, _lines(source, "GGA", "RMC"))):
            near = parser.date or date or UNDATED
            time = datetime.datetime.combine(
                near.date(), epoch.time_of_day, near.tzinfo
            ).timestamp()
            reference = near.timestamp() if date else last or time
            last = time = time + DAY * round((reference - time) / DAY)  # across midnight
            bag.write(topics.RAW_FIX, time, epoch.message(header_at(time, FRAME)))
    if last is None:
        raise InputError(
            f"{source}: no GGA sentence with a time and a good checksum; switch GGA on"
        )


def _lines(source: Path, *kinds: str) -> Iterator[str]:
    """Most of a log is about satellites, and is not worth parsing."""
    with source.open(encoding="ascii", errors="replace") as file:
        for line in iter(partial(file.readline, LONGEST_LINE), ""):
            if any(kind in line.upper() for kind in kinds):
                yield line
