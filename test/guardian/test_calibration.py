"""Errors are built into the simulated car, or put into a real recording's rig."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guardian.bags.reader import Bag
from guardian.bags.roles import match_roles
from guardian.calibration.drive import Drive, stamped
from guardian.calibration.fitting import Estimate, fit
from guardian.calibration.ground import road_plane
from guardian.calibration.lidar import lidar_odometry
from guardian.calibration.motion import ANGLES, CarMotion
from guardian.calibration.mounting import fit_mounting
from guardian.calibration.procedure import stated_rig
from guardian.calibration.rigs import with_intrinsics
from guardian.config import load_config, load_rig
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.stamps import seconds, stamp_at
from misbuilt import ERRORS, light_rig, record_drive
from sensor_node.stream import Stream
from support import guardian_json, refusal
from vehicle_node.translation import corrected

LENS = """image_width: 640
image_height: 480
camera_name: front
camera_matrix: {rows: 3, cols: 3, data: [500, 0, 322, 0, 501, 238, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.3, 0.1, 0, 0, 0]}
"""


def test_it_recovers_what_is_wrong_with_a_simulated_car(tmp_path):
    built = light_rig(ERRORS)
    run = record_drive(tmp_path / "run", built, seed=1, duration=17)
    (tmp_path / "car.yaml").write_text("rig: light")
    command = "calibrate", run, "--config", tmp_path / "car.yaml", "--out", tmp_path / "rig.yaml"
    guardian_json(*command)
    found = load_rig(str(tmp_path / "rig.yaml")).model_dump()
    for sensor in ("lidar", "camera", "imu"):
        for angle in ANGLES:
            assert found[sensor]["mount"][angle] == pytest.approx(
                built[sensor]["mount"][angle], abs=0.2
            ), (sensor, angle)
        assert found[sensor]["stamp_delay"] == pytest.approx(
            built[sensor]["stamp_delay"], abs=0.005
        ), sensor
    assert found["chassis"]["steering_offset_deg"] == pytest.approx(3, abs=0.3)
    assert cv2.imread(str(tmp_path / "rig.before-after.jpg")).std() > 20
    assert "exists already" in refusal(*command)
    assert "is not a rig file" in refusal(*command[:-1], tmp_path / "car.yaml", "--overwrite")


def test_on_kitti_it_undoes_two_degrees_of_lidar_yaw_and_pitch(kitti_bag):
    config = load_config(kitti_bag / "config.yaml")
    with Bag([kitti_bag]) as bag:
        rig = stated_rig(bag, config)
        published = rig.lidar.mount
        wrong = {name: getattr(published, name) + 2 for name in ("yaw_deg", "pitch_deg")}
        lidar = rig.lidar.model_copy(update={"mount": published.model_copy(update=wrong)})
        motion = CarMotion(Drive.read(bag, match_roles(bag, config), config), rig.imu.mount, 0.0)
        seen = lidar_odometry(stamped(bag, topics.RAW_POINTS), lidar, motion, config)
    found = fit_mounting(seen, lidar, motion)
    assert found["yaw_deg"].value == pytest.approx(published.yaw_deg, abs=0.4)
    # The published pitch is from the GPS/IMU's housing, and ours is from the road.
    assert found["pitch_deg"].value == pytest.approx(published.pitch_deg, abs=0.6)


def test_on_a_straight_highway_it_finds_tilt_and_wheel_scale_and_names_the_rest(
    comma_bag, tmp_path
):
    result = guardian_json("calibrate", comma_bag, "--out", tmp_path / "rig.yaml")
    rig = load_rig(str(tmp_path / "rig.yaml"))
    # By the data set's reference poses, its camera looks 3.7 degrees down and wheels read 0.8% low.
    assert rig.imu.mount.pitch_deg == pytest.approx(3.7, abs=1)
    assert rig.chassis.wheel_scale == pytest.approx(1.008, abs=0.002)
    assert (rig.chassis.steering_ratio, abs(rig.imu.mount.roll_deg)) == (None, 180)
    left_alone = {it["name"]: it["manoeuvre"] for it in result["quantities"] if not it["sigma"]}
    assert "tight turns" in left_alone["steering_ratio"]


def test_the_stack_applies_what_the_rig_file_says():
    config = load_config(rig=light_rig(ERRORS)).calibrated()
    stream = Stream(0.5, config.sensors.stamp_delays["lidar"])
    assert seconds(stream.checked_stamp(stamp_at(100.05), 100.06)) == pytest.approx(100)
    read = corrected(
        {"wheel_angle": math.radians(3), "left_speed": 10, "right_speed": 10}, config.vehicle
    )
    assert (read.wheel_angle, read.speed) == pytest.approx((0, 10.2))
    assert config.vehicle.car.steering.ratio == 15


def test_a_fit_ignores_outliers_and_admits_what_it_cannot_see():
    rng = np.random.default_rng(0)
    readings = rng.normal(5, 0.1, 400) + 50 * (rng.random(400) < 0.1)
    priors = {"seen": Estimate(0, 10), "unseen": Estimate(1, 2)}
    found = fit(lambda it: [readings - it["seen"]], priors)
    assert found["seen"] == (pytest.approx(5, abs=0.02), pytest.approx(0.1 / 20, rel=0.5))
    assert found["unseen"] == pytest.approx((1, 2))


@settings(max_examples=20)
@given(*[st.floats(-0.08, 0.08)] * 2, st.floats(-0.4, 0.4))
def test_the_road_is_found_under_clutter(forward, left, height):
    points = np.random.default_rng(0).uniform((-14, -1.4, 0.1), (14, 1.4, 2), (1000, 3))
    points[:700, 2] = 0
    points[:, 2] += points[:, :2] @ (forward, left) + height
    assert road_plane(points) == pytest.approx((forward, left, height), abs=1e-3)


def test_intrinsics_come_from_a_ros_calibration_file(tmp_path):
    (file := tmp_path / "front.yaml").write_text(LENS)
    camera = with_intrinsics(load_rig("light"), file).camera
    assert (camera.width, camera.lens.fy, camera.lens.cx, camera.lens.distortion[0]) == (
        640,
        501,
        322,
        -0.3,
    )
    file.write_text(LENS.replace("plumb_bob", "equidistant"))
    with pytest.raises(InputError, match="as a pinhole"):
        with_intrinsics(load_rig("light"), file)
