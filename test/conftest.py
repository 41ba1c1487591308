import os
import shutil
import tarfile
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The real recordings, which are not ours to pass on."""
    folder = Path(os.environ.get("GUARDIAN_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"the recordings are not in {folder}; set GUARDIAN_DATA")
    return folder


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "install Chromium, as `make test` does where it may"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def unpacked(data, tmp_path_factory):
    """A folder with the named archives of the recordings unpacked in it."""
    folder, done = tmp_path_factory.mktemp("unpacked"), set()

    def unpack(pattern):
        for archive in set(data.glob(pattern)) - done:
            with tarfile.open(archive) as tar:
                tar.extractall(folder, filter="data")
            done.add(archive)
        return folder

    return unpack


@pytest.fixture(scope="session")
def kitti_bag(data, unpacked, tmp_path_factory):
    from support import guardian_json

    bag, video = tmp_path_factory.mktemp("kitti") / "bag", data / "kitti/raw_0005_image_02.mp4"
    guardian_json(
        "import",
        "kitti",
        unpacked("kitti/raw_*.tar.xz") / "2011_09_26",
        "--video",
        video,
        "--out",
        bag,
    )
    return bag


@pytest.fixture(scope="session")
def kitti_run(kitti_bag):
    from support import guardian_json

    run = kitti_bag.with_name("run")
    return run, guardian_json("replay", kitti_bag, "--out", run)


@pytest.fixture(scope="session")
def comma_bag(data, tmp_path_factory):
    from support import guardian_json

    bag = tmp_path_factory.mktemp("comma") / "bag"
    guardian_json("import", "comma2k19", data / "nav/comma2k19_rav4.tar.xz", "--out", bag)
    return bag


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that neither core is left to finish alone."""
    slow = "test_training", "test_guarding", "test_calibration", "test_simulation", "test_map"
    items.sort(key=lambda it: it.path.stem not in slow)
