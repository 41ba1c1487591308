import numpy as np
import pytest

from guardian.config import load_rig
from guardian.sim.camera import SimulatedCamera
from guardian.sim.scenario import Bend, Piece, RoadPlan, Scenario
from guardian.sim.world import World
from guardian.training.spoiled import SPOILERS
from guardian_core.frames import mounting_message, planar_pose
from guardian_core.images import image_message
from guardian_core.rig import Mount
from guardian_core.stamps import header_at
from perception_node.steering.node import SteeringModelParameters, SteeringNode
from support import connected

CAMERA = load_rig("light").camera


def believe(
    bend_deg=1e-3,
    radius=5000,
    left=0.0,
    camera=CAMERA,
    spoil=None,
    calibrated=True,
    needs_approval=False,
):
    rng = np.random.default_rng(11)
    pieces = (Piece(bend=Bend(radius=radius, angle_deg=bend_deg)), Piece(straight=200))
    world = World(Scenario(road=RoadPlan(pieces=pieces)), rng)
    eye = SimulatedCamera(camera, world, "day", rng)
    pixels = eye.capture(planar_pose(*world.road.lane_pose(20.0, left)))
    node = connected(SteeringNode(SteeringModelParameters(), needs_approval))
    header = header_at(1.0, camera.frame)
    if calibrated:
        node.handle_mountings(mounting_message(0.0, {camera.frame: camera.to_base()}))
        node.handle_calibration(eye.geometry.message(header))
    node.handle_image(image_message(header, spoil(pixels, rng) if spoil else pixels))
    return node.belief[0]


@pytest.mark.parametrize("side", [1, -1])
def test_a_bend_gives_one_mode_at_the_curvature_of_the_lane(side):
    belief = believe(bend_deg=side * 90, radius=80)
    (mode,) = belief.modes
    assert mode.mean == pytest.approx(1 / (side * 80 + 1.75), abs=0.0015)
    assert mode.lower < mode.mean < mode.upper
    assert belief.probabilities.sum() == pytest.approx(1, abs=1e-4)
    assert belief.trust > 0.8


def test_it_steers_back_towards_the_middle_of_the_lane():
    assert believe(left=0.7).mean < -0.002 < 0.002 < believe(left=-0.7).mean


def test_another_lens_size_and_mounting_give_the_same_answer():
    mount = Mount(x=1.9, z=1.55, pitch_deg=4, yaw_deg=-3)
    other = CAMERA.model_copy(update={"width": 960, "height": 604, "fov_deg": 100, "mount": mount})
    assert believe(90, 80, camera=other).mean == pytest.approx(believe(90, 80).mean, abs=0.0015)


@pytest.mark.parametrize("kind", SPOILERS)
def test_a_spoiled_picture_is_not_trusted(kind):
    assert believe(spoil=SPOILERS[kind]).trust < 0.3


def test_an_uncalibrated_camera_only_advises():
    assert believe(calibrated=False).fastest == 0
    assert believe().fastest == np.inf


def test_on_a_real_car_an_unapproved_camera_only_advises():
    other = CAMERA.model_copy(update={"fov_deg": 80})
    assert believe(camera=other, needs_approval=True).fastest == 0
