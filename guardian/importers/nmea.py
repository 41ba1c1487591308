"""A log of NMEA sentences as a bag of fixes."""

import datetime
from pathlib import Path

from guardian.bags.writer import BagWriter
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.stamps import header_at
from sensor_node.nmea import FRAME, NmeaParser

DAY = 86_400  # s
UNDATED = datetime.datetime(2000, 1, 1, 12, tzinfo=datetime.timezone.utc)  # for a log with no RMC


def import_nmea(source: Path, out: Path) -> None:
    """Stamps are UTC. GGA has no date, so that comes from the RMC sentences."""
    with source.open(encoding="ascii", errors="replace") as lines:
        ahead = NmeaParser()
        date = next((ahead.date for line in lines if (ahead.read(line), ahead.date)[1]), None)
        lines.seek(0)
        parser, last = NmeaParser(), None
        with BagWriter(out) as bag:
            for epoch in filter(None, map(parser.read, lines)):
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
