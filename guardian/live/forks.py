"""The one process that does the importing. Every worker is a fork of it, and shares its memory.

This module imports little, so that the fork server can be started before the supervisor has loaded.
"""

import os
from collections.abc import Mapping
from multiprocessing import forkserver, get_context

from guardian.live.interfaces import are_built, message_prefixes, prepended

PROCESSES = get_context("forkserver")


def loader_environment() -> dict[str, str]:
    """The variables that count only if they are set before a process starts."""
    prefixes = message_prefixes()
    packages = [str(path) for prefix in prefixes for path in prefix.glob("**/*-packages")]
    libraries = [str(prefix / "lib") for prefix in prefixes]
    return {
        # Otherwise each image and cloud gets fresh pages from the kernel: most of its cost.
        "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
        "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "OPENCV_FOR_THREADS_NUM": "1",
        "PYTHONPATH": prepended("PYTHONPATH", packages),
        "LD_LIBRARY_PATH": prepended("LD_LIBRARY_PATH", libraries),
    }


def start_early() -> None:
    """Where that takes no waiting. Whatever is wrong is reported when the run begins."""
    if are_built():
        start_server(loader_environment())


def start_server(environment: Mapping[str, str]) -> None:
    """It does nothing if the server is running."""
    ours = dict(os.environ)
    os.environ.update(environment)
    try:
        PROCESSES.set_forkserver_preload(["guardian.live.preload"])
        forkserver.ensure_running()
    finally:
        os.environ.clear()
        os.environ.update(ours)
