"""The ego filter on real drives. Run with -s to see the figures."""

import csv
import gzip

import numpy as np
import pymap3d
import pytest

from fusion_node.ego_filter import FIX_DELAY, WHEEL_SCALE, EgoFilter
from fusion_node.gyro_check import GyroCheck
from guardian.bags.reader import Bag
from guardian.config import load_config
from guardian.lockstep import Lockstep
from guardian.runs import replay_plan
from guardian_core import topics
from guardian_core.stamps import seconds

NO_ARM = np.zeros(2)
INSIDE_95 = 5.991


def comma_errors(bag_path, unpacked, folder, outage=(0, 0)):
    """Seconds from the start, the error of /fix/filtered, the odometry and the filter."""
    fixes, odometry = [], []
    with Bag([bag_path]) as bag:
        plan, start = (
            replay_plan(load_config(bag_path / "config.yaml"), [bag_path], folder),
            bag.start,
        )

        def intercept(topic, message, deliver):
            {topics.FILTERED_FIX: fixes, topics.ODOMETRY: odometry}.get(topic, []).append(message)
            if topic != topics.RAW_FIX or not outage[0] < runner.elapsed < outage[1]:
                deliver(message)

        with Lockstep(
            plan, start, recording=False, only={"imu", "gnss", "vehicle", "ego"}
        ) as runner:
            runner.intercept = intercept
            runner.play(bag.records(plan.played))
    reference = unpacked("nav/comma2k19_rav4.tar.xz") / "comma2k19_rav4/global_pose"
    times = np.array([seconds(it.header.stamp) for it in fixes])
    ecef = [
        np.interp(times, np.load(reference / "frame_times"), axis, right=np.nan)
        for axis in np.load(reference / "frame_positions").T
    ]
    east, north, _ = pymap3d.ecef2enu(
        *ecef, *np.array([(it.latitude, it.longitude, it.altitude) for it in fixes]).T
    )
    return times - start, east + 1j * north, odometry, runner.nodes["ego"].filter


def test_comma2k19_with_no_delay_configured(comma_bag, unpacked, tmp_path):
    times, errors, odometry, ego = comma_errors(comma_bag, unpacked, tmp_path)
    rms = np.sqrt(np.nanmean(np.abs(errors[times > times[-1] - 20]) ** 2))
    print(f"\nRMS {rms:.2f} m; delay and wheel scale {ego.state[[FIX_DELAY, WHEEL_SCALE]]}")
    assert rms <= 0.7
    assert ego.state[WHEEL_SCALE] == pytest.approx(0.992, abs=0.004)
    steps = np.diff(
        [
            (seconds(it.header.stamp), it.pose.pose.position.x, it.pose.pose.position.y)
            for it in odometry
        ],
        axis=0,
    )
    assert (np.hypot(steps[:, 1], steps[:, 2]) < 21 * steps[:, 0]).all(), "odom jumped"


