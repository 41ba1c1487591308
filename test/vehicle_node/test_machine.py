import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian_core.modes import Mode
from vehicle_node.alerts import Alert
from vehicle_node.cruise import Cruise
from vehicle_node.machine import ModeMachine, State
from vehicle_node.rules import Fault, Input

ENGAGED = [Mode.PARALLEL, Mode.COMPUTER]


def engaged(mode):
    machine = ModeMachine()
    machine.update(0.0, set(), set(), False)
    assert machine.request(mode) == (True, f"{mode.value} requested")
    return machine


def after(mode, inputs=(), faults=(), mid_stop=False):
    machine = engaged(mode)
    machine.update(5.0, set(inputs), set(faults), mid_stop)
    return machine


def seen(machine):
    return machine.state, machine.alert, machine.reason


def test_it_starts_in_manual_and_refuses_until_the_car_is_heard():
    machine = ModeMachine()
    assert seen(machine) == (State.MANUAL, Alert.NONE, "not engaged yet")
    assert machine.request(Mode.PARALLEL) == (False, f"parallel refused: {Fault.CAR.value}")
    assert machine.alert is Alert.WARNING
    machine.update(1.0, set(), {Fault.CAR}, False)
    assert machine.alert is Alert.NONE


@pytest.mark.parametrize(
    ("mode", "alert"),
    [
        (Mode.MANUAL, Alert.DISENGAGED),
        (Mode.PARALLEL, Alert.ENGAGED),
        (Mode.COMPUTER, Alert.ENGAGED),
    ],
)
def test_a_change_of_mode_is_heard_for_a_second(mode, alert):
    machine = engaged(mode)
    machine.update(0.99, set(), set(), False)
    assert (machine.state.mode, machine.alert) == (mode, alert)
    machine.update(1.0, set(), set(), False)
    assert machine.alert is Alert.NONE


def test_a_refusal_gives_every_reason_and_changes_nothing():
    machine = after(Mode.PARALLEL, {Input.BRAKE, Input.ACCELERATOR}, {Fault.LANE})
    reply = machine.request(Mode.COMPUTER)
    assert reply == (
        False,
        "computer refused: the brake pedal is pressed; there is no trusted lane to follow",
    )
    assert seen(machine) == (State.PARALLEL, Alert.WARNING, reply.message)


def test_manual_is_never_refused():
    machine = after(Mode.COMPUTER, faults={Fault.LIDAR})
    assert machine.request(Mode.MANUAL).success
    assert machine.state is State.MANUAL


@pytest.mark.parametrize("pressed", Input)
@pytest.mark.parametrize("mode", ENGAGED)
def test_which_inputs_disengage(mode, pressed):
    disengaging = {Input.KILL_SWITCH, Input.CRUISE_OFF}
    disengaging |= (
        {Input.BRAKE, Input.STEERING_EFFORT, Input.REVERSE} if mode is Mode.COMPUTER else set()
    )
    unchanged = State(mode.value), Alert.NONE, f"{mode.value} requested"
    expected = (
        (State.MANUAL, Alert.DISENGAGED, pressed.value) if pressed in disengaging else unchanged
    )
    assert seen(after(mode, {pressed})) == expected


@pytest.mark.parametrize(
    ("fault", "mode", "state", "alert"),
    [
        (Fault.LIDAR, Mode.PARALLEL, State.MANUAL, Alert.UNPROTECTED),
        (Fault.LIDAR, Mode.COMPUTER, State.STOPPING, Alert.TAKEOVER),
        (Fault.CAMERA, Mode.PARALLEL, State.BRAKES_ONLY, Alert.UNPROTECTED),
        (Fault.GNSS, Mode.COMPUTER, State.COMPUTER, Alert.WARNING),
        (Fault.CAR, Mode.PARALLEL, State.MANUAL, Alert.UNPROTECTED),
        (Fault.CAR, Mode.COMPUTER, State.MANUAL, Alert.TAKEOVER),
    ],
)
def test_safe_states(fault, mode, state, alert):
    assert seen(after(mode, faults={fault})) == (state, alert, fault.value)


@pytest.mark.parametrize("fault", [Fault.GNSS, Fault.CAMERA])
def test_a_lasting_loss_is_announced_once(fault):
    machine = after(Mode.PARALLEL, faults={fault})
    machine.update(7.0, set(), {fault}, False)
    assert machine.alert is Alert.NONE


def test_an_emergency_stop_is_finished_before_the_car_is_handed_over():
    machine = after(Mode.PARALLEL, faults={Fault.LIDAR}, mid_stop=True)
    machine.update(9.0, set(), {Fault.CLOCK}, True)
    assert seen(machine) == (State.FINISHING_STOP, Alert.UNPROTECTED, Fault.LIDAR.value)
    machine.update(12.0, set(), set(), False)
    assert seen(machine) == (State.MANUAL, Alert.UNPROTECTED, Fault.LIDAR.value)


def test_a_stopping_car_asks_for_a_takeover_until_it_gets_one():
    machine = after(Mode.COMPUTER, faults={Fault.LIDAR})
    machine.update(60.0, set(), {Fault.CLOCK}, False)
    assert seen(machine) == (State.STOPPING, Alert.TAKEOVER, Fault.LIDAR.value)
    machine.update(61.0, {Input.BRAKE}, set(), False)
    assert machine.state is State.MANUAL


def test_losing_the_car_releases_even_a_stop():
    assert after(Mode.COMPUTER, faults={Fault.LIDAR, Fault.CAR}).state is State.MANUAL


AUTHORITY = {
    State.MANUAL: 0,
    State.FINISHING_STOP: 1,
    State.STOPPING: 1,
    State.BRAKES_ONLY: 2,
    State.PARALLEL: 3,
    State.COMPUTER: 3,
}
TICKS = st.tuples(
    st.sets(st.sampled_from(Input), max_size=1),
    st.sets(st.sampled_from(Fault), max_size=2),
    st.booleans(),
)


@given(st.sampled_from(Mode), st.lists(TICKS, max_size=20))
def test_without_a_request_authority_only_ever_shrinks(mode, ticks):
    machine = engaged(mode)
    for time, tick in enumerate(ticks):
        before = machine.state
        machine.update(time, *tick)
        assert AUTHORITY[machine.state] <= AUTHORITY[before]
        assert machine.state.mode in (before.mode, Mode.MANUAL)


def test_news_is_told_only_when_nothing_more_pressing_is():
    machine = ModeMachine()
    machine.tell(Alert.ENGAGED, "first")
    machine.tell(Alert.WARNING, "second")
    assert (machine.state, machine.alert, machine.reason) == (State.MANUAL, Alert.ENGAGED, "first")


def test_cruise_needs_parallel_mode_and_ends_with_the_brake():
    cruise = Cruise()
    cruise.watch(State.BRAKES_ONLY, set())
    assert not cruise.set(15.0).success
    cruise.watch(State.PARALLEL, {Input.ACCELERATOR})
    assert not cruise.set(cruise.speed + 1).success
    assert cruise.set(99.0).message == "cruise at 130 km/h"
    assert cruise.watch(State.PARALLEL, {Input.BRAKE})
    cruise.watch(State.PARALLEL, set())
    assert not cruise.on
    cruise.set(15.0)
    assert cruise.watch(State.PARALLEL, set(), braked=True)
