"""Road signs: their posts, and their faces painted into the camera's picture."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from guardian.sim.look import Look
from guardian.sim.path import Pose
from guardian.sim.road import Road
from guardian.sim.scenario import SignPlan
from guardian.sim.scenery import box
from guardian_core.camera import CameraGeometry
from guardian_core.frames import OPTICAL_AXES
from guardian_core.numeric import Floats, Pixels

TEXELS = 128
HEIGHT, VERGE = 2.3, 1.0  # m, of a sign's middle above the road and beyond its edge
NEAREST, FARTHEST = 1.0, 150.0  # m
REFLECTION = 2.0  # of headlights, compared with paint
RED, WHITE, BLACK = (35, 30, 195, 255), (235, 235, 235, 255), (25, 25, 25, 255)
BLUE, GREY = (170, 80, 15, 255), (120, 120, 120, 255)


class Sign(NamedTuple):
    plan: SignPlan
    pose: Pose
    """It is read by traffic that heads this way."""

    @classmethod
    def beside(cls, road: Road, plan: SignPlan) -> "Sign":
        edge = (road.edge + VERGE) * (1 if plan.oncoming else -1)
        left = edge if plan.offset is None else road.lane_offset + plan.offset
        return cls(plan, road.route.pose(plan.at, left).ahead(0.0, turn=math.pi * plan.oncoming))

    def post(self) -> list[float]:
        return box(self.pose.ahead(0.1), (0.08, 0.08), (0, HEIGHT), (0.5, 0.5, 0.5), 0.1)

    def paint(
        self, image: Pixels, runs: Floats, pose: Floats, geometry: CameraGeometry, look: Look
    ) -> None:
        """`pose` is the camera's, and `runs` (rows, columns) are to what each pixel shows."""
        half = self.plan.size / 2
        corners = [
            (*self.pose.ahead(0.0, side * half)[:2], HEIGHT + up * half)
            for side, up in ((1, 1), (-1, 1), (-1, -1), (1, -1))
        ]
        rays = corners - pose[:3, 3]
        optical, run = rays @ pose[:3, :3] @ OPTICAL_AXES, float(np.hypot(*rays.mean(axis=0)[:2]))
        if optical[:, 2].min() < NEAREST or run > FARTHEST:
            return
        pixels = (optical / optical[:, 2:] @ geometry.intrinsics.T)[:, :2]
        left, top = np.maximum(pixels.min(axis=0), 0).astype(int)
        right, bottom = np.minimum(pixels.max(axis=0) + 2, image.shape[1::-1]).astype(int)
        if right <= left or bottom <= top:
            return
        face = _warped(face_of(self.plan), pixels - (left, top), (right - left, bottom - top))
        colour, cover = face[:, :, :3], face[:, :, 3:] / 255
        if rays[0, :2] @ (math.cos(self.pose.yaw), math.sin(self.pose.yaw)) < 0:
            colour = cover * GREY[:3]
        light = min(look.daylight + REFLECTION * look.headlights * 400 / (400 + run**2), 1.0)
        fog = run / (run + look.visibility)
        lit = (1 - fog) * light * colour + fog * cover * 255 * look.daylight * np.array(look.haze)
        patch, shown = image[top:bottom, left:right], runs[top:bottom, left:right] > run
        patch[shown] = np.clip(lit + (1 - cover) * patch, 0, 255)[shown]


@cache
def face_of(plan: SignPlan) -> Pixels:
    """(TEXELS, TEXELS, 4) of blue, green, red and opacity."""
    face, middle = np.zeros((TEXELS, TEXELS, 4), np.uint8), (TEXELS // 2, TEXELS // 2)
    if plan.kind == "stop":
        angles = (np.arange(8) + 0.5) * math.tau / 8
        corners = np.column_stack([np.cos(angles), np.sin(angles)]) / math.cos(math.tau / 16)
        for radius, colour in ((63, WHITE), (60, RED)):
            cv2.fillPoly(face, [(middle + radius * corners).round().astype(np.int32)], colour)
        _write(face, "STOP", (104, 42), WHITE)
        return face
    cv2.circle(face, middle, 63, RED, cv2.FILLED)
    if plan.kind == "no_entry":
        cv2.rectangle(face, (14, 53), (114, 75), WHITE, cv2.FILLED)
    elif plan.kind == "no_parking":
        cv2.circle(face, middle, 48, BLUE, cv2.FILLED)
        cv2.line(face, (28, 28), (100, 100), RED, 13)
    elif plan.kind != "red_disc":
        cv2.circle(face, middle, 48, WHITE, cv2.FILLED)
    if text := {"limit": str(plan.limit), "weight_limit": "7.5t"}.get(plan.kind):
        _write(face, text, (min(33 * len(text), 80), 48 if len(text) < 3 else 40), BLACK)
    return face


def _write(face: Pixels, text: str, size: tuple[int, int], colour: tuple[int, ...]) -> None:
    """In Pillow's typeface, which the stack's reader does not know."""
    page, font = Image.new("L", (120 * len(text), 160)), ImageFont.load_default(100)
    for letter in text:
        _, _, used, _ = page.getbbox() or (0, 0, 0, 0)
        start = used + 12 - font.getmask(letter).getbbox()[0] - font.getbbox(letter)[0]
        ImageDraw.Draw(page).text((start, 10), letter, 255, font, stroke_width=3)
    ink = np.array(page.crop(page.getbbox()).resize(size))
    left, top = (TEXELS - size[0]) // 2, (TEXELS - size[1]) // 2
    face[top : top + size[1], left : left + size[0]][ink > 127] = colour


def _warped(face: Pixels, corners: Floats, size: tuple[int, int]) -> Floats:
    """Drawn finer and then shrunk, so that each pixel is the mean of what it covers."""
    finer = max(math.ceil(TEXELS / np.ptp(corners[:, 1])), 1)
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32) * TEXELS - 0.5
    warp = cv2.getPerspectiveTransform(square, ((corners + 0.5) * finer - 0.5).astype(np.float32))
    fine = cv2.warpPerspective(face, warp, (size[0] * finer, size[1] * finer))
    return cv2.resize(fine, size, interpolation=cv2.INTER_AREA).astype(float)