def test_a_ten_second_outage_drifts_under_one_percent(comma_bag, unpacked, tmp_path):
    times, errors, odometry, _ = comma_errors(comma_bag, unpacked, tmp_path, outage=(25, 35))
    during = errors[(times > 25) & (times < 35)]
    distance = 10 * np.mean(
        [
            it.twist.twist.linear.x
            for it in odometry[len(odometry) * 25 // 40 : len(odometry) * 35 // 40]
        ]
    )
    print(f"\ndrift {abs(during[-1] - during[0]):.2f} m in {distance:.0f} m")
    assert abs(during[-1] - during[0]) < 0.01 * distance


def withheld_surprises(imu, fixes, withheld):
    """Runs rows of (time, gyro, acceleration) and (time, east, north, sigma) through the filter."""
    ego, surprises, remaining = EgoFilter(), [], list(fixes[::-1])
    for row in imu.tolist():
        ego.predict(*row)
        while remaining and remaining[-1][0] <= row[0]:
            time, east, north, sigma = remaining.pop()
            if not withheld(time - imu[0, 0]):
                ego.observe_fix(time, np.array([east, north]), sigma, NO_ARM)
            elif ego.located:
                expected, slopes, noise = ego.expected_fix(time, sigma, NO_ARM)
                covariance = slopes @ ego.covariance @ slopes.T + noise
                surprises.append(
                    ((east, north) - expected)
                    @ np.linalg.solve(covariance, (east, north) - expected)
                )
    return np.array(surprises)


@pytest.fixture(scope="module")
def kitti_imu_run(unpacked):
    folder = unpacked("nav/kitti_imu_gps.tar.xz") / "kitti_imu_gps"
    imu = np.loadtxt(folder / "KittiEquivBiasedImu.txt", skiprows=2)[:, [0, 7, 2]]
    fixes = np.loadtxt(folder / "KittiGps_converted.txt", skiprows=2, delimiter=",")
    fixes[:, 3] = 0.4  # the stated accuracy of KITTI's positions
    return imu, fixes


@pytest.fixture(scope="module")
def dresden(data):
    with gzip.open(data / "nav/dresden_2014-03-26.csv.gz", "rt") as file:
        rows = list(csv.DictReader(file))
    it = {name: np.array([float(row[name]) for row in rows]) for name in rows[0]}
    east, north, _ = pymap3d.geodetic2enu(
        it["latitude"], it["longitude"], 0, it["latitude"][0], it["longitude"][0], 0
    )
    new = np.flatnonzero(np.diff(east + north, prepend=1))
    time = it["millis"] / 1000
    # Its accelerometer reads the opposite of ROS's, as the -9.6 for gravity shows.
    return np.column_stack([time, np.radians(it["yawrate"]), -it["ax"]]), np.column_stack(
        [time, east, north, it["epe"]]
    )[new]


@pytest.mark.parametrize("name", ["kitti_imu_run", "dresden"])
def test_withheld_fixes_fall_inside_the_95_percent_ellipse(request, name):
    surprises = withheld_surprises(
        *request.getfixturevalue(name), withheld=lambda time: time % 10 >= 6
    )
    inside = np.mean(surprises < INSIDE_95)
    print(f"\n{name}: {inside:.3f} of {len(surprises)} inside; median {np.median(surprises):.2f}")
    assert len(surprises) > 150
    assert 0.90 <= inside <= 0.99


@pytest.mark.parametrize(
    ("scale", "named"), [(1.0, ""), (-1.0, "wrong way"), (57.3, "other units")]
)
def test_the_gnss_course_reveals_a_wrong_gyro(dresden, scale, named):
    (imu, fixes), check = dresden, GyroCheck()
    yaws = np.interp(fixes[:, 0], imu[1:, 0], np.cumsum(scale * imu[1:, 1] * np.diff(imu[:, 0])))
    for (time, east, north, _), yaw in zip(fixes, yaws, strict=True):
        check.add(time, np.array([east, north]), yaw)
        assert named or not check.problem
    assert named in check.problem


@pytest.mark.parametrize("rest", [0, 20])
def test_it_finds_its_heading_from_rest_or_on_the_move_and_ignores_a_jump(rest):
    ego, rng, heading = EgoFilter(), np.random.default_rng(0), 2.5
    for tick in range(100 * (rest + 20)):
        time = tick / 100
        speed, distance = (
            (min(2 * (t := max(time - rest, 0)), 10), t * t if t < 5 else 10 * t - 25)
            if rest
            else (10, 10 * time)
        )
        ego.predict(time, 0.003, 2.0 * (0 < speed < 10))
        ego.observe_speed(speed)
        truth = distance * np.array([np.cos(heading), np.sin(heading)])
        if tick % 10 == 0:
            ego.observe_fix(
                time, truth + rng.normal(0, 0.3, 2) + 40 * (time > rest + 18), 1.0, NO_ARM
            )
    assert ego.state[:2] == pytest.approx(truth, abs=1.0)
    assert ego.state[2] == pytest.approx(heading, abs=0.02)
