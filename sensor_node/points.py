"""Range measurements of any kind, as points in base_link at one instant."""

import math

import numpy as np

from guardian_core import messages as msg
from guardian_core.car import Body
from guardian_core.numeric import Floats, kernel

MIRRORS = 0.25  # m that mirrors and brackets stand out from the body's sides
ECHO_POINTS = 5  # across an ultrasonic cone, anywhere in which the echo may have come from
_AT_ONCE = np.zeros(1, np.float32)


def scan_points(scan: msg.LaserScan) -> tuple[Floats, Floats]:
    """(N, 3) in the scanner's frame, and the seconds from its stamp to each."""
    beams = np.flatnonzero((scan.ranges >= scan.range_min) & (scan.ranges <= scan.range_max))
    interval = scan.time_increment if math.isfinite(scan.time_increment) else 0.0
    times = (beams * interval).astype(np.float32)
    return _fan(scan.ranges[beams], scan.angle_min + beams * scan.angle_increment), times


def echo_points(echo: msg.Range) -> Floats:
    heard = echo.min_range <= echo.range < echo.max_range
    angles = np.linspace(-0.5, 0.5, ECHO_POINTS if heard else 0) * echo.field_of_view
    return _fan(np.full(len(angles), echo.range), angles)


def _fan(ranges: Floats, angles: Floats) -> Floats:
    points = np.column_stack([ranges * np.cos(angles), ranges * np.sin(angles), 0 * angles])
    points = points.astype(np.float32)
    points.flags.writeable = False  # as a cloud's are, so that one compiled kernel serves both
    return points


def placed(
    points: Floats,
    to_base: Floats,
    body: Body,
    times: Floats | None = None,
    speed: float = 0.0,
    yaw_rate: float = 0.0,
    nearest: float = 0.0,
) -> Floats:
    """The finite ones of `points` (N, 3) that are not on the car, in base_link.

    Each was measured `times` seconds from now, and is moved by what the car does in that time.
    """
    outline = body.rear, body.front, body.width / 2 + MIRRORS, nearest
    times = _AT_ONCE if times is None else times
    return _place(points, to_base.astype(np.float32), outline, times, speed, yaw_rate)


@kernel
def _place(
    points: Floats,
    m: Floats,
    outline: tuple[float, float, float, float],
    times: Floats,
    speed: float,
    yaw_rate: float,
) -> Floats:
    rear, front, half_width, nearest = outline
    kept = np.empty((len(points), 3), np.float32)
    count = 0
    for i in range(len(points)):
        a, b, c = points[i, 0], points[i, 1], points[i, 2]
        x = m[0, 0] * a + m[0, 1] * b + m[0, 2] * c + m[0, 3]
        y = m[1, 0] * a + m[1, 1] * b + m[1, 2] * c + m[1, 3]
        z = m[2, 0] * a + m[2, 1] * b + m[2, 2] * c + m[2, 3]
        no_return = a * a + b * b + c * c <= nearest**2
        on_body = -rear < x < front and abs(y) < half_width
        if math.isfinite(x + y + z) and not (no_return or on_body):
            time = times[min(i, len(times) - 1)]
            turn, travel = yaw_rate * time, speed * time  # small, so to second order
            cos = 1 - turn * turn / 2
            kept[count, 0] = cos * x - turn * y + travel
            kept[count, 1] = turn * x + cos * y + travel * turn / 2
            kept[count, 2] = z
            count += 1
    return kept[:count]
