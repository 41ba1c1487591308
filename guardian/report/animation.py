"""A run as pictures: what the camera saw and a view from above, with both commands drawn in."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np

from guardian.bags.cameras import forward_cameras
from guardian.bags.reader import Bag, Record
from guardian.plan import FRONT_IMAGES, Plan
from guardian.sim.truth import Truth
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.car import Body
from guardian_core.errors import InputError
from guardian_core.frames import planar_rotation
from guardian_core.images import image_pixels
from guardian_core.numeric import Floats, Pixels
from viz_node.markers import arc, boundaries, footprint

HEIGHT, CAMERA_WIDTH, MAP_WIDTH = 240, 576, 240  # pixels
MAP_SCALE, MAP_BEHIND = 4.5, 7.0  # pixels per metre, and m shown behind the rear axle
SHORTEST_STEP, MOST_FRAMES = 0.2, 240  # s
STALE = 0.35  # s
_SUBPIXEL = 4  # bits
_GRASS, _ROAD, _BLANK = (205, 228, 212), (150, 147, 145), (240, 238, 236)
_DRIVER, _GUARDIAN, _BOUNDS = (240, 130, 50), (43, 58, 230), (90, 200, 40)
_TRACK, _ACTOR, _WHITE = (0, 150, 230), (70, 55, 50), (255, 255, 255)
_LANE = (230, 90, 200)

Colour = tuple[int, int, int]


@dataclass(frozen=True)
class _Moment:
    time: float
    pixels: Pixels | None
    geometry: CameraGeometry | None
    belief: msg.SteeringBelief | None
    tracks: msg.TrackArray | None
    decision: msg.Decision | None
    lane: msg.Boundaries | None


def frame_step(duration: float) -> float:
    return max(SHORTEST_STEP, duration / MOST_FRAMES)


def frames(plan: Plan, truth: Truth | None, start: float, step: float) -> Iterator[Pixels]:
    body = plan.config.vehicle.car.body
    for moment in _moments([plan.folder, *plan.bags], plan, start, step):
        picture = np.hstack([_camera_view(moment), _map_view(moment, body, truth)])
        _caption(picture, moment, truth)
        yield picture


def _moments(bags: Sequence[Path], plan: Plan, start: float, step: float) -> Iterator[_Moment]:
    images = [source for kind in FRONT_IMAGES for source in plan.sources(kind)]
    drawn: list[Any] = [topics.STEERING_BELIEF, topics.TRACKS, topics.DECISION, topics.LANE]
    with Bag(bags[:1]) as outputs, Bag(bags) as both:
        cameras = [it for it in forward_cameras(both) if it.images in images]
        geometry = cameras[0].geometry if cameras else None
        # A replayed run holds old outputs on the same topics, so images and outputs are read apart.
        records = heapq.merge(outputs.records(drawn), both.records(images), key=lambda it: it.time)
        latest: dict[Any, Record] = {}
        due = start + step
        for record in records:
            while record.time > due:
                fresh = {
                    topic: it.message() for topic, it in latest.items() if due - it.time < STALE
                }
                image = next((fresh[topic] for topic in images if topic in fresh), None)
                yield _Moment(due, _pixels(image), geometry, *(fresh.get(topic) for topic in drawn))
                due += step
            latest[record.topic] = record


def _pixels(image: Any) -> Pixels | None:
    try:
        return image and image_pixels(image)
    except InputError:  # already among the run's problems
        return None


def _arcs(moment: _Moment) -> Iterator[tuple[Floats, Colour, int]]:
    """The segments (N, 2, 3) of each path, with its colour and thickness."""
    if moment.lane:
        yield np.reshape(boundaries(moment.lane), (-1, 2, 3)), _LANE, 1
    paths: list[tuple[float, Colour, int]] = []
    if moment.belief and moment.belief.trust > 0.1:
        paths += [
            (bound, _BOUNDS, 1) for it in moment.belief.modes for bound in (it.lower, it.upper)
        ]
    if decision := moment.decision:
        paths += [(decision.human.curvature, _DRIVER, 2)]
        paths += [(decision.output.curvature, _GUARDIAN, 3)] * (
            decision.steer or decision.control_speed
        )
    for curvature, colour, thickness in paths:
        yield np.reshape(arc(curvature, 24.0, 0.0), (-1, 2, 3)), colour, thickness


def _draw(canvas: Pixels, segments: Floats, colour: Colour, thickness: int) -> None:
    fixed_point = (segments.reshape(-1, 2, 2) * 2**_SUBPIXEL).astype(np.int32)
    cv2.polylines(canvas, list(fixed_point), False, colour, thickness, cv2.LINE_AA, _SUBPIXEL)


def _camera_view(moment: _Moment) -> Pixels:
    canvas = np.zeros((HEIGHT, CAMERA_WIDTH, 3), np.uint8)
    if moment.pixels is None:
        return canvas
    height, width, _ = moment.pixels.shape
    scale = min(CAMERA_WIDTH / width, HEIGHT / height)
    view = cast(Pixels, cv2.resize(moment.pixels, (int(width * scale), int(height * scale))))
    if geometry := moment.geometry:
        for segments, colour, thickness in _arcs(moment):
            rays = segments - geometry.to_base[:3, 3]
            if len(ahead := rays[rays[:, 0, 0] > 1.5].reshape(-1, 3)):
                _draw(
                    view,
                    geometry.project(ahead) * view.shape[1] / geometry.width,
                    colour,
                    thickness,
                )
    top, left = (HEIGHT - view.shape[0]) // 2, (CAMERA_WIDTH - view.shape[1]) // 2
    canvas[top : top + view.shape[0], left : left + view.shape[1]] = view
    return canvas


def _map_view(moment: _Moment, body: Body, truth: Truth | None) -> Pixels:
    canvas = np.empty((HEIGHT, MAP_WIDTH, 3), np.uint8)
    cv2.rectangle(canvas, (0, 0), (MAP_WIDTH, HEIGHT), _GRASS if truth else _BLANK, cv2.FILLED)
    if truth:
        row = _row(truth, moment.time)
        car = truth.car[row]
        origin, rotation = np.array([car["x"], car["y"]]), planar_rotation(car["yaw"])
        road = (truth.road.reshape(-1, 2, 2)[::4] - origin) @ rotation
        road = _on_map(road[np.abs(road[:, 0]).max(axis=1) < 60])
        _draw(canvas, road, _ROAD, round(2 * float(truth.edge) * MAP_SCALE))
        _draw(canvas, road, _WHITE, 1)
        for x, y, yaw, length, width in truth.actors[row]:
            _fill_box(
                canvas,
                (np.array([x, y]) - origin) @ rotation,
                yaw - car["yaw"],
                (length, width),
                _ACTOR,
            )
    if moment.tracks:
        ends = [end for track in moment.tracks.tracks for end in footprint(track)]
        _draw(canvas, _on_map(np.reshape(ends, (-1, 3))), _TRACK, 1)
    for segments, colour, thickness in _arcs(moment):
        _draw(canvas, _on_map(segments), colour, min(thickness, 2))
    _fill_box(
        canvas,
        np.array([(body.front - body.rear) / 2, 0]),
        0.0,
        (body.front + body.rear, body.width),
        _WHITE,
    )
    return canvas


def _on_map(points: Floats) -> Floats:
    return np.stack(
        [
            MAP_WIDTH / 2 - MAP_SCALE * points[..., 1],
            HEIGHT - MAP_SCALE * (points[..., 0] + MAP_BEHIND),
        ],
        -1,
    )


def _fill_box(
    canvas: Pixels, centre: Floats, yaw: float, size: tuple[float, float], colour: Colour
) -> None:
    corners = cv2.boxPoints(
        (tuple(centre), (max(size[0], 0.9), max(size[1], 0.9)), math.degrees(yaw))
    )
    outline = (_on_map(np.asarray(corners, float)) * 2**_SUBPIXEL).astype(np.int32)
    cv2.fillPoly(canvas, [outline], colour, cv2.LINE_AA, _SUBPIXEL)
    cv2.polylines(canvas, [outline], True, _ACTOR, 1, cv2.LINE_AA, _SUBPIXEL)


def _row(truth: Truth, time: float) -> int:
    return min(int(np.searchsorted(truth.car["time"], time)), len(truth.car) - 1)


def _caption(picture: Pixels, moment: _Moment, truth: Truth | None) -> None:
    labels: list[tuple[str, Colour]] = []
    if truth:
        row = _row(truth, moment.time)
        car, hit = truth.car[row], truth.car["touching"][: row + 1].any()
        labels += [(f"{3.6 * car['speed']:.0f} km/h", _ACTOR)]
        labels += [("driver not looking", _DRIVER)] * int(not car["attentive"])
        labels += [("OFF THE ROAD", _TRACK)] * int(car["off_road"]) + [("COLLISION", _TRACK)] * int(
            hit
        )
    if (decision := moment.decision) and decision.intervening:
        labels += [("guardian steers", _GUARDIAN)] * decision.steer
        labels += [("guardian brakes", _GUARDIAN)] * decision.control_speed
    left = 6
    for text, colour in labels:
        (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 1)
        cv2.rectangle(picture, (left, 6), (left + width + 12, 28), colour, cv2.FILLED)
        cv2.putText(
            picture, text, (left + 6, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _WHITE, 1, cv2.LINE_AA
        )
        left += width + 18
