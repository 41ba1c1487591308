"""Signs, from pixels to what applies."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from guardian.importers.camera_log import Video
from guardian.sim.scenario import Scenario, SignPlan
from guardian.sim.signs import face_of
from guardian.suites.signs import OTHERS, advice
from guardian_core.odometry import Motion
from perception_node.objects.detector import scaled
from perception_node.objects.sign_memory import SignMemory
from perception_node.objects.sign_reader import STOP, read_signs

INF = math.inf


def says(size, **plan):
    face = face_of(SignPlan(at=0, **plan))
    face = scaled(np.where(face[:, :, 3:], face[:, :, :3], 90).astype(np.uint8), size**2)
    return [
        it.says for it in read_signs(np.pad(face, ((9, 9), (9, 9), (0, 0)), constant_values=90))
    ]


@pytest.mark.parametrize("size", [32, 70])
def test_every_limit_and_stop_is_read_and_other_round_red_signs_are_not(size):
    limits = range(10, 140, 10)
    assert [says(size, kind="limit", limit=it) for it in limits] == [[it] for it in limits]
    assert says(size, kind="stop") == [STOP]
    assert [says(size, kind=it) for it in OTHERS] == [[]] * len(OTHERS)


@given(st.integers(1, 90), st.integers(1, 90), st.integers(0, 999))
def test_red_noise_of_any_size_says_nothing(height, width, seed):
    frame = np.random.default_rng(seed).integers(0, (150, 150, 256), (height, width, 3), np.uint8)
    frame[[0, -1]] = frame[:, [0, -1]] = 0
    assert read_signs(frame) == []


def test_the_only_reading_in_the_kitti_drive_is_its_thirty_sign(data):
    frames = Video(data / "kitti/raw_0005_image_02.mp4").frames()
    read = [(n, it.says) for n, (_, frame) in enumerate(frames) for it in read_signs(frame)]
    assert len(read) >= 3
    assert all(40 < number < 70 and it == 30 for number, it in read)


def drive(signs, end=100, kerb_side=-1):
    """The advice at each metre. A sign is what it says, x, y, size and where it is seen from."""
    memory, said = SignMemory(kerb_side, 200.0), []
    for x in range(end):
        camera = np.array([x, 0.0])
        for what, along, left, size, seen in signs:
            if x in seen:
                ray = np.array([along(x) if callable(along) else along, left]) - camera
                memory.see(what, x / 10, 0.0, camera, ray / size)
        said.append(memory.advise(x / 10, Motion(x, 0, 0, 10, 0)))
    return said


@pytest.mark.parametrize("size", [0.45, 0.9])
def test_a_stop_sign_of_any_size_is_placed_and_counts_until_it_is_passed(size):
    said = drive([(STOP, 50, -3, size, range(15, 42))])
    assert said[45] == (INF, pytest.approx(5, abs=0.4))
    assert said[16] == said[51] == (INF, INF)


def test_a_lower_limit_counts_at_once_a_higher_once_passed_and_neither_for_ever():
    signs = [(50, 40), (80, 90), (30, 140)]
    said = drive([(it, x, -3, 0.6, range(x - 30, x - 8)) for it, x in signs], end=350)
    assert [said[x][0] for x in (5, 30, 85, 95, 130, 330, 345)] == [INF, 50, 50, 80, 30, 30, INF]


def test_a_number_misread_from_afar_is_outvoted():
    said = drive([(30, 50, -3, 0.6, range(10, 18)), (80, 50, -3, 0.6, range(18, 42))])
    assert said[45][0] == said[60][0] == 80


@pytest.mark.parametrize(
    "sign",
    [
        pytest.param((STOP, 50, -3, 0.75, [30]), id="one frame"),
        pytest.param((STOP, 50, -3, 0.75, [30, 36]), id="two frames"),
        pytest.param((30, 50, 6, 0.6, range(15, 40)), id="across the road"),
        pytest.param((30, 50, -12, 0.6, range(15, 35)), id="on a parallel road"),
        pytest.param((80, lambda x: x + 10, -1, 0.2, range(99)), id="on the lorry ahead"),
        pytest.param((80, lambda x: 0.9 * x + 12, -1, 0.2, range(80)), id="on a slower lorry"),
        pytest.param((STOP, 50, -5, 3.0, range(15, 40)), id="on a hoarding"),
    ],
)
def test_near_misses_stay_silent(sign):
    assert set(drive([sign])) == {(INF, INF)}


def test_where_traffic_keeps_left_so_do_its_signs():
    assert drive([(30, 50, 3, 0.6, range(15, 40))], kerb_side=1)[60][0] == 30


def test_a_simulated_drive_reads_its_own_signs_and_not_those_of_oncoming_traffic():
    signs = [
        {"kind": "limit", "limit": 20, "at": 30, "oncoming": True, "offset": -2.5},
        {"kind": "limit", "limit": 60, "at": 40},
        {"kind": "stop", "at": 65},
    ]
    road = {"pieces": [{"straight": 100}]}
    rows = advice(Scenario(road=road, signs=signs, duration=3.8), seed=0)
    assert {it[1] for it in rows} == {INF, 60}
    x, limit, stop_distance = rows[-1]
    assert (limit, x + stop_distance) == (60, pytest.approx(65, abs=1.5))


def test_a_limit_sign_needs_its_number():
    with pytest.raises(ValidationError, match="give `limit`"):
        SignPlan(kind="limit", at=5)
