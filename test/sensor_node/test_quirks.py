"""What real drivers send. Each gives the right result, or a message that names the cause."""

import os
from contextlib import ExitStack
from dataclasses import replace

import cv2
import numpy as np
import pytest

from guardian import devices
from guardian.config import Devices
from guardian_core import messages as msg
from guardian_core.car import Body
from guardian_core.clouds import cloud_message, cloud_points
from guardian_core.frames import mounting_message, planar_pose
from guardian_core.images import image_message
from guardian_core.motion import fix_message, imu_message, planar_twist
from guardian_core.node import NoParameters
from guardian_core.rig import NOMINAL_CAMERA, Mount
from guardian_core.stamps import header_at, seconds, stamp_at
from sensor_node.camera import CameraNode
from sensor_node.drivers import NmeaReceiverNode, UsbCameraNode
from sensor_node.lidar import LidarNode
from sensor_node.motion import GnssNode, ImuNode, VelocityNode
from sensor_node.stream import SensorParameters, Stream
from support import connected

NOW = 1.7e9
RNG = np.random.default_rng(0)
WALL = np.column_stack([np.full(50, 20.0), np.linspace(-3, 3, 50), np.zeros(50)])
MOUNTS = {
    "lidar": planar_pose(1, 0, 0),
    "corner": planar_pose(3.6, 0.9, np.pi / 2),
    "down": Mount(roll_deg=180).matrix(),
}


def sensor(kind, *arguments, **parameters):
    node = connected(kind(SensorParameters(**parameters), *arguments), NOW)
    node.handle_mountings(mounting_message(0.0, MOUNTS))
    return node


def odometry(speed, time=NOW):
    pose = msg.PoseWithCovariance(
        msg.Pose(msg.Point(0, 0, 0), msg.Quaternion(0, 0, 0, 1)), np.zeros(36)
    )
    return msg.Odometry(
        header_at(time, "odom"),
        "base_link",
        pose,
        msg.TwistWithCovariance(planar_twist(speed, 0.0), np.zeros(36)),
    )


def timed_cloud(points, name, dtype, datatype, times):
    records = np.zeros(len(points), [("xyz", "f4", 3), (name, dtype)])
    records["xyz"], records[name] = points, times
    cloud = cloud_message(header_at(NOW, "/lidar"), points)
    fields = [*cloud.fields, msg.PointField(name, 12, datatype, 1)]
    return replace(
        cloud, fields=fields, point_step=records.itemsize, row_step=0, data=records.view(np.uint8)
    )


SWEEP = np.linspace(0, 0.1, 50)


@pytest.mark.parametrize(
    ("name", "dtype", "datatype", "written", "actual"),
    [
        ("time", "f4", 7, SWEEP, SWEEP),
        ("time", "f4", 7, SWEEP - 0.1, SWEEP - 0.1),
        ("t", "u4", 6, SWEEP * 1e9, SWEEP),
        ("timestamp", "f8", 8, NOW + SWEEP, SWEEP),
        ("timestamp", "f8", 8, (NOW - SWEEP) * 1e9, -SWEEP),
        ("time", "f4", 7, 0.07, 0 * SWEEP),
        ("ring", "u2", 4, np.arange(50), 0 * SWEEP),
    ],
    ids=["seconds", "negative", "nanoseconds", "absolute", "absolute ns", "all equal", "absent"],
)
def test_a_wall_is_straight_again_whatever_the_point_times(name, dtype, datatype, written, actual):
    node = sensor(LidarNode, Body(), True)
    node.handle_odometry(odometry(20.0))
    node.handle_cloud(
        timed_cloud(WALL - np.outer(20 * actual, (1, 0, 0)), name, dtype, datatype, written)
    )
    np.testing.assert_allclose(cloud_points(node.points[0]), WALL + np.array([1, 0, 0]), atol=1e-3)


def test_nans_zeros_and_the_cars_own_body_are_removed():
    node, junk = (
        sensor(LidarNode, Body(), True),
        [(np.nan, 1, 1), (np.inf, 0, 0), (0, 0, 0), (1.5, 0.5, 1)],
    )
    node.handle_cloud(cloud_message(header_at(NOW, "lidar"), np.vstack([junk, WALL])))
    assert node.points[0].width == len(WALL)


