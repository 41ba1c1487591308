"""Reads a `guardian_msgs/Boundary`."""

from guardian_core import messages as msg


def left_of_car(line: msg.Boundary, x: float) -> float:
    """Where the line is, `x` metres ahead of base_link."""
    return line.offset + x * (line.heading + x * (line.curvature / 2 + x * line.curvature_rate / 6))
