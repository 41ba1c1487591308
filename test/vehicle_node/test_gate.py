import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vehicle_node.description import load_vehicle
from vehicle_node.gate import Gate
from vehicle_node.signals import Actuation, Demand, Reports

RESEARCH, TOYOTA, INTERCEPTOR = map(load_vehicle, ("research", "toyota", "interceptor"))
RELEASED = Actuation(False, 0.0, False, 0.0)


class Ticking:
    """A gate that has been engaged, and is called every 10 ms."""

    def __init__(self, vehicle, **reports):
        self.gate, self.time = Gate(vehicle), 0.0
        self.reports = Reports()
        self.observe()
        self.observe(cruise=float(vehicle.needs_cruise), **reports)
        self.tick()

    def observe(self, speed=None, **changes):
        changes |= {} if speed is None else {"left_speed": speed, "right_speed": speed}
        self.reports = self.reports._replace(**changes)
        self.gate.observe(self.reports)

    def tick(self, steering=None, acceleration=None, times=1, dt=0.01, engaged=True, fresh=True):
        for _ in range(times):
            self.time += dt
            sent = self.gate.limit(Demand(steering, acceleration), self.time, engaged, fresh)
        return sent


def test_a_modest_demand_passes_unchanged():
    assert Ticking(RESEARCH).tick(0.05, -0.3) == (True, 0.05, True, -0.3)


def test_each_axis_is_released_on_its_own():
    assert Ticking(RESEARCH).tick(0.05, None) == (True, 0.05, False, 0.0)
    assert Ticking(RESEARCH).tick(None, -0.3) == (False, 0.0, True, -0.3)


@pytest.mark.parametrize("vehicle", [RESEARCH, TOYOTA, INTERCEPTOR])
@pytest.mark.parametrize(
    "trouble", [{"engaged": False}, {"fresh": False}, {"dt": 0.11}, {"dt": 0.0}, {"dt": -1.0}]
)
def test_everything_is_released_at_once_when_anything_is_amiss(vehicle, trouble):
    gate = Ticking(vehicle)
    assert gate.tick(1.0, -1.0, times=20).speed_enabled
    assert gate.tick(1.0, -1.0, **trouble) == RELEASED


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_one_number_that_is_not_finite_releases_both_axes(bad):
    assert Ticking(RESEARCH).tick(bad, -1.0) == Ticking(RESEARCH).tick(0.1, bad) == RELEASED
    assert Ticking(RESEARCH, speed=bad).tick(0.1, -1.0) == RELEASED


def test_a_new_gate_sends_nothing_until_it_has_heard_the_car_and_the_clock():
    deaf = Gate(RESEARCH)
    assert [deaf.limit(Demand(0.1, -1.0), time, True, True) for time in (0.0, 0.01)] == [
        RELEASED
    ] * 2
    first = Gate(RESEARCH)
    first.observe(Reports())
    assert first.limit(Demand(0.1, -1.0), 0.01, True, True) == RELEASED


def test_the_kill_switch_releases_everything():
    assert Ticking(RESEARCH, kill_switch=1.0).tick(0.1, -1.0) == RELEASED


@pytest.mark.parametrize("sign", [1, -1])
def test_the_wheel_moves_from_where_it_is_at_no_more_than_its_rate(sign):
    gate = Ticking(RESEARCH, wheel_angle=0.5)
    assert gate.tick(sign * 5.0).steering == pytest.approx(0.5 + sign * 0.07)
    assert gate.tick(sign * 5.0, dt=0.09).steering == pytest.approx(0.5 + sign * 0.14)
    assert gate.tick(sign * 5.0, dt=0.005).steering == pytest.approx(0.5 + sign * 0.175)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("speed", "widest"), [(0.0, 8.0), (20.0, 13.4 * math.atan(2.7 * 6 / 20**2))]
)
def test_the_angle_is_held_to_the_lock_and_to_six_metres_per_second_squared(sign, speed, widest):
    assert Ticking(RESEARCH, speed=speed).tick(sign * 99.0, times=200).steering == pytest.approx(
        sign * widest
    )


def test_acceleration_starts_from_the_pedals_and_is_limited_in_jerk_and_value():
    gate = Ticking(RESEARCH, accelerator=0.4)  # 1.0 m/s^2
    assert gate.tick(None, -99.0).acceleration == pytest.approx(0.7)
    assert gate.tick(None, -99.0, times=50).acceleration == -9.0
    assert gate.tick(None, 99.0).acceleration == pytest.approx(-8.7)
    assert gate.tick(None, 99.0, times=50).acceleration == 2.0


def test_it_never_accelerates_against_the_brake_pedal():
    assert Ticking(RESEARCH, brake=0.01).tick(None, 2.0, times=50)[2:] == (True, 0.0)


def test_toyota_engages_only_on_the_rising_edge_of_cruise():
    gate = Gate(TOYOTA)
    gate.observe(Reports(cruise=1.0))
    assert [gate.limit(Demand(10, -1.0), time, True, True) for time in (0.0, 0.01)] == [
        RELEASED
    ] * 2


@pytest.mark.parametrize("dropout", [{"brake": 0.15}, {"cruise": 0.0}])
def test_toyota_drops_out_on_the_brake_or_with_cruise(dropout):
    gate = Ticking(TOYOTA)
    gate.observe(**dropout)
    assert gate.tick(10, -1.0) == RELEASED