@pytest.mark.parametrize(
    ("frame", "points", "named"),
    [
        ("lidar", WALL[:0], "empty"),
        ("lidar", WALL * np.nan, "empty"),
        ("roof", WALL, "nothing links frame 'roof'"),
    ],
)
def test_a_useless_cloud_is_never_passed_on_as_a_clear_road(frame, points, named):
    node = sensor(LidarNode, Body(), True)
    node.handle_cloud(cloud_message(header_at(NOW, frame), points))
    assert node.points == []
    assert named in node.health().message


def test_scanners_and_ultrasound_are_merged_at_the_instant_of_the_main_scan():
    node, earlier = sensor(LidarNode, Body(), True), header_at(NOW - 0.05, "corner")
    node.handle_odometry(odometry(10.0))
    ranges = np.array([np.inf, 2.0, 0.0], np.float32)
    node.handle_scan(
        msg.LaserScan(earlier, -0.1, 0.1, 0.1, 0.0, 0.04, 0.1, 30.0, ranges, ranges[:0])
    )
    node.handle_echo(msg.Range(header_at(NOW, "lidar"), 0, 0.0, 0.2, 5.0, 4.0, 0.0))
    assert node.points == []
    node.handle_cloud(cloud_message(header_at(NOW + 0.001, "down"), WALL))
    merged = cloud_points(node.points[0])
    np.testing.assert_allclose(merged[50:52], [(3.1, 2.9, 0), (5.0, 0, 0)], atol=0.02)
    node.now += 2
    node.handle_cloud(cloud_message(header_at(node.now, "down"), WALL + 1))
    assert node.points[1].width == 50
    assert "corner: its messages stopped" in node.health().message


def shaken(force=(0, 0, 9.8), rates=(0, 0, 0.1)):
    return np.add(rates, RNG.normal(0, 1e-4, 3)), np.array(force, float)


@pytest.mark.parametrize(
    ("frame", "reading", "parameters"),
    [
        ("unplaced", {}, {}),
        ("/down", {"force": (0, 0, -9.8), "rates": (0, 0, -0.1)}, {}),
        (
            "imu",
            {"force": (0, 0, 1), "rates": (0, 0, 5.73)},
            {"gyro_scale": np.pi / 180, "accelerometer_scale": 9.8},
        ),
    ],
)
def test_an_imu_with_no_orientation_comes_out_in_ros_units_and_axes(frame, reading, parameters):
    node = sensor(ImuNode, **parameters)
    node.handle_imu(imu_message(header_at(NOW, frame), *shaken(**reading)))
    assert (node.imu[0].angular_velocity.z, node.imu[0].linear_acceleration.z) == pytest.approx(
        (0.1, 9.8), abs=1e-3
    )


@pytest.mark.parametrize(
    ("reading", "named"),
    [
        ({"force": (0, 0, 1)}, "accelerometer_scale"),
        ({"force": (0, 0, -9.8)}, "z axis is not up"),
        ({"rates": (0, 0, 20)}, "degrees per second"),
    ],
)
def test_an_imu_in_other_units_or_axes_is_named_as_such(reading, named):
    node = sensor(ImuNode)
    node.handle_imu(imu_message(header_at(NOW, "imu"), *shaken(**reading)))
    assert node.imu == []
    assert named in node.health().message


def stamps_passed(arrivals_and_stamps):
    node = sensor(ImuNode)
    for node.now, stamp in arrivals_and_stamps:
        node.handle_imu(imu_message(header_at(stamp, "imu"), *shaken()))
    return [round(seconds(it.header.stamp), 2) for it in node.imu], node.health().message


@pytest.mark.parametrize(
    ("sent", "passed", "named"),
    [
        ([(50.0, 0), (50.1, 0)], [50.0, 50.1], "ok"),
        (
            [(50.0, 50.0), (50.1, 50.0), (50.2, 49.9), (50.3, 50.3)],
            [50.0, 50.3],
            "repeated or out of order",
        ),
        (
            [(5e6, 7.0), (5e6 + 0.13, 7.1), (5e6 + 0.2, 7.2)],
            [5e6, 5e6 + 0.1, 5e6 + 0.2],
            "another clock",
        ),
        ([(50.0, 50.0), (51.1, 50.1)], [50.0], "late"),
        ([(50.0, 50.0), (20.0, 20.0), (20.1, 20.1)], [50.0, 20.0, 20.1], "ok"),
    ],
    ids=["zero", "repeated", "other clock", "late", "looped"],
)
def test_stamps(sent, passed, named):
    stamps, message = stamps_passed(sent)
    assert stamps == passed
    assert named in message


