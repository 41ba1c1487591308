"""Commissioning against the simulated car, and what a real car may do before and after it."""

import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian import devices
from guardian.commissioning import Procedure
from guardian.config import load_config, load_rig
from guardian.graph import build_graph
from guardian.lockstep import Lockstep
from guardian.runs import SIMULATION_START, simulation_plan
from guardian.sim.node import Simulation
from guardian.sim.scenario import load_scenario
from guardian.suites.harness import simulated
from guardian_core import messages as msg
from guardian_core import settings, topics
from guardian_core.stamps import header_at
from vehicle_node.bus.link import TICK
from vehicle_node.commissioning import tester
from vehicle_node.commissioning.record import AXES, Commissioning, Response, mapping_of
from vehicle_node.description import Vehicle, load_vehicle
from vehicle_node.licence import Licence, Limits
from vehicle_node.rules import Fault
from vehicle_node.signals import Demand
from vehicle_node.warden import Warden

RESEARCH, RIG = load_vehicle("research"), load_rig("light")
RAISED = Limits(speed_kmh=150, acceleration=9)
REVERSED = {"can": {"commands": {"steering": {"scale": -1}}}}
SLOW = {"car": {"authority": {"steering_delay": 0.24}}}


def changed(changes):
    return Vehicle.model_validate(settings.merged(RESEARCH.model_dump(), changes))


def commissioned(car, believed, word=lambda tick: tick % 500 == 100, seconds=50):
    """In computer mode the simulated driver lets go whenever the kit takes hold."""
    config, said = load_config(vehicle=car, rig={}, mode="computer"), []
    simulation = Simulation(load_scenario("closed_course"))
    with simulated(config, simulation, stack=False) as (runner, simulator), ExitStack() as stack:
        steps = tester.Tester(believed, **devices.open_buses(runner._plan.buses, stack))
        procedure = Procedure(steps, said.append)
        for tick in range(round(seconds / TICK)):
            runner.run(tick * TICK)
            procedure.tick(tick * TICK, word(tick))
            if not procedure.next_axis:
                break
        return procedure.record(believed), said, simulator.truth().car


def passed_record():
    delays = {"steering": 0.12, "throttle": 0.05, "brake": 0.05}
    responses = {axis: Response(gain=1, delay=delays[axis]) for axis in AXES}
    return Commissioning(mapping=mapping_of(RESEARCH), responses=responses)


def refusals(vehicle, record):
    return " ".join(Licence.of(vehicle, RIG, RAISED, record).refusals)


@pytest.mark.parametrize("name", ["research", "interceptor"])
def test_a_sound_car_passes_without_leaving_its_lane_or_20_kmh(name):
    vehicle = load_vehicle(name)
    record, said, car = commissioned(vehicle, vehicle)
    assert (record.complete, refusals(vehicle, record)) == (True, ""), (said, record)
    assert (car["speed"].max() < 20 / 3.6, car["off_road"].max()) == (True, 0)


def test_a_reversed_sign_is_refused_until_it_is_mended_and_measured_again():
    car = changed(REVERSED)
    record = commissioned(car, RESEARCH, seconds=6)[0]
    assert "negate can.commands.steering.scale" in refusals(RESEARCH, record)
    assert "run `guardian commission` again" in refusals(car, record)
    assert refusals(car, commissioned(car, car, seconds=6)[0].after(record)) == ""


def test_a_doubled_delay_is_refused_until_the_vehicle_file_states_it():
    record = commissioned(changed(SLOW), RESEARCH, seconds=6)[0]
    assert record.responses["steering"].delay == pytest.approx(0.24, abs=0.03)
    assert "set car.authority.steering_delay" in refusals(RESEARCH, record)
    assert refusals(changed(SLOW), record) == ""


