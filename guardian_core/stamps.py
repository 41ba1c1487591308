"""Message stamps, and the seconds that nodes compute with."""

from guardian_core import messages as msg

NANOSECONDS = 1_000_000_000


def seconds(stamp: msg.Time) -> float:
    return stamp.sec + stamp.nanosec / NANOSECONDS


def stamp_from_ns(nanoseconds: int) -> msg.Time:
    return msg.Time(*divmod(nanoseconds, NANOSECONDS))


def stamp_at(time: float) -> msg.Time:
    return stamp_from_ns(round(time * NANOSECONDS))


def header_at(time: float, frame: str) -> msg.Header:
    return msg.Header(stamp_at(time), frame)
