"""Obstacles and tracks against KITTI's labels. Run with -s to see the figures."""

from itertools import pairwise

import numpy as np
import pypatchworkpp
import pytest

from guardian_core import topics
from guardian_core.car import Body
from guardian_core.clouds import cloud_points
from guardian_core.frames import Mounts, planar_pose, planar_rotation
from guardian_core.odometry import RecentMotion
from guardian_core.stamps import seconds
from kitti_labels import Labelled, object_frames, tracklets
from perception_node.lidar.ground import heights_above_ground
from perception_node.lidar.node import ObstacleParameters, find_obstacles
from sensor_node.points import placed
from support import recorded

LIDAR = planar_pose(0.76, 0, 0) + 1.73 * np.eye(4, k=1) * [0, 0, 0, 1]


def counts(label, points):
    return np.hypot(*label.bottom[:2]) < 40 and label.holds(points).sum() >= 10


def match(label, tracks):
    """The largest track centred on the label. A piece of a wall does not count as finding it."""
    centres = np.reshape([(it.x, it.y) for it in tracks], (-1, 2))
    inside = [
        it
        for it, held in zip(tracks, label.holds(centres, margin=0.4), strict=True)
        if held and it.id
    ]
    return max(inside, key=lambda it: it.length * it.height, default=None)


@pytest.fixture(scope="module")
def drive(kitti_bag, kitti_run, unpacked):
    """For each scan that has tracks: its number, time, points, labels, tracks and odometry pose."""
    mounts = Mounts()
    mounts.add(recorded(kitti_bag, topics.TF_STATIC)[0])
    labels = tracklets(
        next(unpacked("kitti/raw_*.tar.xz").glob("*/*_sync")), mounts.to_base("lidar")
    )
    tracks = {seconds(it.header.stamp): it.tracks for it in recorded(kitti_run[0], topics.TRACKS)}
    odometry, scans = recorded(kitti_run[0], topics.ODOMETRY), []
    for frame, cloud in enumerate(recorded(kitti_bag, topics.RAW_POINTS)):
        time, motion = seconds(cloud.header.stamp), RecentMotion()
        motion.add(odometry[frame])
        points = placed(cloud_points(cloud), mounts.to_base("lidar"), Body())
        scans.append((time, points, labels[frame], tracks.get(time, []), motion.at(time)))
    return scans


def test_labelled_road_users_are_found_and_keep_their_identity(drive):
    found, identities = [], {}
    for _, points, labels, tracks, _ in drive:
        for label in (it for it in labels if counts(it, points)):
            found.append(track := match(label, tracks))
            identities.setdefault(label.number, []).extend([track.id] if track else [])
    switches = sum(a != b for ids in identities.values() for a, b in pairwise(ids))
    print(f"\ndrive: found {sum(map(bool, found))} of {len(found)}, {switches} switches")
    assert np.mean([bool(it) for it in found]) >= 0.95
    assert switches <= 1


def test_velocities_agree_with_the_labels_and_parked_cars_stand_still(drive):
    errors, parked = [], []
    for before, (_, points, labels, tracks, motion), after in zip(
        drive, drive[2:], drive[4:], strict=False
    ):
        for label in (it for it in labels if counts(it, points)):
            ends = [
                (scan[4].matrix() @ (*it.bottom, 1))[:2]
                for scan in (before, after)
                for it in scan[2]
                if it.number == label.number
            ]
            if len(ends) == 2 and (track := match(label, tracks)):
                velocity = (
                    (ends[1] - ends[0]) / (after[0] - before[0]) @ planar_rotation(motion.yaw)
                )
                errors.append(np.hypot(*(velocity - (track.vx, track.vy))))
                parked += [np.hypot(track.vx, track.vy)] * int(np.hypot(*velocity) < 0.6)
    print(f"\nvelocity error {np.median(errors):.2f} m/s; parked, at most {max(parked):.2f}")
    assert np.median(errors) <= 0.5
    assert np.percentile(parked, 95) < 0.5


def test_nothing_false_appears_where_the_car_then_drives(drive, kitti_run):
    path = np.array(
        [
            (it.pose.pose.position.x, it.pose.pose.position.y)
            for it in recorded(kitti_run[0], topics.ODOMETRY)
        ]
    )
    false = []
    for frame, (_, _, labels, tracks, motion) in enumerate(drive):
        ahead = (path[frame:] - motion[:2]) @ planar_rotation(motion.yaw)
        for it in tracks:
            box = Labelled(
                0, "", np.array([it.x, it.y, 0]), it.yaw, (it.length, it.width, it.height)
            )
            real = any(label.holds(np.array([[it.x, it.y]]), margin=1.0) for label in labels)
            false += [(frame, it)] * int(
                box.holds(ahead, margin=Body().width / 2).any() and not real
            )
    assert [
        (frame, it.label, round(it.x, 1), round(it.y, 1), round(it.length, 1))
        for frame, it in false
    ] == []


def test_the_cyclist_is_called_one(drive):
    names = [
        track.label
        for _, _, labels, tracks, _ in drive
        for it in labels
        if it.kind == "Cyclist" and (track := match(it, tracks))
    ]
    assert names.count("cyclist") > 0.8 * len(names)


def test_road_users_are_found_in_single_frames(unpacked):
    found = []
    for scan, labels in object_frames(unpacked("kitti/object.tar.xz") / "object/training", LIDAR):
        points = placed(scan, LIDAR, Body())
        boxes = find_obstacles(points, ObstacleParameters()).boxes
        for label in (it for it in labels if counts(it, points)):
            found.append(label.holds(boxes[boxes[:, 7] == 0, :2], margin=0.4).any())
    print(f"\nobject frames: found {sum(found)} of {len(found)}")
    assert np.mean(found) >= 0.95


def test_the_ground_is_as_good_as_patchwork(unpacked):
    folder = unpacked("kitti/semantickitti.tar.xz") / "semantickitti"
    scan = np.fromfile(next(folder.glob("**/*.bin")), "<f4").reshape(-1, 4)
    classes = np.fromfile(next(folder.glob("**/*.label")), "<u4") & 0xFFFF

    def f1(ground):
        ground, truth = ground[classes > 1], np.isin(classes[classes > 1], (40, 44, 48, 72))
        return 2 * (ground & truth).sum() / (ground.sum() + truth.sum())

    peer = pypatchworkpp.patchworkpp(pypatchworkpp.Parameters())
    peer.estimateGround(scan)
    theirs = f1(np.isin(np.arange(len(scan)), peer.getGroundIndices()))
    ours = f1(heights_above_ground(scan[:, :3] + LIDAR[:3, 3].astype(np.float32)) < 0.2)
    print(f"\nground F1 {ours:.4f}, Patchwork++ {theirs:.4f}")
    assert ours >= theirs - 0.005
