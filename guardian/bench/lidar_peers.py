"""What a user would pick instead, each on one thread with its usual settings."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import open3d
import pypatchworkpp
from kiss_icp.config import load_config
from kiss_icp.kiss_icp import KissICP

from guardian_core.numeric import Floats


def patchwork() -> Callable[[Floats], object]:
    parameters = pypatchworkpp.Parameters()
    parameters.enable_RNR = False  # it needs intensities, and only costs time
    with _quiet():
        estimator = pypatchworkpp.patchworkpp(parameters)
    return estimator.estimateGround


def open3d_boxes(scan: Floats) -> object:
    points = open3d.utility.Vector3dVector(scan.astype(float))
    cloud = open3d.geometry.PointCloud(points).voxel_down_sample(0.2)
    _, ground = cloud.segment_plane(0.2, 3, 100)
    return cloud.select_by_index(ground, invert=True).cluster_dbscan(0.5, 5)


def kiss_icp() -> Callable[[Floats], object]:
    config = load_config(None)
    config.data.deskew, config.registration.max_num_threads = False, 1
    odometry = KissICP(config)
    return lambda scan: odometry.register_frame(scan.astype(float), np.empty(0))


@contextmanager
def _quiet() -> Iterator[None]:
    """Sends a C++ library's greeting to standard error, so that it does not spoil `--json`."""
    saved = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    try:
        yield
    finally:
        os.dup2(saved, sys.stdout.fileno())
        os.close(saved)
