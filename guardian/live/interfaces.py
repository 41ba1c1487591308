"""Builds the message packages that a pip-installed ROS 2 lacks, once, into the user's cache."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from guardian_core.errors import InputError
from guardian_core.settings import SHARE

CACHE = user_cache_path("guardian")
_OURS = SHARE / "interfaces"
_TF_MESSAGE = "geometry_msgs/TransformStamped[] transforms\n"


class NoRosError(InputError):
    """The live runner cannot start on this machine."""


def message_prefixes() -> list[Path]:
    """Install prefixes to add to the search paths; none where the packages are there already."""
    if not find_spec("rclpy"):
        raise NoRosError("ROS 2 is not installed; source it, or install guardian's [ros] extra")
    return [_built(package) for package in _lacking()]


def are_built() -> bool:
    has_ros = bool(find_spec("rclpy"))
    return has_ros and all((_prefix(package) / "complete").exists() for package in _lacking())


def _lacking() -> list[str]:
    return [package for package in ("guardian_msgs", "tf2_msgs") if not find_spec(package)]


def build_environment() -> dict[str, str]:
    """What CMake, or colcon, needs to find the ROS 2 wheels."""
    search = {
        "AMENT_PREFIX_PATH": sys.prefix,
        "CMAKE_PREFIX_PATH": sys.prefix,
        "PATH": sysconfig.get_path("scripts"),
    }
    return dict(os.environ) | {name: prepended(name, [path]) for name, path in search.items()}


def cmake_options() -> list[str]:
    return [
        "-DBUILD_TESTING=OFF",
        f"-DPython3_EXECUTABLE={sys.executable}",
        "-DCMAKE_INSTALL_RPATH=$ORIGIN",
        f"-DCMAKE_PROJECT_INCLUDE={Path(__file__).with_name('wheel_includes.cmake')}",
    ]


def prepended(variable: str, paths: list[str]) -> str:
    return os.pathsep.join(filter(None, [*paths, os.environ.get(variable)]))


def _sources(package: str) -> dict[str, str]:
    """tf2_msgs is our own package's recipe with its one message and its dependency swapped in."""
    files = [_OURS / "CMakeLists.txt", _OURS / "package.xml"]
    if package == "guardian_msgs":
        return {
            str(it.relative_to(_OURS)): it.read_text()
            for it in [*files, *sorted(_OURS.glob("*/*"))]
        }
    renamed = {
        it.name: it.read_text()
        .replace("guardian_msgs", package)
        .replace("std_msgs", "geometry_msgs")
        for it in files
    }
    return renamed | {"msg/TFMessage.msg": _TF_MESSAGE}


def _prefix(package: str) -> Path:
    identity = _sources(package), sys.prefix, sys.version
    return CACHE / f"{package}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}"


def _built(package: str) -> Path:
    prefix = _prefix(package)
    with FileLock(CACHE / "interfaces.lock"):
        if not (prefix / "complete").exists():
            print(f"Building {package} for ROS 2. This happens once.", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            _build(_sources(package), prefix)
            (prefix / "complete").touch()
    return prefix


def _build(sources: dict[str, str], prefix: Path) -> None:
    log = CACHE / "interfaces.log"
    with tempfile.TemporaryDirectory() as folder, log.open("w") as output:
        for name, text in sources.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        configure = [
            "cmake",
            "-GNinja",
            "-Bbuild",
            f"-DCMAKE_INSTALL_PREFIX={prefix}",
            *cmake_options(),
        ]
        try:
            for command in (configure, ["cmake", "--build", "build", "--target", "install"]):
                subprocess.run(
                    command,
                    cwd=folder,
                    env=build_environment(),
                    stdout=output,
                    stderr=output,
                    check=True,
                )
        except (OSError, subprocess.CalledProcessError):
            raise NoRosError(
                f"the ROS 2 messages did not build (see {log}); install g++ and Python's headers"
            ) from None
