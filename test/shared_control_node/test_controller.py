import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from guardian_core import messages as msg
from guardian_core.car import Car
from guardian_core.modes import Mode
from shared_control_node.controller import Controller, ControlParameters
from shared_control_node.risk import Outline, Plan, along_arc, collision_probability, track_rows
from shared_control_node.situation import Command, Situation

BUMPER = Car().body.front


def track(gap, y=0.0, vx=0.0, vy=0.0, length=4.0, width=1.8, sigma=0.05, existence=1.0):
    covariance = np.diag([sigma**2, sigma**2, 0, 0]).ravel()
    return msg.Track(
        1, BUMPER + gap + length / 2, y, 0.0, vx, vy, length, width, 1.5, covariance, existence, ""
    )


def manoeuvre(mean, weight=1.0):
    return msg.SteeringMode(weight, mean, 0.0006, mean - 0.001, mean + 0.001)


def lane(half_width):
    return msg.Boundaries(
        None,
        *(msg.Boundary(True, side * half_width, 0, 0, 0, np.zeros(16), 30) for side in (1, -1)),
    )


def decide(
    tracks=(),
    modes=(0.0,),
    driver=(0.0, 0.0),
    speed=14.0,
    mode=Mode.PARALLEL,
    seconds=0.5,
    signalling=False,
    lane=None,
):
    controller, rows = (
        Controller(ControlParameters(), Car()),
        None if tracks is None else track_rows(tracks),
    )
    offered = modes and [manoeuvre(mean, 1 / len(modes)) for mean in modes]
    for time in np.arange(0, seconds, 0.05):
        choice = controller.decide(
            mode, Situation(time, speed, Command(*driver), signalling, offered, rows, lane)
        )
    return choice


def acts(choice):
    return choice.steering.curvature is not None, choice.acceleration is not None


def test_the_probability_of_grazing_is_the_gaussian_tail_times_existence():
    outline = Outline(BUMPER, BUMPER, 0.9)
    arc = along_arc(track_rows([track(10, y=2.2, sigma=0.4, existence=0.8)]), 0.0, outline)
    assert collision_probability(arc, 10.0, Plan(0.0, 0.0, 0.0), outline) == pytest.approx(
        0.8 * norm.sf(1), abs=0.002
    )


@pytest.mark.parametrize("speed", [5.0, 14.0, 25.0])
def test_it_brakes_only_once_a_firm_stop_would_otherwise_be_too_long(speed):
    needed = 1.0 + 0.3 * speed + speed**2 / (2 * 6.3)
    assert acts(decide([track(needed + 0.5)], speed=speed)) == (False, False)
    assert -6.3 < decide([track(needed - 0.3)], speed=speed).acceleration <= 0


def test_when_nothing_is_safe_it_brakes_as_hard_as_it_may():
    assert decide([track(5)]).acceleration == -9


@pytest.mark.parametrize(
    ("other", "brakes"),
    [
        (track(15, y=-2.4), False),
        (track(15, vx=14), False),
        (track(30, y=3.5, vx=-14), False),
        (track(15, y=-2.0, vy=1.5, length=0.5, width=0.5), True),
        (track(15, y=-6.0, vy=1.5, length=0.5, width=0.5), False),
        (track(15, existence=0.2), False),
    ],
    ids=["parked", "leading", "oncoming", "stepping out", "will pass behind", "doubtful"],
)
def test_what_is_worth_braking_for(other, brakes):
    assert acts(decide([other])) == (False, brakes)


def test_a_lane_that_would_just_miss_someone_is_no_reason_not_to_brake():
    walker = track(15, y=0.6, length=0.5, width=0.5)
    assert acts(decide([walker], modes=(-0.005,), seconds=0.1)) == (False, True)
    assert acts(decide([walker], modes=(-0.02,), seconds=0.1)) == (False, False)


def test_a_drift_is_corrected_only_as_far_as_the_nearest_bound_and_only_if_it_lasts():
    assert 0.007 < decide(modes=(0.01,)).steering.curvature < 0.009
    assert acts(decide(modes=(0.01,), seconds=0.2)) == (False, False)


@pytest.mark.parametrize(
    "excuse",
    [
        {"modes": (-0.03, 0.0, 0.01)},
        {"signalling": True},
        {"modes": None},
        {"speed": 2.0},
        {"lane": lane(5.0)},
        {"tracks": [track(32, y=-0.5)]},
    ],
    ids=["takes an exit", "signals", "no trust", "parks", "stays in a wide lane", "swerves"],
)
def test_a_driver_with_a_reason_is_not_fought(excuse):
    assert acts(decide(driver=(0.01, 0.0), lane=lane(1.75))) == (True, False)
    assert acts(decide(driver=(0.01, 0.0), **excuse)) == (False, False)


def test_missing_tracks_are_not_a_clear_road():
    blind = decide(tracks=None, modes=None)
    assert (blind.armed, math.isnan(blind.risk)) == (False, True)
    assert decide(tracks=None, mode=Mode.COMPUTER).acceleration == -3


def test_computer_mode_keeps_a_gap_and_slows_for_bends():
    def acceleration(**situation):
        return decide(mode=Mode.COMPUTER, speed=10.0, **situation).acceleration

    assert acceleration() > 0.5
    assert acceleration(tracks=[track(12, vx=10)]) < -1
    assert acceleration(modes=(0.04,)) < -1


@given(
    st.floats(0, 35),
    st.floats(0, 60),
    st.floats(-5, 5),
    st.floats(-9, 3),
    st.sampled_from([Mode.MANUAL, Mode.PARALLEL]),
)
def test_it_never_adds_speed_and_never_acts_in_manual_mode(speed, gap, y, request, mode):
    choice = decide([track(gap, y)], driver=(0.0, request), speed=speed, mode=mode, seconds=0.1)
    assert choice.acceleration is None or (
        mode is Mode.PARALLEL and -9 <= choice.acceleration < request
    )
