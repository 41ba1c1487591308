"""The vehicle node against the simulated car, with decisions that the test dictates."""

import math
import wave
from contextlib import ExitStack
from dataclasses import replace
from io import BytesIO

import pytest

from guardian.config import load_config
from guardian.sim.kit import Pedals
from guardian.sim.node import Simulation
from guardian.sim.scenario import DriverPlan, Lapse, Piece, RoadPlan, Scenario
from guardian.speaker import CommandSpeaker
from guardian.suites.harness import simulated
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.dangers import Danger
from guardian_core.modes import Mode
from guardian_core.node import NoParameters
from guardian_core.stamps import header_at
from support import connected
from vehicle_node.alarm import AlarmNode
from vehicle_node.alerts import Alert, sound
from vehicle_node.description import load_vehicle
from vehicle_node.overrides import Overrides
from vehicle_node.signals import Demand, Reports


class Dictated:
    def __init__(self, runner, simulator):
        self.runner, self.car, self.changes, self.state = runner, simulator, {}, None
        runner.intercept = self._intercept
        runner.run(2.0)

    def _intercept(self, topic, message, deliver):
        self.state = message if topic == topics.VEHICLE_STATE else self.state
        deliver(
            replace(message, **self.changes, path_length=20.0)
            if topic == topics.DECISION
            else message
        )

    def order(self, curvature, acceleration, seconds, **changes):
        output = msg.Command(curvature or 0.0, acceleration or 0.0)
        self.changes = {
            "output": output,
            "steer": curvature is not None,
            "control_speed": acceleration is not None,
        } | changes
        self.runner.run(self.runner.elapsed + seconds)


@pytest.fixture
def dictate():
    with ExitStack() as stack:

        def start(vehicle="research", mode="computer", when_steered="yields"):
            driver = DriverPlan(
                speed=12,
                startle_time=60,
                when_steered=when_steered,
                lapses=(Lapse(start=0, end=999),),
            )
            scenario = Scenario(
                road=RoadPlan(pieces=(Piece(straight=300),), lanes=3), driver=driver
            )
            config = load_config(vehicle=vehicle, mode=mode)
            return Dictated(*stack.enter_context(simulated(config, Simulation(scenario))))

        yield start


@pytest.mark.parametrize("vehicle", ["research", "toyota", "interceptor"])
def test_every_kit_tracks_curvature_and_acceleration_and_holds_at_rest(dictate, vehicle):
    it = dictate(vehicle)
    it.order(0.006, -1.0, seconds=2.5)
    plant = it.car.plant
    assert plant.yaw_rate / plant.speed == pytest.approx(0.006, abs=0.0005)
    assert plant.acceleration == pytest.approx(-1.0, abs=0.1)
    it.order(0.0, -3.0, seconds=4.0)
    it.order(0.0, 0.0, seconds=1.0)
    assert (it.state.state, plant.speed) == ("computer", 0)
    assert it.car.kit.thrust < -1


def test_in_parallel_mode_the_enable_bits_are_on_only_while_it_acts(dictate):
    it, enabled = dictate(mode="parallel"), []
    for order in ((None, None), (0.002, None), (None, -2.0), (None, None)):
        it.order(*order, seconds=0.3)
        enabled.append((it.car.kit.steering_enabled, it.car.kit.speed_enabled))
    assert enabled == [(False, False), (True, False), (False, True), (False, False)]


def test_a_decision_from_another_run_cannot_steer(dictate):
    it = dictate(mode="parallel")
    it.order(0.01, -9.0, seconds=0.1, run_token="played back")
    assert not it.car.kit.steering_enabled
    it.order(0.01, -9.0, seconds=0.3, run_token="played back")
    assert it.state.state == "manual"
    assert it.car.plant.speed > 11


def test_a_driver_who_resists_takes_the_wheel(dictate):
    it = dictate(mode="parallel", when_steered="resists")
    it.order(0.01, None, seconds=1.5)
    assert (it.state.state, it.car.kit.steering_enabled) == ("parallel", False)
    assert abs(it.car.plant.wheel_angle) < 0.05


@pytest.mark.parametrize(
    ("broken", "order"), [("motor_torque", (0.01, 0.0)), ("_thrust", (0.0, -4.0))]
)
def test_a_car_that_does_not_respond_is_a_fault(dictate, broken, order):
    it = dictate()
    if broken == "motor_torque":
        it.car.kit.motor_torque = lambda plant: 0.0
    else:
        it.car.plant._grip = 0.1
    it.order(*order, seconds=1.0)
    assert (it.state.state, it.state.reason) == (
        "stopping",
        "the car does not respond as commanded",
    )


def test_the_brake_pedal_ends_computer_mode(dictate):
    it = dictate()
    it.car._pedals = lambda: Pedals(0.0, 0.1)
    it.order(0.0, 1.0, seconds=0.1)
    assert (it.state.state, it.car.kit.speed_enabled, it.car.kit.steering_enabled) == (
        "manual",
        False,
        False,
    )


@pytest.mark.parametrize(
    ("pedals", "speed", "clearance", "result"),
    [
        ({"brake": 0.1}, 15, 20, -6.0),  # a timid press cannot cancel an emergency stop
        ({"brake": 0.9}, 15, 20, None),
        ({"accelerator": 0.5}, 15, 20, -6.0),
        ({"accelerator": 1.0}, 15, 20, None),
        ({"accelerator": 1.0}, 2, 2, -6.0),  # the wrong pedal
        ({"accelerator": 1.0}, 2, math.inf, None),
        ({"accelerator": 1.0}, 4, 2, None),
    ],
)
def test_what_the_pedals_do_to_the_guardians_braking(pedals, speed, clearance, result):
    overrides, reports = (
        Overrides(load_vehicle("research")),
        Reports(left_speed=speed, right_speed=speed, **pedals),
    )
    overrides.read(reports, 0.0, False, clearance)
    assert overrides.apply(Demand(None, -6.0), Mode.PARALLEL, reports).acceleration == result


def test_every_alert_has_a_sound_of_its_own():
    sounds = {sound(alert) for alert in Alert if alert is not Alert.NONE}
    assert len(sounds) == 6
    assert not sounds & set(map(sound, Danger))
    for it in sounds:
        with wave.open(BytesIO(it)) as wav:
            assert 0.3 < wav.getnframes() / wav.getframerate() < 1


def test_the_alarm_sounds_when_the_heartbeat_stops(tmp_path):
    with CommandSpeaker(["dd", f"of={tmp_path / 'heard.wav'}", "status=none"]) as speaker:
        alarm = connected(AlarmNode(NoParameters(), speaker))
        alarm.handle_alert(msg.Alert(header_at(100.0, ""), "none", "", ""))
        alarm.steady += 0.25
        alarm.listen_for_heartbeat()
        while speaker.busy:
            pass
    assert (tmp_path / "heard.wav").read_bytes() == sound(Alert.STACK_LOST)


def test_a_broken_speaker_stops_the_alarms_own_heartbeat():
    with CommandSpeaker(["false"]) as speaker:
        alarm = connected(AlarmNode(NoParameters(), speaker))
        alarm.handle_alert(msg.Alert(header_at(100.0, ""), "engaged", "", ""))
        while speaker.busy:
            pass
        alarm.sounding.clear()
        alarm.announce()
    assert alarm.sounding == []
