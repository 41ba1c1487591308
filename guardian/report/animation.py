"""A run as pictures: what the camera saw and a view from above, with both commands drawn in."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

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
from guardian_core.dangers import in_words
from guardian_core.errors import InputError
from guardian_core.frames import planar_rotation
from guardian_core.images import image_pixels
from guardian_core.numeric import Floats, Pixels
from guardian_core.topics import Topic
from viz_node.markers import footprint
from viz_node.overlay import DRIVER, GUARDIAN, SUBPIXEL, Colour, Paths, draw, overlaid

HEIGHT, CAMERA_WIDTH, MAP_WIDTH = 240, 576, 240  # pixels
MAP_SCALE, MAP_BEHIND = 4.0, 15.0  # pixels per metre, and m shown behind the rear axle
SHORTEST_STEP, MOST_FRAMES = 0.2, 180  # s
STALE = 0.35  # s
WORTH_SEEKING = 10.0  # s
_GRASS, _ROAD, _BLANK = (205, 228, 212), (150, 147, 145), (240, 238, 236)
_TRACK, _ACTOR, _WHITE = (0, 150, 230), (70, 55, 50), (255, 255, 255)


@dataclass(frozen=True)
class _Moment:
    time: float
    pixels: Pixels | None
    geometry: CameraGeometry | None
    tracks: msg.TrackArray | None
    paths: Paths


def frame_step(duration: float) -> float:
    return max(SHORTEST_STEP, duration / MOST_FRAMES)


def frames(plan: Plan, truth: Truth | None, times: Iterable[float]) -> Iterator[Pixels]:
    body, images = (
        plan.config.vehicle.car.body,
        [it for kind in FRONT_IMAGES for it in plan.sources(kind)],
    )
    # A replayed run holds old outputs on the same topics, so images and outputs are read apart.
    with Bag([plan.folder]) as outputs, Bag([plan.folder, *plan.bags]) as both:
        cameras = [it for it in forward_cameras(both) if it.images in images]
        drawn: list[Any] = [topics.TRACKS, topics.STEERING_BELIEF, topics.DECISION, topics.LANE]
        latest_outputs, latest_images = _Latest(outputs, drawn), _Latest(both, images)
        for time in times:
            tracks, *paths = latest_outputs.at(time)
            pixels = _pixels(next(filter(None, latest_images.at(time)), None))
            moment = _Moment(
                time, pixels, cameras[0].geometry if cameras else None, tracks, Paths(*paths)
            )
            picture = np.hstack([_camera_view(moment), _map_view(moment, body, truth)])
            _caption(picture, moment, truth)
            yield picture


class _Latest:
    """The last message on each of some topics, at times that only go forwards."""

    def __init__(self, bag: Bag, wanted: list[Topic[Any]]) -> None:
        self._bag, self._wanted = bag, wanted
        self._records: Iterator[Record] = iter(())
        self._next: Record | None = None
        self._latest: dict[Topic[Any], Record] = {}

    def at(self, time: float) -> list[Any]:
        if self._next is None or time - self._next.time > WORTH_SEEKING:
            self._records = self._bag.records(self._wanted, since=time - STALE)
            self._next = next(self._records, None)
        while self._next and self._next.time <= time:
            self._latest[self._next.topic], self._next = self._next, next(self._records, None)
        records = map(self._latest.get, self._wanted)
        return [it.message() if it and time - it.time < STALE else None for it in records]


def _pixels(image: Any) -> Pixels | None:
    try:
        return image and image_pixels(image)
    except InputError:  # already among the run's problems
        return None


def _camera_view(moment: _Moment) -> Pixels:
    canvas = np.zeros((HEIGHT, CAMERA_WIDTH, 3), np.uint8)
    if moment.pixels is not None:
        view = overlaid(moment.pixels, (CAMERA_WIDTH, HEIGHT), moment.geometry, moment.paths)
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
        draw(canvas, road, _ROAD, round(2 * float(truth.edge) * MAP_SCALE))
        draw(canvas, road, _WHITE, 1)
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
        draw(canvas, _on_map(np.reshape(ends, (-1, 3))), _TRACK, 1)
    for segments, colour, thickness in moment.paths.lines():
        draw(canvas, _on_map(segments), colour, min(thickness, 2))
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
    outline = (_on_map(np.asarray(corners, float)) * 2**SUBPIXEL).astype(np.int32)
    cv2.fillPoly(canvas, [outline], colour, cv2.LINE_AA, SUBPIXEL)
    cv2.polylines(canvas, [outline], True, _ACTOR, 1, cv2.LINE_AA, SUBPIXEL)


def _row(truth: Truth, time: float) -> int:
    return min(int(np.searchsorted(truth.car["time"], time)), len(truth.car) - 1)


def _caption(picture: Pixels, moment: _Moment, truth: Truth | None) -> None:
    labels: list[tuple[str, Colour]] = []
    if truth:
        row = _row(truth, moment.time)
        car, hit = truth.car[row], truth.car["touching"][: row + 1].any()
        labels += [(f"{3.6 * car['speed']:.0f} km/h", _ACTOR)]
        labels += [("driver not looking", DRIVER)] * int(not car["attentive"])
        labels += [("OFF THE ROAD", _TRACK)] * int(car["off_road"]) + [("COLLISION", _TRACK)] * int(
            hit
        )
    if (decision := moment.paths.decision) and decision.intervening:
        labels += [("guardian steers", GUARDIAN)] * decision.steer
        labels += [("guardian brakes", GUARDIAN)] * decision.control_speed
    if decision and decision.mode == "parallel":
        labels += [(in_words(it), _TRACK) for it in decision.warnings[:1]]
        labels += [("cruise", _ACTOR)] * (decision.reason == "cruising")
    left = 6
    for text, colour in labels:
        (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 1)
        cv2.rectangle(picture, (left, 6), (left + width + 12, 28), colour, cv2.FILLED)
        cv2.putText(
            picture, text, (left + 6, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _WHITE, 1, cv2.LINE_AA
        )
        left += width + 18
