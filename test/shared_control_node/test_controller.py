import math
from dataclasses import replace

import numpy as np
import piqp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from guardian_core import messages as msg
from guardian_core.car import Authority, Car
from guardian_core.frames import planar_pose, yaw_quaternion
from guardian_core.modes import Mode
from shared_control_node import forecast as fc
from shared_control_node.beliefs import RoadCondition, Signs
from shared_control_node.controller import Controller, ControlParameters
from shared_control_node.forecast import ROAD_SIGMAS, track_rows
from shared_control_node.road import Limit, Road
from shared_control_node.route import Route
from shared_control_node.situation import Command, Ego, Guidance, Situation

BUMPER = Car().body.front
LINES = Limit(1, 1.75, 25, False), Limit(-1, -1.75, 25, False)
ROAD = Road(0.0, 0.0, (*LINES, Limit(1, 5.75, 40, True), Limit(-1, -2.25, 40, True)))


def track(
    gap, y=0.0, vx=0.0, vy=0.0, length=4.0, width=1.8, sigma=0.05, existence=1.0, braking=0.0
):
    shape, covariance = (length, width, 1.5), np.diag([sigma**2, sigma**2, 0, 0]).ravel()
    x = BUMPER + gap + length / 2
    return msg.Track(1, x, y, 0.0, vx, vy, -braking, *shape, covariance, existence, 1.0, "")


def manoeuvre(mean, weight=1.0):
    return msg.SteeringMode(
        weight, mean, 0.0006, mean - 0.001, mean + 0.001, mean - 0.002, mean + 0.002
    )


def decide(
    tracks=(),
    modes=(0.0,),
    driver=(0.0, 0.0),
    speed=14.0,
    mode=Mode.PARALLEL,
    seconds=0.1,
    controller=None,
    signs=(),
    **rest,
):
    """The last decision, after so long in one situation."""
    controller = controller or Controller(ControlParameters(), Car())
    rows = None if tracks is None else track_rows(tracks)
    offered = modes and [manoeuvre(mean, 1 / len(modes)) for mean in modes]
    controller.clock = getattr(controller, "clock", 0.0)
    for _ in range(round(10 * seconds)):
        controller.clock += 0.1
        ego, command = Ego(speed, driver[0]), Command(*driver)
        situation = Situation(controller.clock, ego, command, rows, offered, **rest)
        choice = controller.decide(mode, situation)
        controller.observe(situation, Signs(*signs), True, True)
    return choice


def acts(choice):
    return tuple(it is not None for it in choice.verdict.changes)


def braking(choice):
    return choice.verdict.changes.acceleration


def test_the_evidence_of_grazing_is_the_gaussian_tail_times_existence():
    other = track(10, y=2.2, sigma=0.4, existence=0.8)
    sigma = math.hypot(0.4, ROAD_SIGMAS[0] * other.x, ROAD_SIGMAS[1] * other.x**2 / 2)
    expected = 0.8 * norm.sf((2.2 - 0.9 - 0.88) / sigma)
    assert decide([other]).verdict.audit.evidence == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("speed", [5.0, 14.0, 25.0])
def test_it_brakes_only_once_a_firm_stop_would_otherwise_be_too_long_and_no_harder_than_that(speed):
    needed = 1.0 + 0.48 * speed + speed**2 / (2 * 0.7 * RoadCondition().grip)
    assert acts(decide([track(needed + 1)], speed=speed)) == (False, False)
    gap = needed - 0.5 - 0.05 * speed
    just_enough = speed**2 / (2 * (gap - 1.0 - 0.28 * speed))
    assert braking(decide([track(gap)], speed=speed)) == pytest.approx(-just_enough, rel=0.25)


def test_it_brakes_sooner_with_weak_brakes_on_a_wet_road_or_behind_a_car_that_is_braking():
    weak = Controller(ControlParameters(), Car(authority=Authority(braking=3.5)))
    assert acts(decide([track(27)], seconds=3)) == (False, False)
    assert braking(decide([track(27)], controller=weak)) == -3.5
    assert acts(decide([track(27)], seconds=3, signs=(1.0, 15.0))) == (False, True)
    assert acts(decide([track(7, vx=13)])) == (False, False)
    assert acts(decide([track(7, vx=13, braking=7)])) == (False, True)


