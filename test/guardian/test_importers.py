import math

import cv2
import numpy as np
import pytest

from guardian.importers.labels import read_labels
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.frames import Mounts
from support import guardian_json, import_udacity, recorded, refusal


def test_kitti_replays_with_no_settings(kitti_run):
    run, summary = kitti_run
    counts = summary["messages"]
    assert (counts["/steering/belief"], counts["/odometry"]) == (120, 120)
    assert counts["/tracks"] >= 79
    assert counts["/decision"] > 200
    assert summary["disabled"] == {}
    assert summary["interventions"] == 0
    assert summary["problems"]["lidar"][-1] == "its messages stopped"  # the scans end early
    positions = np.array(
        [
            (it.pose.pose.position.x, it.pose.pose.position.y)
            for it in recorded(run, topics.ODOMETRY)
        ]
    )
    assert np.linalg.norm(np.diff(positions, axis=0), axis=1).sum() == pytest.approx(50, abs=1.5)


def test_kittis_sensors_are_where_its_drawing_puts_them(kitti_bag):
    mounts = Mounts()
    mounts.add(recorded(kitti_bag, topics.TF_STATIC)[0])
    assert mounts.to_base("lidar")[:3, 3] == pytest.approx((0.76, 0, 1.73), abs=0.02)
    camera = mounts.to_base("camera_optical")
    assert camera[:3, 3] == pytest.approx((1.03, 0.06, 1.65), abs=0.02)
    assert camera[:3, 2] == pytest.approx((1, 0, 0), abs=0.02)


def test_a_video_alone_gives_a_steering_belief_and_says_what_is_missing(data, tmp_path):
    import_udacity(data, "0-59", tmp_path / "bag")
    summary = guardian_json("replay", tmp_path / "bag", "--out", tmp_path / "run")
    assert summary["messages"]["/steering/belief"] == 60
    assert summary["disabled"]["tracks"] == "no lidar"
    assert summary["disabled"]["decisions"] == "no IMU"
    assert summary["verdict"].startswith("Not assessed")


@pytest.fixture
def video(tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "v.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 20, (64, 48))
    for shade in range(3):
        writer.write(np.full((48, 64, 3), 50 * shade, np.uint8))
    writer.release()
    return tmp_path / "v.avi"


def test_degrees_to_the_right_become_curvature_to_the_left(video, tmp_path):
    (tmp_path / "l.csv").write_text("frame,steering_wheel_deg\n0,134\n2,-67\n")
    guardian_json(
        "import",
        "video",
        video,
        "--labels",
        tmp_path / "l.csv",
        "--positive",
        "right",
        "--out",
        tmp_path / "bag",
    )
    curvatures = [it.curvature for it in recorded(tmp_path / "bag", topics.DRIVER_INPUT)]
    assert curvatures == pytest.approx([math.tan(math.radians(angle)) / 2.7 for angle in (-10, 5)])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("frame,steering_wheel_rad\n3,0.1\n", "count frames from 0"),
        ("timestamp_ns,steering_wheel_rad\n1.47943E+18,0\n1.47943E+18,0\n", "spreadsheet"),
    ],
)
def test_labels_that_do_not_fit_the_video_are_refused(video, tmp_path, text, named):
    (tmp_path / "l.csv").write_text(text)
    assert named in refusal(
        "import", "video", video, "--labels", tmp_path / "l.csv", "--out", tmp_path / "bag"
    )


@pytest.mark.parametrize(
    "text",
    [
        "frame,steering_wheel_rad\n0,-0.25\n1,0.5\n",
        "\ufeffFrame;Steering Wheel Rad\r\n0;-0,25\r\n;\r\n1;0,5\r\n",
        "Drive of 3 May\n\nSTEERING_WHEEL_RAD\tframe\n0.5\t1\n-2.5e-1\t0.0\n",
        'note, frame, steering_wheel_rad\n"a, b", 0, "-0,25"\n, 1, +0.5,\n',
        "steering_wheel_rad\n\N{MINUS SIGN}0.25\n0.5",
    ],
)
def test_labels_read_the_same_however_they_were_saved(tmp_path, text):
    (tmp_path / "l.csv").write_text(text, "utf-8", newline="")
    assert {frame: it.wheel_angle for frame, it in read_labels(tmp_path / "l.csv").items()} == {
        0: -0.25,
        1: 0.5,
    }


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"frame,angle\n0,1\n", "steering_wheel_rad or steering_wheel_deg"),
        (b"frame,steering_wheel_rad\n0,0,25\n", "line 2: more cells"),
        (b"frame,steering_wheel_rad\n0,left\n", "line 2: steering_wheel_rad 'left'"),
        (b"frame,steering_wheel_rad\n0,90\n", "check the unit"),
        (b"frame,steering_wheel_rad\n0,1\n0,2\n", "listed twice"),
        (b"timestamp_ns,steering_wheel_rad\n1700000000000,0\n1700000000050,0\n", "in nanoseconds"),
        ("frame,steering_wheel_rad\n".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_labels_that_could_be_misread_are_refused(tmp_path, content, named):
    (tmp_path / "l.csv").write_bytes(content)
    with pytest.raises(InputError, match=named):
        read_labels(tmp_path / "l.csv")