def test_nothing_moves_without_the_operators_word_and_a_second_word_stops_it():
    assert not commissioned(RESEARCH, RESEARCH, lambda _: False, 2)[2]["steering_enabled"].any()
    record, said, car = commissioned(RESEARCH, RESEARCH, lambda tick: tick in (100, 200), 2.2)
    assert (record.responses, "the operator stopped it" in said[1]) == ({}, True)
    assert (car["steering_enabled"].any(), car["steering_enabled"][-1]) == (True, 0)


@given(st.floats(1, 150), st.floats(0.5, 12), st.sets(st.sampled_from(AXES), max_size=2))
def test_no_setting_raises_the_limits_before_every_axis_has_passed(speed, acceleration, measured):
    responses = {axis: passed_record().responses[axis] for axis in measured}
    record = passed_record().model_copy(update={"responses": responses}) if measured else None
    licence = Licence.of(RESEARCH, RIG, Limits(speed_kmh=speed, acceleration=acceleration), record)
    authority = licence.restricted(RESEARCH).car.authority
    assert licence.speed <= 20 / 3.6
    assert max(authority.braking, authority.lateral_acceleration, authority.acceleration) <= 3


def test_a_commissioned_car_is_held_to_its_limits_and_to_what_the_rig_can_see():
    assert Licence.of(RESEARCH, RIG, Limits(), passed_record()).speed == pytest.approx(20 / 3.6)
    short_sighted = RIG.model_copy(update={"stopped_car_range": 30.0})
    speed = Licence.of(RESEARCH, short_sighted, RAISED, passed_record()).speed
    assert 0.65 * speed + speed**2 / (2 * 6.0) + 2 == pytest.approx(30)


def test_the_warden_needs_a_fresh_clean_bill_of_health_and_a_lawful_speed():
    warden = Warden(Licence.of(RESEARCH, RIG, Limits(), None))

    def report(level, time):
        status = msg.DiagnosticStatus(level, "lidar", "it is tilted", "guardian", [])
        warden.accept(msg.DiagnosticArray(header_at(time, ""), [status]), time)

    assert warden.faults(0, 5, engaged=False) == {Fault.UNFIT}
    report(msg.DiagnosticStatus.ERROR, 1)
    assert warden.faults(1, 5, engaged=False) == {Fault.UNFIT}
    assert "lidar: it is tilted" in warden.explained(Fault.UNFIT.value, 1)
    report(msg.DiagnosticStatus.WARN, 2)
    assert warden.faults(2, 5, engaged=False) == set()
    assert warden.faults(4, 5, engaged=False) == {Fault.UNFIT}
    assert warden.faults(2, 5.8, engaged=False) == warden.faults(2, 6.5, True) == {Fault.SPEED}
    assert warden.within_speed(Demand(0.0, 2.0), speed=5.6).acceleration < 0


@pytest.mark.parametrize(("vehicle", "engages"), [(RESEARCH, True), (changed(SLOW), False)])
def test_the_graph_of_a_real_car_engages_only_if_its_record_fits(vehicle, engages):
    config = load_config(vehicle=vehicle, commissioning=passed_record())
    states = []

    def listen(topic, message, deliver):
        states.extend([message] * (topic is topics.VEHICLE_STATE))
        deliver(message)

    with tempfile.TemporaryDirectory() as folder:
        plan = simulation_plan(config, Simulation(load_scenario("closed_course")), Path(folder))
        real = replace(plan, real_car=True)
        # As on a car, but for DDS and the loudspeaker.
        quiet = tuple(
            replace(
                it,
                open_devices=lambda _, name=it.name: {"speaker": None} if name == "alarm" else {},
            )
            for it in build_graph(real)
            if it.name in ("doctor", "alarm")
        )
        with Lockstep(replace(real, custom=quiet), SIMULATION_START, recording=False) as runner:
            runner.intercept = listen
            runner.run(2.4)
    assert (states[-1].mode == "parallel") == engages, states[-1].reason
    assert ("the steering delay is 0.12 s, not 0.24 s" in states[-1].reason) != engages