def test_when_nothing_is_safe_it_brakes_as_hard_as_it_can():
    choice = decide([track(5)])
    assert braking(choice) == -choice.verdict.audit.grip
    assert "least harm" in choice.verdict.audit.constraint


def test_when_the_solver_fails_a_manoeuvre_known_to_be_safe_goes_out(monkeypatch):
    gentlest = braking(decide([track(22)]))
    monkeypatch.setattr(piqp, "PIQP_SOLVED", None)
    assert braking(decide([track(22)])) < gentlest < -4


@pytest.mark.parametrize(
    ("other", "brakes"),
    [
        (track(15, y=-2.4), False),
        (track(15, vx=14), False),
        (track(-12, vx=20), False),
        (track(30, y=3.5, vx=-14), False),
        (track(30, y=-0.5, vx=-14, vy=3), False),
        (track(17, y=-2.0, vy=1.5, length=0.5, width=0.5), True),
        (track(15, y=-6.0, vy=1.5, length=0.5, width=0.5), False),
        (track(20, existence=0.1), False),
    ],
    ids=[
        "parked",
        "leading",
        "following",
        "oncoming",
        "round a bend",
        "stepping out",
        "will pass behind",
        "doubtful",
    ],
)
def test_what_is_worth_braking_for(other, brakes):
    assert acts(decide([other])) == (False, brakes)


def test_too_late_to_stop_it_swerves_but_never_into_somebody_else():
    stopped = track(22, y=-0.6)
    swerve = decide([stopped], speed=22, road=ROAD)
    assert swerve.verdict.changes.curvature > 0.002
    traffic = [track(gap, y=2.2, vx=vx) for gap, vx in ((-4, 22), (-9, 22), (14, 0))]
    boxed_in = decide([stopped, *traffic], speed=22, road=ROAD)
    assert braking(boxed_in) < -7
    assert abs(boxed_in.verdict.changes.curvature or 0) < 0.002
    assert acts(decide([stopped], speed=22)) == (False, True)  # where it cannot see the road


def test_a_lapsing_driver_is_warned_before_it_is_time_to_act():
    weak = Controller(ControlParameters(), Car())
    choice = decide([track(12, vx=5.5)], seconds=1, controller=weak)
    assert (choice.verdict.warn, acts(choice)) == (True, (False, False))


def test_the_action_is_the_one_with_the_greatest_utility_and_the_table_changes_it():
    audit = decide([track(22)]).verdict.audit
    assert max(audit.options, key=lambda it: it.utility).action == audit.action == "brake"
    reluctant = Controller(ControlParameters(utilities={"brake": -1000}), Car())
    assert acts(decide([track(22)], controller=reluctant)) == (False, False)


def test_bounds_alone_correct_a_drift_only_as_far_as_they_must_and_only_if_it_lasts():
    assert 0.007 < decide(modes=(0.01,), seconds=0.5).verdict.changes.curvature < 0.0095
    assert acts(decide(modes=(0.01,), seconds=0.1)) == (False, False)


@pytest.mark.parametrize(
    "excuse",
    [
        {"modes": (-0.03, 0.0, 0.01)},
        {"signal": 1},
        {"modes": None},
        {"doubt": 0.004},
        {"speed": 2.0},
        {"road": Road(0.0, 0.0, (Limit(1, 5.0, 25, False),))},
        {"tracks": [track(22, y=-0.5)]},
        {"may_steer": False},
    ],
    ids=[
        "takes an exit",
        "signals",
        "no trust",
        "doubt",
        "parks",
        "wide lane",
        "swerves",
        "holds the wheel",
    ],
)
def test_a_driver_with_a_reason_is_not_fought(excuse):
    assert acts(decide(driver=(0.01, 0.0), seconds=1)) == (True, False)
    assert acts(decide(driver=(0.01, 0.0), seconds=1, **excuse)) == (False, False)


def test_a_driver_who_has_taken_the_wheel_keeps_it_until_they_are_back_on_course():
    controller = Controller(ControlParameters(), Car())

    def steers(curvature, seconds, **rest):
        return acts(
            decide(driver=(curvature, 0.0), seconds=seconds, controller=controller, **rest)
        )[0]

    assert steers(0.01, 1)
    assert not steers(0.01, 0.2, may_steer=False)
    assert not steers(0.01, 5)
    assert not steers(0.0, 2)
    assert steers(0.01, 2)


