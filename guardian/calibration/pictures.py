"""Before and after, side by side: what the front camera sees, and the lidars' scans from above."""

import cv2
import numpy as np

from guardian.bags.reader import Bag
from guardian.calibration.drive import stamped
from guardian.calibration.lidar import scan_in_base
from guardian.calibration.procedure import Calibration
from guardian.calibration.rigs import lens_of
from guardian.config import Config
from guardian_core.images import image_pixels
from guardian_core.numeric import Floats, Pixels
from guardian_core.rig import Camera, Rig

WIDTH, PLAN_HEIGHT = 640, 400  # pixels of each panel
PIXELS_PER_METRE = 10
SPAN = 1.5  # s of scans either side of the moment shown
RAISED = (0.6, 2.5)  # m above the road
YELLOW = (0, 255, 255)


def before_and_after(bag: Bag, calibration: Calibration, config: Config) -> Pixels | None:
    """At the sharpest turn, where delays show as well as angles. None without lidar or camera."""
    motion = calibration.motion
    heard = [
        [it.time - bag.start for it in bag.records([topic])]
        for topic in calibration.sources.values()
    ]
    if not heard:
        return None
    times = np.linspace(max(map(min, heard)) + SPAN, min(map(max, heard)) - SPAN, 200)
    moment = float(times[np.argmax(np.abs(motion.accelerations(times)[1]))])
    columns = []
    for title, rig in (("before", calibration.before), ("after", calibration.after)):
        scans = _scans(bag, calibration, rig, config, moment)
        panels = [_from_above(np.vstack(list(scans.values())))] if scans else []
        if rig.camera and (view := _view(bag, calibration, rig.camera, scans, moment)) is not None:
            panels.insert(0, view)
        if not panels:
            return None
        column = np.pad(np.vstack(panels), ((28, 0), (2, 2), (0, 0)))
        columns.append(cv2.putText(column, title, (6, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.6, YELLOW))
    return np.hstack(columns).astype(np.uint8)


def _scans(
    bag: Bag, calibration: Calibration, rig: Rig, config: Config, moment: float
) -> dict[tuple[float, str], Floats]:
    """What stands on the road, by time and lidar, in base_link as it was at `moment`."""
    motion, scans = calibration.motion, {}
    for lidar in rig.sensors:
        if isinstance(lidar, Camera) or lidar.frame not in calibration.sources:
            continue
        for time, cloud in stamped(bag, calibration.sources[lidar.frame]):
            if (then := time - lidar.stamp_delay) > moment + SPAN:
                break
            if then > moment - SPAN:
                points = scan_in_base(cloud, time, lidar, motion, config)
                points = points[(RAISED[0] < points[:, 2]) & (points[:, 2] < RAISED[1])]
                pose = np.linalg.solve(motion.pose(moment), motion.pose(then))
                scans[then, lidar.frame] = points @ pose[:3, :3].T + pose[:3, 3]
    return scans


def _from_above(points: Floats) -> Pixels:
    """Forward is to the right. Things that stand still are sharp only if the rig is right."""
    half = np.array([PLAN_HEIGHT, WIDTH]) / 2 / PIXELS_PER_METRE
    limits = np.column_stack([-half, half])
    counts = np.histogram2d(-points[:, 1], points[:, 0], (PLAN_HEIGHT, WIDTH), limits)[0]
    return np.dstack([255 - np.minimum(90 * counts, 255)] * 3).astype(np.uint8)


def _view(
    bag: Bag,
    calibration: Calibration,
    camera: Camera,
    scans: dict[tuple[float, str], Floats],
    moment: float,
) -> Pixels | None:
    """With the horizon, straight ahead, and the nearest scan."""
    if camera.frame not in calibration.sources or not (lens := lens_of(bag, camera)):
        return None
    frames = stamped(bag, calibration.sources[camera.frame])
    time, image = next((it for it in frames if it[0] > moment), (0.0, None))
    if image is None:
        return None
    zoom, motion, then = WIDTH / lens.width, calibration.motion, time - camera.stamp_delay
    view = cv2.resize(image_pixels(image), (WIDTH, round(zoom * lens.height))).astype(np.uint8)
    if scans:
        pose = np.linalg.solve(motion.pose(then), motion.pose(moment))
        points = scans[min(scans, key=lambda it: abs(it[0] - then))]
        rays = points @ pose[:3, :3].T + pose[:3, 3] - lens.to_base[:3, 3]
        for x, y in zoom * lens.project(np.vstack([rays[rays[:, 0] > 1], (1, 0, 0)])):
            cv2.circle(view, (round(x), round(y)), 0, (255, 0, 255))
    for line in ([(1, 0.6, 0), (1, -0.6, 0)], [(1, 0, 0.05), (1, 0, -0.05)]):
        ends = np.round(zoom * lens.project(np.array(line))).astype(int).tolist()
        cv2.line(view, ends[0], ends[1], YELLOW, 1, cv2.LINE_AA)
    return view
