"""Mapping and localisation. Run with -s to see the figures."""

import numpy as np
import pytest
from kiss_icp.config import load_config as kiss_config
from kiss_icp.kiss_icp import KissICP
from pypcd4 import PointCloud

from fusion_node.map.matching import search, thinned
from fusion_node.map.node import THINNING, is_good
from fusion_node.map.store import Map
from guardian.config import load_config
from guardian.mapping import MapBuilder
from guardian.sim import navigation
from guardian.sim.node import Simulation
from guardian.sim.scenario import ActorPlan, load_scenario
from guardian.sim.truth import Truth
from guardian.suites.harness import simulated
from guardian_core import settings, topics
from guardian_core.car import Body
from guardian_core.clouds import cloud_points
from guardian_core.frames import Mounts, planar_pose
from guardian_core.odometry import RecentMotion
from guardian_core.stamps import seconds
from sensor_node.points import placed
from support import guardian_json, recorded

SEED = 21


def rms_of(errors):
    return np.sqrt(np.mean(np.abs(errors) ** 2))


def laying(track, onto):
    """The rigid motion that best lays one track of complex positions on another."""
    turn = np.exp(1j * np.angle(np.vdot(track - track.mean(), onto - onto.mean())))
    return lambda points: (points - track.mean()) * turn + onto.mean()


@pytest.mark.long
def test_kittis_odd_scans_are_found_in_a_map_of_the_even_ones(kitti_bag, kitti_run):
    mounts = Mounts()
    mounts.add(recorded(kitti_bag, topics.TF_STATIC)[0])
    lidar, config = mounts.to_base("lidar"), kiss_config(None)
    config.data.deskew = False
    peer, reference, builder, odd = KissICP(config), [], MapBuilder(), []
    odometry = recorded(kitti_run[0], topics.ODOMETRY)
    for number, cloud in enumerate(recorded(kitti_bag, topics.RAW_POINTS)):
        peer.register_frame(cloud_points(cloud).astype(float), np.array([]))
        reference.append(lidar @ peer.last_pose @ np.linalg.inv(lidar))
        points, motion, time = (
            placed(cloud_points(cloud), lidar, Body()),
            RecentMotion(),
            seconds(cloud.header.stamp),
        )
        motion.add(odometry[number])
        odd.append(points) if number % 2 else builder.add(time, points, motion.at(time).matrix())

    found, rng = [], np.random.default_rng(0)
    for points, truth in zip(odd, reference[1::2], strict=True):
        direction = rng.uniform(0, 2 * np.pi)
        guess = truth @ planar_pose(np.cos(direction), np.sin(direction), 0)
        match = search(builder.voxels, thinned(points, THINNING), guess, radius=1.2, turn=0)
        assert is_good(match), match
        found.append(complex(*match.pose[:2, 3]))

    # A map's frame is arbitrary, so its even poses are first laid on KISS-ICP's.
    theirs = np.array([complex(*pose[:2, 3]) for pose in reference])
    ours = np.array([complex(*pose[:2, 3]) for pose in builder.poses.values()])
    raw, rms = (
        rms_of(it - theirs[1::2])
        for it in (np.array(found), laying(ours, theirs[::2])(np.array(found)))
    )
    print(
        f"\nKITTI: RMS {rms:.3f} m; {raw:.3f} m with the two frames joined at the first scan only"
    )
    assert rms <= 0.05


@pytest.fixture(scope="module")
def mapped(tmp_path_factory):
    folder, scenario = (
        tmp_path_factory.mktemp("map"),
        load_scenario("traffic").model_copy(update={"duration": 20}),
    )
    settings.save(scenario, folder / "scenario.yaml")
    guardian_json(
        "sim", folder / "scenario.yaml", "--seed", SEED, "--mode", "manual", "--out", folder / "run"
    )
    return folder, scenario, guardian_json("map", folder / "run", "--out", folder / "map")


def test_the_map_is_as_long_as_the_drive_and_its_cloud_opens(mapped):
    folder, _, info = mapped
    car = Truth.load(folder / "run").car
    assert info["length_m"] == pytest.approx(
        np.hypot(np.diff(car["x"]), np.diff(car["y"])).sum(), abs=3
    )
    normals = PointCloud.from_path(folder / "map/cloud.pcd").numpy(
        ("normal_x", "normal_y", "normal_z")
    )
    assert len(normals) > 1000
    assert np.linalg.norm(normals, axis=1) == pytest.approx(1, abs=1e-5)


def localise(folder, scenario, seed, seconds_driven):
    poses, reports = [], []

    def listen(topic, message, deliver):
        if topic == topics.TF and len(links := message.transforms) == 2:
            in_odom, odom = (
                planar_pose(
                    it.translation.x, it.translation.y, 2 * np.arctan2(it.rotation.z, it.rotation.w)
                )
                for it in (link.transform for link in links)
            )
            poses.append((seconds(links[0].header.stamp), complex(*(odom @ in_odom)[:2, 3])))
        if topic == topics.DIAGNOSTICS and message.status[0].name == "localiser":
            reports.append(message.status[0].message)
        deliver(message)

    with simulated(
        load_config(mode="manual", map=str(folder / "map")), Simulation(scenario, seed)
    ) as (runner, simulator):
        runner.intercept = listen
        runner.run(seconds_driven)
        return np.array(poses).T, simulator.truth().car, reports


def test_five_centimetres_with_poor_gnss_and_changed_traffic(mapped, monkeypatch):
    folder, scenario, _ = mapped
    monkeypatch.setattr(navigation, "FIX_DRIFT", 1.5)
    others = (
        ActorPlan(kind="car", at=60, offset=-3.4),
        ActorPlan(kind="car", at=150, offset=3.5, heading="oncoming", speed=9),
    )
    driver = scenario.driver.model_copy(update={"speed": 11, "steering_noise": 0.001})
    (times, ours), car, reports = localise(
        folder, scenario.model_copy(update={"actors": others, "driver": driver}), SEED, 18
    )

    # The map is its own frame: lay the mapping drive's true track on its corridor.
    first, corridor = Truth.load(folder / "run").car, Map.load(folder / "map").corridor
    corridor = corridor[:, 0, 3] + 1j * corridor[:, 1, 3]
    scans = [seconds(it.header.stamp) for it in recorded(folder / "run", topics.RAW_POINTS)][
        -len(corridor) :
    ]
    drove = np.interp(scans, first["time"], first["x"] + 1j * first["y"])
    settled = (times.real > times[0].real + 2) & (times.real < car["time"][-1])
    truth = laying(drove, corridor)(np.interp(times.real, car["time"], car["x"] + 1j * car["y"]))
    rms = rms_of((ours - truth)[settled])
    print(f"\nsimulator: RMS {rms:.3f} m")
    assert set(reports[2:]) == {"ok"}
    assert rms <= 0.05


def test_it_says_so_in_a_place_that_is_not_the_maps(mapped):
    folder, scenario, _ = mapped
    _, _, reports = localise(folder, scenario, SEED + 1, 5)
    assert "ok" not in reports