def test_toyota_stays_out_after_the_briefest_press_of_the_brake():
    gate = Ticking(TOYOTA)
    gate.observe(brake=0.15)
    gate.observe(brake=0.0)
    assert gate.tick(10, -1.0) == RELEASED
    gate.observe(cruise=0.0)
    gate.observe(cruise=1.0)
    assert gate.tick(10, -0.2) == (True, 10, True, -0.2)


def test_toyota_cannot_brake_against_the_accelerator():
    assert Ticking(TOYOTA, accelerator=0.15).tick(10, -1.0) == (True, 10, False, 0.0)


@pytest.mark.parametrize("sign", [1, -1])
def test_torque_rises_by_15_and_falls_by_25_and_stops_at_1500(sign):
    gate = Ticking(TOYOTA, motor_torque=sign * 2000.0)
    assert [gate.tick(sign * 9999.0).steering for _ in range(2)] == [sign * 15, sign * 30]
    assert [gate.tick(sign * -9999.0).steering for _ in range(3)] == [
        sign * 5,
        sign * -15,
        sign * -30,
    ]
    assert gate.tick(sign * 9999.0, times=200).steering == sign * 1500


@pytest.mark.parametrize("sign", [1, -1])
def test_torque_crosses_zero_no_faster_than_it_may_rise(sign):
    gate = Ticking(TOYOTA)
    assert gate.tick(sign * 1.9).steering == sign
    assert gate.tick(sign * -99.0).steering == sign * -15


def test_torque_rises_from_zero_at_its_own_rate_even_where_it_falls_more_slowly():
    limits = TOYOTA.torque_steering.model_copy(update={"fall": 5})
    slow = TOYOTA.model_copy(update={"torque_steering": limits})
    assert [Ticking(slow).tick(wanted).steering for wanted in (99.0, -99.0)] == [15, -15]


def test_a_stall_of_exactly_the_kits_time_out_is_too_long():
    gate = Gate(RESEARCH)
    gate.observe(Reports())
    assert [gate.limit(Demand(0.0, 0.0), time, True, True) for time in (0.0, 0.1)] == [RELEASED] * 2


def test_ticks_in_a_burst_earn_no_more_torque():
    assert Ticking(TOYOTA).tick(999.0, times=5, dt=0.002).steering == 15


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("motor", "most"), [(100.0, 450), (-100.0, 350)])
def test_torque_stays_within_350_of_the_motor(sign, motor, most):
    assert (
        Ticking(TOYOTA, motor_torque=sign * motor).tick(sign * 9999.0, times=60).steering
        == sign * most
    )


def test_a_kit_with_no_motor_report_is_held_to_its_own_most():
    assert Ticking(INTERCEPTOR, driver_torque=7.0).tick(9999.0, times=60)[:2] == (True, 4000)


@pytest.mark.parametrize(("torque", "enabled"), [(4.99, True), (5.0, False), (-5.0, False)])
def test_a_hard_pull_takes_the_torque_off_at_once(torque, enabled):
    gate = Ticking(TOYOTA)
    gate.tick(300.0, times=30)
    gate.observe(driver_torque=torque)
    assert gate.tick(300.0)[:2] == (enabled, 300 * enabled)


@pytest.mark.parametrize("sign", [1, -1])
def test_torque_may_not_push_past_the_widest_angle_but_may_pull_back(sign):
    past = {"speed": 20.0, "wheel_angle": sign * 0.28}  # 3 m/s^2 is 0.271 rad
    assert Ticking(TOYOTA, **past).tick(sign * 2.0).steering == 0
    assert Ticking(TOYOTA, **past).tick(sign * -2.0).steering == sign * -2
    assert (
        Ticking(TOYOTA, speed=20.0, wheel_angle=sign * 0.26).tick(sign * 2.0).steering == sign * 2
    )


@pytest.mark.parametrize("rate", [1.7, -1.7])
def test_a_fast_wheel_rests_the_request_bit_for_one_frame_in_18_and_keeps_the_torque(rate):
    gate = Ticking(TOYOTA, wheel_rate=rate)
    sent = [gate.tick(10.0) for _ in range(54)]
    assert [frame for frame, it in enumerate(sent) if not it.steering_enabled] == [17, 35, 53]
    assert {it.steering for it in sent} == {10}


def test_a_slower_wheel_starts_the_count_again():
    gate = Ticking(TOYOTA, wheel_rate=2.0)
    gate.tick(10.0, times=10)
    gate.observe(wheel_rate=1.69)
    assert all(gate.tick(10.0).steering_enabled for _ in range(20))
    gate.observe(wheel_rate=2.0)
    assert [gate.tick(10.0).steering_enabled for _ in range(18)] == [True] * 17 + [False]


def test_a_rest_that_comes_too_soon_drops_the_torque_too():
    assert Ticking(TOYOTA, wheel_rate=2.0).tick(10.0, times=18, dt=0.0095)[:2] == (False, 0)


ANYTHING = st.none() | st.floats()


@given(
    st.lists(st.tuples(ANYTHING, ANYTHING, st.floats(0, 50), st.floats(-0.01, 0.2)), max_size=60)
)
def test_whatever_it_is_given_the_result_is_finite_and_within_the_limits(steps):
    gate, last = Ticking(RESEARCH), RELEASED
    for steering, acceleration, speed, dt in steps:
        gate.observe(speed=speed)
        sent = gate.tick(steering, acceleration, dt=dt)
        assert abs(sent.steering) <= 8.0
        assert -9.0 <= sent.acceleration <= 2.0
        assert not sent.steering_enabled or abs(sent.steering - last.steering) <= 0.0701
        last = sent
