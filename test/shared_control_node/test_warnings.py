import math
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian_core.dangers import Danger
from shared_control_node.lookout import Sighting
from shared_control_node.situation import Rules
from shared_control_node.stopping import GENTLE, Stopping
from shared_control_node.warnings import WarningParameters, Warnings


def warned(probabilities):
    warnings = Warnings(WarningParameters())
    return [
        bool(warnings.update(step / 10, [Sighting(Danger.BLIND_SPOT, 1, it)]))
        for step, it in enumerate(probabilities)
    ]


@given(st.lists(st.floats(0, 1), max_size=80))
def test_a_warning_lasts_a_second_however_its_probability_jumps(probabilities):
    spells = [(is_on, len(list(it))) for is_on, it in groupby(warned(probabilities))]
    assert all(length >= 10 for is_on, length in spells[:-1] if is_on)


def test_one_alarming_frame_is_not_a_warning():
    assert not any(warned([0, 1, 0, 1, 0, 0]))
    assert warned([1, 1, 1])[-1]


def test_the_most_urgent_comes_first_and_the_silenced_not_at_all():
    warnings = Warnings(WarningParameters(confirmation=0, silenced=(Danger.SPEED_LIMIT,)))
    kinds = Danger.LANE_DEPARTURE, Danger.SPEED_LIMIT, Danger.PEDESTRIAN
    found = warnings.update(0.0, [Sighting(it, 0, 0.9) for it in kinds])
    assert [it.kind for it in found] == ["pedestrian", "lane departure"]


def approach(rule, distance, speed):
    """Where a point mass that wants that speed first stands, and its hardest braking."""
    stopping, wanted, stood, hardest = Stopping(0.0, 1.5), speed, math.nan, 0.0
    for step in range(4000):
        rules = Rules(**{rule: distance if distance > -1 else math.inf})
        acceleration = min(
            wanted - speed, 1.5, stopping.most_acceleration(rules, speed, step / 100)
        )
        speed, hardest = max(speed + acceleration / 100, 0.0), max(hardest, -acceleration)
        distance -= speed / 100
        stood = distance if speed < 0.15 and math.isnan(stood) else stood
    return stood, hardest, distance


@pytest.mark.parametrize(("distance", "speed"), [(35, 13), (100, 13), (10, 2)])
def test_it_halts_at_a_stop_sign_and_then_goes_on(distance, speed):
    stood, _, last = approach("stop_sign", distance, speed)
    assert 0 < stood < 2
    assert last < -10


@given(st.floats(0.5, 120), st.floats(1, 22))
def test_a_red_light_is_stopped_at_gently_or_not_at_all(distance, speed):
    stood, hardest, last = approach("red_light", distance, speed)
    assert hardest <= GENTLE
    if speed**2 / (2 * distance) < 0.8 * GENTLE and distance > 2:
        assert last > 0
    if speed**2 / (2 * distance) > GENTLE:
        assert math.isnan(stood)