def test_each_axis_goes_back_to_the_driver_gradually():
    controller = Controller(ControlParameters(), Car())
    hardest = braking(decide([track(5)], controller=controller))
    eased = [braking(decide(controller=controller)) for _ in range(8)]
    assert np.diff([hardest, *eased[:6]]) == pytest.approx(1.2)
    assert eased[-1] is None


def test_missing_tracks_are_not_a_clear_road():
    blind = decide(tracks=None, modes=None)
    assert (blind.armed, math.isnan(blind.verdict.collision_probability)) == (False, True)
    assert braking(decide(tracks=None, mode=Mode.COMPUTER)) == -3


def test_computer_mode_keeps_a_gap_and_slows_for_bends_and_for_the_end_of_the_route():
    def acceleration(**situation):
        return braking(decide(mode=Mode.COMPUTER, speed=10.0, **situation))

    assert acceleration() > 0.5
    assert acceleration(tracks=[track(12, vx=10)]) < -1
    assert acceleration(modes=(0.04,)) < -1
    assert acceleration(guidance=Guidance(0.0, 0.0, False, 0.05, 500)) < -1
    assert acceleration(guidance=Guidance(0.0, 0.0, False, 0.0, 20)) < -1


@pytest.mark.parametrize(
    ("exit_at", "curvature"), [((10, 50), 0.08), ((60, 0), 0.0), ((10, -50), -0.1)]
)
def test_computer_mode_picks_the_mode_that_agrees_with_the_route(exit_at, curvature):
    poses = [
        msg.Pose(msg.Point(x, y, 0), yaw_quaternion(0)) for x, y in ((-50, 0), (10, 0), exit_at)
    ]
    route = Route(msg.Path(None, [msg.PoseStamped(None, it) for it in poses]))
    guidance = route.guidance(planar_pose(0, 1.5, 0), 5.0, exact=False)
    choice = decide(mode=Mode.COMPUTER, speed=5.0, modes=(-0.1, 0.0, 0.08), guidance=guidance)
    assert choice.verdict.changes.curvature == curvature
    assert route.guidance(planar_pose(-20, 30, 0), 5.0, exact=False) is None


@given(
    st.floats(0, 35),
    st.lists(
        st.tuples(st.floats(-10, 60), st.floats(-5, 5), st.floats(-15, 15), st.floats(-3, 3)),
        max_size=4,
    ),
    st.tuples(st.floats(-0.05, 0.05), st.floats(-9, 3)),
    st.sampled_from([Mode.MANUAL, Mode.PARALLEL]),
)
def test_it_never_adds_speed_nor_exceeds_its_authority_nor_acts_in_manual_mode(
    speed, others, driver, mode
):
    tracks = [track(*it) for it in others]
    curvature, acceleration = decide(
        tracks, driver=driver, speed=speed, mode=mode, road=ROAD
    ).verdict.changes
    assert mode is Mode.PARALLEL or (curvature, acceleration) == (None, None)
    assert acceleration is None or -9 <= acceleration < driver[1]
    assert curvature is None or abs(curvature) * speed**2 < 6.01


def perhaps_moving(chance, vy, gap=20.0, y=-3.2):
    """As the tracker reports a parked car whose box has jumped: both cases in one Gaussian."""
    it = track(gap, y=y, vy=chance * vy)
    it.covariance[15] = chance * 0.3**2 + chance * (1 - chance) * vy**2
    return replace(it, moving=chance)


def test_a_track_that_may_be_moving_is_planned_for_as_both():
    still, moving = fc.hypotheses(track_rows([perhaps_moving(0.3, 2.0)]))
    columns = [fc.EXISTENCE, fc.VY, fc.Y_SPREAD + 2]
    assert still[columns] == pytest.approx([0.7, 0.0, 0.0])
    assert moving[columns] == pytest.approx([0.3, 2.0, 0.3**2])


@pytest.mark.parametrize("chance", [0.02, 0.1, 0.4])
def test_what_is_clear_if_still_is_no_likelier_to_be_hit_than_to_be_moving(chance):
    evidence = decide([perhaps_moving(chance, 4.0, gap=10.0)], road=ROAD).verdict.audit.evidence
    assert evidence == pytest.approx(chance, abs=0.03)
