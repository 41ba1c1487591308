"""From a scan to boxes, and from a scan to a place in a map."""

import itertools
import tempfile
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from fusion_node.map.matching import refine, thinned
from fusion_node.map.node import THINNING
from guardian.bags.reader import Bag
from guardian.bench.timing import Timing, median_ms, missing
from guardian.importers.kitti import import_kitti
from guardian.mapping import MapBuilder
from guardian.sim.lidar import SimulatedLidar
from guardian.sim.scenario import load_scenario
from guardian.sim.world import World
from guardian_core import topics
from guardian_core.car import Body
from guardian_core.clouds import cloud_points
from guardian_core.frames import planar_pose
from guardian_core.numeric import Floats
from guardian_core.rig import Lidar, Mount
from perception_node.lidar.node import ObstacleParameters, find_obstacles
from sensor_node.points import placed

SCANS = 20
SCAN_SPACING = 0.4  # m, about what KITTI's car covers
_LIDAR = Lidar(frame="lidar", mount=Mount(x=0.76, z=1.73), beams=64, columns=2600)


def time_lidar(data: Path) -> Iterator[Timing]:
    scans = _kitti_scans(data / "kitti") if (data / "kitti").is_dir() else _simulated_scans()
    source = "KITTI" if (data / "kitti").is_dir() else "simulated"
    name = f"{len(scans[0]):,} points to boxes ({source})"
    rng = np.random.default_rng(0)
    tenfold = [
        np.repeat(it, 10, axis=0) + rng.normal(0, 0.02, (10 * len(it), 3)).astype(np.float32)
        for it in scans[:3]
    ]
    large_ms, small_ms = median_ms(_each(tenfold, _boxes), _each(scans[:3], _boxes), calls=3)
    yield Timing(
        f"{len(tenfold[0]):,} points to boxes",
        large_ms,
        "ours on a tenth of them, times 12",
        12 * small_ms,
    )
    if not all(map(find_spec, ("pypatchworkpp", "open3d", "kiss_icp"))):
        yield missing(name, _each(scans, _boxes), "Patchwork++, Open3D and KISS-ICP")
        return
    from guardian.bench import lidar_peers

    for peer, run in (
        ("Patchwork++, the ground alone", lidar_peers.patchwork()),
        ("Open3D: voxels, plane, DBSCAN", lidar_peers.open3d_boxes),
    ):
        ours_ms, peer_ms = median_ms(_each(scans, _boxes), _each(scans, run), rounds=3, calls=10)
        yield Timing(name, ours_ms, peer, peer_ms)
    there_and_back = scans + scans[-2:0:-1]
    ours_ms, peer_ms = median_ms(
        _each(there_and_back, _follower(scans)),
        _each(there_and_back, lidar_peers.kiss_icp()),
        rounds=3,
    )
    yield Timing(f"scan to a pose in a map ({source})", ours_ms, "KISS-ICP", peer_ms)


def _each(scans: list[Floats], run: Callable[[Floats], object]) -> Callable[[], object]:
    stream = itertools.cycle(scans)
    return lambda: run(next(stream))


def _in_base(scan: Floats) -> Floats:
    return placed(scan, _LIDAR.to_base(), Body())


def _boxes(scan: Floats) -> object:
    return find_obstacles(_in_base(scan), ObstacleParameters())


def _follower(scans: list[Floats]) -> Callable[[Floats], object]:
    builder = MapBuilder()
    for number, scan in enumerate(scans):
        builder.add(number, _in_base(scan), planar_pose(SCAN_SPACING * number, 0.0, 0.0))
    pose = np.eye(4)

    def follow(scan: Floats) -> None:
        pose[:] = refine(builder.voxels, thinned(_in_base(scan), THINNING), pose).pose

    return follow


def _kitti_scans(source: Path) -> list[Floats]:
    with tempfile.TemporaryDirectory() as folder:
        import_kitti(source, Path(folder) / "bag")
        with Bag([Path(folder) / "bag"]) as bag:
            return [
                cloud_points(it) for it in itertools.islice(bag.messages(topics.RAW_POINTS), SCANS)
            ]


def _simulated_scans() -> list[Floats]:
    rng = np.random.default_rng(0)
    world = World(load_scenario("traffic"), rng)
    lidar = SimulatedLidar(_LIDAR, world, False, rng)
    return [
        lidar.scan(planar_pose(*world.road.lane_pose(SCAN_SPACING * it))) for it in range(SCANS)
    ]
