"""Markers, with RViz's many unused fields filled in once."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from guardian_core import messages as msg
from guardian_core.boundary import left_of_car
from guardian_core.frames import yaw_quaternion

Colour = tuple[float, float, float, float]
Point = tuple[float, float, float]

LIFETIME = msg.Duration(0, 500_000_000)  # so that nothing stale stays on screen
ARC_POINTS = 12
RADIUS_90 = 2.146  # sigmas
_CIRCLE = np.array([(math.cos(it), math.sin(it)) for it in np.linspace(0, math.tau, 17)])
_NO_HEADER = msg.Header(msg.Time(0, 0), "")
_NO_BYTES = np.empty(0, np.uint8)
_UNUSED: dict[str, Any] = {
    "action": msg.Marker.ADD,
    "lifetime": LIFETIME,
    "frame_locked": False,
    "colors": [],
    "texture_resource": "",
    "texture": msg.CompressedImage(_NO_HEADER, "", _NO_BYTES),
    "uv_coordinates": [],
    "mesh_resource": "",
    "mesh_file": msg.MeshFile("", _NO_BYTES),
    "mesh_use_embedded_materials": False,
}


def marker(
    header: msg.Header,
    name: str,
    kind: int,
    colour: Colour,
    scale: Point,
    at: Point = (0.0, 0.0, 0.0),
    points: Iterable[Point] = (),
    text: str = "",
) -> msg.Marker:
    return msg.Marker(
        header=header,
        ns=name,
        id=0,
        type=kind,
        pose=msg.Pose(msg.Point(*at), yaw_quaternion(0.0)),
        scale=msg.Vector3(*scale),
        color=msg.ColorRGBA(*colour),
        points=[msg.Point(*point) for point in points],
        text=text,
        **_UNUSED,
    )


def lines(
    header: msg.Header, name: str, colour: Colour, width: float, ends: list[Point]
) -> msg.Marker:
    """One marker for many segments, each a pair in `ends`: RViz and the bag pay by the marker."""
    return marker(header, name, msg.Marker.LINE_LIST, colour, (width, 0.0, 0.0), points=ends)


def arc(curvature: float, length: float, height: float) -> list[Point]:
    """The segments of the path from the rear axle, up to a quarter turn."""
    if not math.isfinite(curvature):
        return []
    k = curvature or 1e-9
    step = min(length, math.pi / 2 / abs(k)) / ARC_POINTS
    turns = [k * step * i for i in range(ARC_POINTS + 1)]
    return _segments([(math.sin(turn) / k, (1 - math.cos(turn)) / k, height) for turn in turns])


def fan(lower: float, upper: float, length: float, height: float) -> list[Point]:
    """The corners of triangles that fill the space between two arcs."""
    right, left = arc(lower, length, height), arc(upper, length, height)
    steps = zip(right[::2], right[1::2], left[1::2], left[::2], strict=False)
    return [corner for a, b, c, d in steps for corner in (a, b, c, a, c, d)]


def likely_region(track: msg.Track, time: float) -> list[Point]:
    """The segments of the ellipse that will hold its middle so much later, nine times in ten."""
    motion = np.eye(2, 4) + time * np.eye(2, 4, k=2)
    variances, axes = np.linalg.eigh(motion @ track.covariance.reshape(4, 4) @ motion.T)
    middle = motion @ (track.x, track.y, track.vx, track.vy)
    ring = middle + _CIRCLE * (RADIUS_90 * np.sqrt(np.abs(variances))) @ axes.T
    return _segments([(x, y, 0.3) for x, y in ring.tolist()])


def boundaries(sides: msg.Boundaries) -> list[Point]:
    """The segments of each known side, as far as it was seen."""
    ends: list[Point] = []
    for it in (side for side in (sides.left, sides.right) if side.known):
        ahead = [it.reach * step / ARC_POINTS for step in range(ARC_POINTS + 1)]
        ends += _segments([(x, left_of_car(it, x), 0.0) for x in ahead])
    return ends


def footprint(track: msg.Track) -> list[Point]:
    cos, sin = math.cos(track.yaw), math.sin(track.yaw)
    corners = [
        (u * track.length / 2, v * track.width / 2)
        for u, v in ((1, 1), (1, -1), (-1, -1), (-1, 1), (1, 1))
    ]
    return _segments(
        [(track.x + cos * u - sin * v, track.y + sin * u + cos * v, 0.3) for u, v in corners]
    )


def _segments(points: list[Point]) -> list[Point]:
    return [end for pair in pairwise(points) for end in pair]
