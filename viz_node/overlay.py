"""The steering distribution, its bounds and both commands, drawn on the camera's picture."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, cast

import cv2
import numpy as np

from guardian_core import messages as msg
from guardian_core.camera import CameraGeometry
from guardian_core.numeric import Floats, Pixels
from viz_node.markers import arc, boundaries

SUBPIXEL = 4  # bits
ARC_LENGTH = 24.0  # m
FAINTEST = 0.08  # of the likeliest bin's probability
DRIVER, GUARDIAN, BOUNDS, LANE = (240, 130, 50), (43, 58, 230), (90, 200, 40), (230, 90, 200)
DETECTED = 0, 220, 255

Colour = tuple[int, int, int]


class Paths(NamedTuple):
    belief: msg.SteeringBelief | None
    decision: msg.Decision | None
    lane: msg.Boundaries | None

    def lines(self) -> Iterator[tuple[Floats, Colour, int]]:
        """The segments (N, 2, 3) of each, with its colour and thickness."""
        if self.lane:
            yield np.reshape(boundaries(self.lane), (-1, 2, 3)), LANE, 1
        for mode in self.belief.modes if self.belief and self.belief.trust > 0.1 else ():
            yield _arc(mode.lower), BOUNDS, 1
            yield _arc(mode.upper), BOUNDS, 1
        if it := self.decision:
            yield _arc(it.human.curvature), DRIVER, 2
            if it.steer or it.control_speed:
                yield _arc(it.output.curvature), GUARDIAN, 3


def overlaid(
    pixels: Pixels, size: tuple[int, int], geometry: CameraGeometry | None, paths: Paths
) -> Pixels:
    """A copy that fits within `size`. Without the camera's geometry nothing is drawn."""
    height, width, _ = pixels.shape
    scale = min(size[0] / width, size[1] / height)
    view = cast(
        Pixels, cv2.resize(pixels, (max(int(width * scale), 1), max(int(height * scale), 1)))
    )
    if geometry is None:
        return view

    def project(canvas: Pixels, segments: Floats, colour: Colour, thickness: int) -> None:
        rays = segments - geometry.to_base[:3, 3]
        if len(ahead := rays[rays[:, 0, 0] > 1.5].reshape(-1, 3)):
            draw(
                canvas, geometry.project(ahead) * view.shape[1] / geometry.width, colour, thickness
            )

    if belief := paths.belief:
        glow, shares = np.zeros_like(view), belief.probabilities / belief.probabilities.max()
        for bin_ in np.argsort(shares)[np.sort(shares) > FAINTEST]:
            green = int(150 * belief.trust * shares[bin_])
            project(glow, _arc(float(belief.curvatures[bin_])), (0, green, 0), 6)
        view = cast(Pixels, cv2.add(view, glow))
    for line in paths.lines():
        project(view, *line)
    return view


def draw(canvas: Pixels, segments: Floats, colour: Colour, thickness: int) -> None:
    fixed_point = (segments.reshape(-1, 2, 2) * 2**SUBPIXEL).astype(np.int32)
    cv2.polylines(canvas, list(fixed_point), False, colour, thickness, cv2.LINE_AA, SUBPIXEL)


def draw_detections(canvas: Pixels, detections: Iterable[msg.Detection]) -> None:
    for it in detections:
        left, top, right, bottom = (it.box * np.tile(canvas.shape[1::-1], 2)).astype(int).tolist()
        cv2.rectangle(canvas, (left, top), (right, bottom), DETECTED)
        cv2.putText(canvas, it.label, (left, top - 4), cv2.FONT_HERSHEY_SIMPLEX, 0.45, DETECTED)


def _arc(curvature: float) -> Floats:
    return np.reshape(arc(curvature, ARC_LENGTH, 0.0), (-1, 2, 3))