def test_a_fix_with_no_covariance_gets_one_and_no_fix_is_dropped():
    node, fix = (
        sensor(GnssNode),
        fix_message(header_at(NOW, "/gps"), (48.0, 11.0, np.nan), np.zeros((2, 2))),
    )
    node.handle_fix(fix)
    node.handle_fix(
        replace(fix, header=header_at(NOW + 0.1, "/gps"), status=msg.NavSatStatus(-1, 1))
    )
    (passed,) = node.fix
    assert (passed.position_covariance[0], passed.altitude) == (2.5**2, 0.0)
    assert node.health().message == "no fix"


@pytest.mark.parametrize("by", ["velocity", "position"])
def test_wheel_joints_give_the_speed_of_the_rear_wheels(by):
    node, nothing = sensor(VelocityNode, wheel_radius=0.5), np.empty(0)
    for time in (0.0, 0.25):
        rates = np.array([99.0, 19, 21])
        values = {"position": nothing, "velocity": nothing} | {
            by: rates if by == "velocity" else rates * time
        }
        node.handle_joints(
            msg.JointState(
                header_at(NOW + time, ""),
                ["front", "Rear_left", "rear_right"],
                effort=nothing,
                **values,
            )
        )
    assert node.velocity[-1].twist.linear.x == pytest.approx(10)


def test_a_frozen_camera_is_noticed():
    node, pixels = sensor(CameraNode), RNG.integers(255, size=(48, 64, 3), dtype=np.uint8)
    for frame in range(3):
        node.handle_image(image_message(header_at(NOW + frame / 30, "camera"), pixels.copy()))
    assert len(node.image) == 1
    assert "frozen" in node.health().message


def test_the_camera_announces_each_change_of_format_once_and_without_pixels():
    node = sensor(CameraNode)
    for frame, width in enumerate((64, 64, 32, 32)):
        pixels = RNG.integers(255, size=(48, width, 3), dtype=np.uint8)
        node.handle_image(image_message(header_at(NOW + frame / 30, "camera"), pixels))
    announced = [(it.header.frame_id, it.width, len(it.data)) for it in node.image_format]
    assert announced == [("camera", 64, 0), ("camera", 32, 0)]


def test_the_usb_camera_driver_publishes_frames_with_their_calibration(tmp_path):
    writer = cv2.VideoWriter(
        str(tmp_path / "v.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 20, (640, 480)
    )
    writer.write(np.full((480, 640, 3), (0, 0, 200), np.uint8))
    writer.release()
    with ExitStack() as stack:
        opened = devices.open_camera(str(tmp_path / "v.avi"), NOMINAL_CAMERA, stack)
        node = connected(UsbCameraNode(NoParameters(), NOMINAL_CAMERA, **opened))
        for _ in range(4):
            node.capture()
    (image,), (info,) = node.image, node.info
    assert image.data[:3] == pytest.approx((0, 0, 200), abs=3)
    assert (info.width, info.header) == (640, image.header)


def test_the_serial_receiver_driver_survives_noise_and_split_sentences():
    sentence = b"$GPGGA,123519,4807.038,N,01131.000,E,1,08,0.9,545.4,M,46.9,M,,*47\r\n"
    receiver, line = os.openpty()
    with ExitStack() as stack:
        node = connected(
            NmeaReceiverNode(
                NoParameters(),
                "gnss",
                **devices.open_receiver(Devices(nmea_port=os.ttyname(line)), stack),
            )
        )
        for part in (
            b"\xb5\x62\xff" + sentence.replace(b"4807", b"5807"),
            sentence[:30],
            sentence[30:],
        ):
            os.write(receiver, part)
            for _ in range(2000):
                node.read()
    (fix,) = node.fix
    assert (fix.latitude, fix.longitude, fix.altitude) == pytest.approx((48.1173, 11.516667, 592.3))


@pytest.mark.parametrize("rate", [4, 10])
def test_a_driver_that_has_only_just_started_shows_its_true_rate(rate):
    stream = Stream(max_delay=0.5)
    for time in np.arange(100.55, 101.0, 1 / rate):
        stream.checked_stamp(stamp_at(time), time)
        stream.passed += 1
    assert stream.health(101.0).values["rate_hz"] == pytest.approx(rate)
