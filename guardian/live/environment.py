"""The DDS domain and the environment in which every live process starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from guardian.config import Network
from guardian.live.forks import loader_environment
from guardian.live.interfaces import CACHE
from guardian_core.errors import InputError
from guardian_core.settings import CONFIG

DESK_DOMAINS = range(90, 102)
"""Simulations and replays run in these, and a car never does, so they cannot hear each other."""


@contextmanager
def desk_domain(network: Network) -> Iterator[int]:
    """The configured domain, or else the first that no other run on this machine is using."""
    if network.domain is not None and network.domain not in DESK_DOMAINS:
        raise InputError(
            "network.domain: simulations and replays run in 90 to 101; choose one or leave it out"
        )
    for domain in DESK_DOMAINS if network.domain is None else [network.domain]:
        try:
            held = FileLock(CACHE / f"domain-{domain}.lock").acquire(timeout=0)
        except Timeout:
            continue
        with held:
            yield domain
        return
    raise InputError("the DDS domain is in use by another run; stop that, or change network.domain")


def car_domain(network: Network) -> int:
    domain = (
        network.domain if network.domain is not None else int(os.environ.get("ROS_DOMAIN_ID") or 0)
    )
    if domain in DESK_DOMAINS:
        raise InputError(
            f"DDS domain {domain} is kept for simulations and replays; set network.domain below 90"
        )
    return domain


def ros_environment(domain: int, loopback_only: bool = True) -> dict[str, str]:
    profile = str(CONFIG / "dds" / ("loopback.xml" if loopback_only else "network.xml"))
    humble = os.environ.get("ROS_DISTRO") == "humble"
    older = humble or os.environ.get("ROS_DISTRO") in ("iron", "jazzy")
    return dict(os.environ) | {
        "ROS_DOMAIN_ID": str(domain),
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST" if loopback_only else "SUBNET",
        **({"ROS_LOCALHOST_ONLY": str(int(loopback_only))} if humble else {}),
        **({"ROS_STATIC_PEERS": "", "ROS_DISCOVERY_SERVER": ""} if loopback_only else {}),
        "FASTRTPS_DEFAULT_PROFILES_FILE" if older else "FASTDDS_DEFAULT_PROFILES_FILE": profile,
        **loader_environment(),
    }
