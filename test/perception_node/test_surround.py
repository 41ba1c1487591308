"""The surround and mirror views, against marks at known places."""

import cv2
import numpy as np
import pytest

from guardian.config import load_config
from guardian.graph import build_graph
from guardian.plan import Plan, car_wiring
from guardian.sim.camera import SimulatedCamera
from guardian.sim.scenario import Scenario
from guardian.sim.scenery import box
from guardian.sim.world import World
from guardian_core.car import Body
from guardian_core.frames import mounting_message, planar_pose
from guardian_core.images import image_message, image_pixels, jpeg_message
from guardian_core.node import NoParameters
from guardian_core.rig import Lens
from guardian_core.stamps import header_at
from perception_node.surround.node import SurroundNode
from perception_node.surround.views import AHEAD, ASIDE, CELL
from support import connected

RIG = load_config(rig="sharp").rig
MATS = [(6.0, 1.0), (1.5, 3.0), (1.0, -2.5), (-3.5, 0.0), (-2.5, 2.5), (9.0, 0.0)]
MAGENTA, CYAN = (1, 0, 1), (1, 1, 0)


@pytest.fixture(scope="module")
def shots():
    """Mats on the ground, and a post far behind and a little to the left."""
    rng = np.random.default_rng(0)
    world = World(Scenario(road={"pieces": [{"straight": 50}]}), rng)
    car = world.road.lane_pose(25.0)
    mats = [box(car.ahead(*it), (0.6, 0.6), (0, 0.005), MAGENTA, 0) for it in MATS]
    world.scenery = np.array([*mats, box(car.ahead(-20, 3), (0.6, 0.6), (0, 3), CYAN, 0)])
    cameras = {
        it: SimulatedCamera(it, world, "day", rng) for it in (RIG.camera, *RIG.other_cameras)
    }
    return {
        it: (camera.geometry, camera.capture(planar_pose(*car))) for it, camera in cameras.items()
    }


@pytest.fixture
def node(shots):
    node = connected(SurroundNode(NoParameters(), Body(), RIG.other_cameras))
    for camera, (geometry, pixels) in shots.items():
        header = header_at(node.now, camera.frame)
        if camera is RIG.camera:
            node.handle_mountings(mounting_message(node.now, {camera.frame: camera.to_base()}))
            node.handle_calibration(geometry.message(header))
            node.handle_image(image_message(header, pixels))
        else:
            node.handle_other_compressed_image(jpeg_message(header, pixels))
    return node


def marks(image, colour):
    """The column and row of each patch of that colour."""
    pixels, on = image_pixels(image).astype(int), np.array(colour, bool)
    mask = pixels[:, :, on].min(axis=2) - pixels[:, :, ~on][:, :, 0] > 80
    _, _, sizes, centres = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return centres[1:][sizes[1:, 4] > 20]


def test_marks_on_the_ground_appear_once_each_where_they_lie(node):
    node.draw()
    places = (AHEAD, ASIDE) - (marks(node.surround[0], MAGENTA)[:, ::-1] + 0.5) * CELL
    assert len(places) == len(MATS)
    assert np.linalg.norm(places[:, None] - MATS, axis=2).min(axis=0).max() < 0.1


def test_what_is_close_behind_on_the_left_is_on_the_inner_side_of_the_left_mirror(node):
    node.draw()
    ((column, _),) = marks(node.left_mirror[0], CYAN)
    assert column > 0.7 * node.left_mirror[0].width
    assert len(marks(node.right_mirror[0], CYAN)) == 0


def test_cameras_that_have_stopped_go_black(node):
    node.steady += 0.5
    node.draw()
    assert not node.left_mirror[0].data.any()
    assert len(np.unique(node.surround[0].data)) <= 4  # black, and the car's colour


def test_only_what_somebody_watches_is_drawn(node):
    node.surround.wanted = node.right_mirror.wanted = False
    node.draw()
    assert (len(node.surround), len(node.left_mirror), len(node.right_mirror)) == (0, 1, 0)


def test_a_camera_that_the_rig_does_not_place_is_reported(node):
    node.handle_other_image(image_message(header_at(100, "roof"), np.zeros((4, 4, 3), np.uint8)))
    assert "roof" in node.health().message


def test_a_car_with_other_cameras_gets_the_views_away_from_control(tmp_path):
    config = load_config(rig="sharp", inputs={"other_cameras": ["/left/image_raw"]})
    graph = {it.name: it for it in build_graph(Plan(config, tmp_path, car_wiring(config)))}
    assert graph["surround"].process == "extras"
    assert not {"detector", "signs"} & set(graph)


def test_a_measured_lens_counts_for_more_than_the_stated_field_of_view(shots, node):
    cameras = []
    for camera in RIG.other_cameras:
        (fx, _, cx), (_, fy, cy), _ = shots[camera][0].intrinsics
        lens = Lens(fx=fx, fy=fy, cx=cx, cy=cy)
        cameras.append(camera.model_copy(update={"fov_deg": 30, "lens": lens}))
    measured = connected(SurroundNode(NoParameters(), Body(), cameras))
    for camera in cameras:
        pixels = next(it for known, (_, it) in shots.items() if known.frame == camera.frame)
        measured.handle_other_compressed_image(jpeg_message(header_at(100.0, camera.frame), pixels))
    node.draw()
    measured.draw()
    np.testing.assert_array_equal(measured.left_mirror[0].data, node.left_mirror[0].data)
