"""Message stamps, and the seconds that nodes compute with."""

from guardian_core import messages as msg

NANOSECONDS = 1_000_000_000
OTHER_CLOCK = 5.0  # s; no transport is this slow, so a stamp this far off is on another clock


def seconds(stamp: msg.Time) -> float:
    return stamp.sec + stamp.nanosec / NANOSECONDS


def stamp_from_ns(nanoseconds: int) -> msg.Time:
    return msg.Time(*divmod(nanoseconds, NANOSECONDS))


def stamp_at(time: float) -> msg.Time:
    return stamp_from_ns(round(time * NANOSECONDS))


def header_at(time: float, frame: str) -> msg.Header:
    return msg.Header(stamp_at(time), frame)
