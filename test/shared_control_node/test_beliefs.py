import math

import pytest

from guardian_core.probability import ForwardFilter
from shared_control_node.beliefs import Beliefs, Conduct, RoadCondition, Signs
from shared_control_node.evidence import Detector, DetectorParameters


@pytest.mark.parametrize(("false_alarm_rate", "posterior"), [(0.1, 0.075), (0.01, 0.447)])
def test_bayes_rule_gives_the_textbook_values(false_alarm_rate, posterior):
    assert Detector(0.01, 0.8, false_alarm_rate).posterior(1.0) == pytest.approx(
        posterior, abs=5e-4
    )


def test_the_umbrella_world():
    rain, beliefs = ForwardFilter([0.5, 0.5], [[0.7, 0.3], [0.3, 0.7]]), []
    for _ in range(2):
        rain.step([0.9, 0.2])
        beliefs.append(rain.belief[0])
    assert beliefs == pytest.approx([0.818, 0.883], abs=5e-4)


def road_after(seconds, signs, acceleration=0.0):
    road = RoadCondition()
    for _ in range(10 * seconds):
        road.step(signs, 12.0, acceleration)
    return road


def test_wipers_show_a_wet_road_and_spinning_wheels_in_a_frost_an_icy_one():
    assert road_after(3, Signs(1.0, 15.0, 0.0)).wet > 0.95
    assert road_after(3, Signs(0.0, -3.0, 0.04), acceleration=1.0).icy > 0.95


@pytest.mark.parametrize(
    ("signs", "acceleration"),
    [
        (Signs(), 0.0),
        (Signs(0.0, -3.0, 0.0), 0.0),
        (Signs(0.0, -3.0, 0.011), 1.0),
        (Signs(0.0, 20.0, 0.5), 1.0),
    ],
    ids=["no signs", "a cold day", "good traction", "a wild reading"],
)
def test_nothing_else_takes_the_grip_away(signs, acceleration):
    assert road_after(600, signs, acceleration).grip > 8


def test_a_lapse_is_believed_only_when_it_lasts_and_ends_when_the_driver_acts():
    attention, seen = Beliefs().attention, []
    for conduct in [Conduct.STEADY] * 100 + [Conduct.AMISS] * 3 + [Conduct.ACTIVE] * 2:
        attention.step(conduct)
        seen.append(attention.lapsing)
    assert max(seen[:101]) < 0.55
    assert seen[102] > 0.95
    assert seen[-1] < 0.15


def test_conditions_raise_the_prior_and_a_failing_lidar_is_believed_less():
    def detector(change=lambda beliefs: None, occluders=0):
        beliefs = Beliefs()
        for _ in range(30):
            change(beliefs)
        return Detector.given(DetectorParameters(), beliefs, occluders)

    usual = detector()
    assert detector(lambda it: it.attention.step(Conduct.AMISS)).prior > 5 * usual.prior
    assert detector(lambda it: it.road.step(Signs(1.0, math.nan), 10, 0)).prior > 1.2 * usual.prior
    assert detector(occluders=2).prior > 2 * usual.prior
    assert detector(lambda it: it.lidar.step(False)).credence < 0.7 * usual.credence
