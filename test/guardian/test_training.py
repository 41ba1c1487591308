import json
import math
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch

from guardian.bags.reader import Bag
from guardian.bags.writer import BagWriter
from guardian.config import load_rig
from guardian.importers.camera_log import write_frame
from guardian.sim.camera import SimulatedCamera
from guardian.sim.scenario import Piece, RoadPlan, Scenario
from guardian.sim.world import World
from guardian.training.augment import moved_view
from guardian.training.examples import examples
from guardian.training.network import SteeringNetwork
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.frames import mounting_message, planar_pose
from guardian_core.images import jpeg_message
from guardian_core.motion import driver_message
from guardian_core.rig import Mount
from guardian_core.stamps import header_at
from perception_node.resampling import resample
from perception_node.steering.view import view_of
from support import guardian, guardian_json, import_udacity, refusal

CAMERA = load_rig("light").camera


@pytest.fixture(scope="module")
def drives(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drives")
    for seed in range(3):
        guardian_json(
            "demonstrate", "--clips", 3, "--seed", 900 + seed, "--out", folder / str(seed)
        )
    return sorted(folder.iterdir())


def test_frames_that_show_no_driving_are_left_out_and_side_cameras_are_corrected(tmp_path):
    side = CAMERA.model_copy(update={"frame": "left", "mount": Mount(x=1.9, y=0.5, z=1.3)})
    pixels, front, left = (
        np.zeros((160, 384, 3), np.uint8),
        CameraGeometry.ideal(CAMERA),
        CameraGeometry.ideal(side),
    )
    with BagWriter(tmp_path / "bag") as bag:
        bag.write(
            topics.TF_STATIC,
            1.0,
            mounting_message(1.0, {CAMERA.frame: front.to_base, "left": left.to_base}),
        )
        for step in range(12):
            now, header = 1 + step / 10, header_at(1 + step / 10, "left")
            speed = {2: 0.0, 3: -2.0}.get(step, 10.0)
            bag.write(
                topics.DRIVER_INPUT, now, driver_message(header, 0.0 if step == 5 else 0.02, 0.0)
            )
            bag.write(
                topics.VEHICLE_STATE,
                now,
                msg.VehicleState(
                    header, "", "", "", speed, 0.0, step == 7, False, True, 0, 0, 0, False, 0
                ),
            )
            write_frame(bag, now, CAMERA.frame, front, pixels)
        bag.write(topics.RAW_CAMERA_INFO.renamed("/left/info"), now, left.message(header))
        bag.write(
            topics.RAW_COMPRESSED_IMAGE.renamed("/left/compressed"),
            now,
            jpeg_message(header, pixels),
        )
    with Bag([tmp_path / "bag"]) as bag:
        *kept, beside = examples(bag, side_cameras=True)
    assert [round(10 * (it.time - 1)) for it in kept] == [0, 1, 4, 6, 8, 9, 10, 11]
    assert beside.curvature == pytest.approx(0.02 - 2 * 0.5 / 12**2)


def test_a_shifted_view_looks_like_the_view_from_there():
    rng = np.random.default_rng(5)
    world = World(Scenario(road=RoadPlan(pieces=(Piece(straight=200),))), rng)
    camera = SimulatedCamera(CAMERA, world, "day", rng)
    here, there = (
        view_of(
            camera.capture(planar_pose(*world.road.lane_pose(20, left).ahead(0, turn=yaw))),
            camera.geometry,
        )
        for left, yaw in ((0, 0), (0.5, 0.02))
    )
    shifted = resample(here, moved_view(0.5, 0.02, 0.0, 0.0, 1.0, np.array([-1.0, 1.0, -1.0])))
    before, after = (
        np.abs(it[24:, 20:-20] - there[24:, 20:-20].astype(float)).mean() for it in (here, shifted)
    )
    assert after < before / 2


@pytest.mark.parametrize(("dropout", "whole_maps"), [("spatial", True), ("element", False)])
def test_spatial_dropout_drops_whole_feature_maps(dropout, whole_maps):
    kept = (torch.ones(8, 64, 4, 12) * SteeringNetwork(dropout).draw_masks(8)[0] > 0).flatten(2)
    assert bool((kept.all(dim=2) | ~kept.any(dim=2)).all()) is whole_maps
    assert 0.75 < kept.float().mean() < 0.95


def test_training_resumes_after_a_kill_and_holds_out_a_whole_drive(drives, tmp_path):
    arguments = ["train", *drives, "--steps", 60, "--out", tmp_path / "model"]
    program = (
        "from guardian.training import fit; fit.CHECKPOINT_PERIOD = 0.2; import guardian.__main__"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program, *map(str, arguments)], stderr=subprocess.DEVNULL
    ) as first:
        while not (tmp_path / "model.partial/checkpoint.pt").exists():
            assert first.poll() is None
            time.sleep(0.02)
        first.send_signal(signal.SIGKILL)
    done = len(torch.load(tmp_path / "model.partial/checkpoint.pt")["losses"])
    assert "other bags or options" in refusal(*arguments, "--seed", 1)

    printed = guardian(*arguments, "--json")
    assert f"{done}/60" in printed.err.split("\r")[1]
    card = json.loads(printed.out)
    assert [(it["trained"] > 0, it["held_out"] > 0) for it in card["data"]] == [
        (True, False),
        (True, False),
        (False, True),
    ]
    assert card["learning_curve"][0] < math.log(81)
    assert card["cameras"][0]["held_out"]["coverage_90"] == pytest.approx(0.92, abs=0.02)
    assert not (tmp_path / "model.partial").exists()

    verdict = guardian("evaluate", drives[0], "--model", tmp_path / "model", "--approve")
    assert verdict.status == 1
    assert "frames that the model was trained on" in verdict.out


@pytest.mark.long
def test_two_ranks_fine_tune_one_model_under_torchrun(drives, tmp_path):
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        "--master-port=29731",
    ]
    train = [
        "-m",
        "guardian",
        "train",
        drives[0],
        "--from",
        "shipped",
        "--steps",
        "4",
        "--out",
        tmp_path / "model",
    ]
    subprocess.run(
        [*torchrun, *train], check=True, timeout=200, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    )
    scores = guardian_json("evaluate", drives[1], "--model", tmp_path / "model")
    assert scores["sideways_rmse"] < 0.4


def test_the_shipped_model_on_udacity_frames_that_it_never_saw(data, tmp_path):
    import_udacity(data, "3120-3899", tmp_path / "bag")
    scores = guardian_json("evaluate", tmp_path / "bag")
    assert scores["frames"] == 780
    assert scores["steering_wheel_rmse_rad"] <= 0.10
    assert 0.85 <= scores["coverage_90"] <= 0.95
