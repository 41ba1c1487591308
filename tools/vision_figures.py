"""Draws the pictures of docs/vision.md: `python -m tools.vision_figures DETECTOR`."""

import sys
from pathlib import Path

import cv2
import numpy as np

from guardian.config import load_rig
from guardian.sim.camera import SimulatedCamera
from guardian.sim.scenario import Scenario
from guardian.sim.world import World
from guardian_core import messages as msg
from guardian_core.car import Body
from guardian_core.frames import planar_pose
from guardian_core.numeric import Pixels
from perception_node.objects.detector import Detector
from perception_node.objects.sign_reader import STOP, read_signs
from perception_node.surround.views import LEFT, RIGHT, Frames, from_above, mirror
from viz_node.overlay import draw_detections

IMAGES = Path(__file__).parents[1] / "docs" / "images"
STREET = {
    "road": {"pieces": [{"straight": 200}], "lanes": 2},
    "actors": [
        {"kind": "car", "at": 48, "offset": 7.0, "heading": "oncoming"},
        {"kind": "car", "at": 50, "offset": 3.5},
        {"kind": "car", "at": 73, "offset": 3.5},
        {"kind": "car", "at": 80},
        {"kind": "pedestrian", "at": 76, "offset": -2.2},
        {"kind": "cyclist", "at": 53, "offset": -2.8},
    ],
    "signs": [
        {"kind": "limit", "limit": 50, "at": 73},
        {"kind": "no_entry", "at": 79},
        {"kind": "stop", "at": 88},
    ],
}


def main(detector: Path) -> None:
    frames = _street()
    mirrors = [mirror(frames, side)[1:-1] for side in (LEFT, RIGHT)]
    above = from_above(frames, Body())
    _save("vision_surround", np.hstack([above, np.vstack(mirrors)[: len(above)]]))

    frame = next(iter(frames.values()))
    found, shown = Detector(detector).detect(frame), frame.copy()
    draw_detections(shown, [msg.Detection(*it, it.box) for it in found])
    _save("vision_objects", shown[60:340, 200:1000])

    names = [("stop" if says == STOP else f"limit {says}", box) for says, box in read_signs(frame)]
    draw_detections(frame, [msg.Detection(name, 1.0, box, box) for name, box in names])
    _save("vision_signs", frame[60:320, 400:1100])


def _street() -> Frames:
    rig, world = load_rig("sharp"), World(Scenario.model_validate(STREET), np.random.default_rng(0))
    cameras = [
        SimulatedCamera(it, world, "day", np.random.default_rng(3))
        for it in (rig.camera, *rig.other_cameras)
        if it
    ]
    return {it.geometry: it.capture(planar_pose(*world.road.lane_pose(60.0))) for it in cameras}


def _save(name: str, picture: Pixels) -> None:
    cv2.imwrite(str(IMAGES / f"{name}.jpg"), picture, [cv2.IMWRITE_JPEG_QUALITY, 85])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
