"""opendbc's safety model and parser watch everything that our Toyota gate lets through."""

import ctypes
import math
import os
import random
import subprocess
from pathlib import Path

import pytest

from guardian.config import load_config
from guardian.sim.node import Simulation
from guardian.sim.scenario import load_scenario
from guardian.suites.harness import simulated
from guardian_core import topics
from guardian_core.stamps import seconds
from vehicle_node.bus.codec import Frame
from vehicle_node.bus.link import Receiver, Sender
from vehicle_node.description import load_vehicle
from vehicle_node.gate import Gate
from vehicle_node.signals import Demand, Reports

opendbc = pytest.importorskip("opendbc", reason="opendbc needs Python 3.11 or 3.12")
CANParser = pytest.importorskip("opendbc.can").CANParser

TOYOTA = load_vehicle("toyota")
WILD_FRAMES = int(os.environ.get("GUARDIAN_FRAMES", 100_000))
STEERING, ACCELERATION = 0x2E4, 0x343


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    built, source = (
        tmp_path_factory.mktemp("judge") / "judge.so",
        Path(__file__).with_name("judge.c"),
    )
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-O1", "-I", opendbc.INCLUDE_PATH, source, "-o", built],
        check=True,
    )
    library = ctypes.CDLL(built)
    library.judge.restype = ctypes.c_bool
    return library


class Judge:
    def __init__(self, library):
        assert library.set_safety_hooks(2, 73) == 0
        self._library = library
        self._parser = CANParser("toyota_nodsu_pt_generated", [(STEERING, 0), (ACCELERATION, 0)], 0)
        self.sent = self.active = 0
        self.rejected = []

    def watch(self, time, frame, sent):
        accepted = self._library.judge(
            sent, round(time * 1e6) % 2**32, frame.id, frame.data, len(frame.data)
        )
        if sent:
            state = self._parser.message_states[frame.id]
            accepted = (
                accepted and state.parse(round(time * 1e9), frame.data) and not state.counter_fail
            )
            state.all_vals = [[] for _ in state.signals]
            self.sent += 1
            self.active += frame.data[1] != 0
        if not accepted:
            self.rejected.append((time, frame))


def test_the_judge_does_reject(library):
    for changes, spoil in (({"steering": 100}, bytes), ({}, lambda data: data[:-1] + b"\x55")):
        judge, values = Judge(library), dict.fromkeys(TOYOTA.can.commands, 0) | changes
        frame = Sender(TOYOTA.can, TOYOTA.can.commands).tick(values)[0]
        judge.watch(0.0, frame._replace(data=spoil(frame.data)), sent=True)
        assert judge.rejected


def test_it_rejects_nothing_in_a_flood_of_wild_commands(library):
    judge, gate, rng, layout = Judge(library), Gate(TOYOTA), random.Random(1), TOYOTA.can
    car, ours, receiver = (
        Sender(layout, layout.reports),
        Sender(layout, layout.commands),
        Receiver(layout, layout.reports),
    )
    time, sent, demand, hurry = 0.0, None, Demand(), 1.0
    while judge.sent < WILD_FRAMES:
        reports = Reports(
            wheel_angle=rng.gauss(0, 0.2),
            wheel_rate=rng.choice([0, 3, 3, -3]),
            driver_torque=rng.gauss(0, 2),
            motor_torque=rng.choice(
                [sent.steering if sent else 0] * 3 + [rng.uniform(-1500, 1500)]
            ),
            left_speed=rng.uniform(0, 30),
            accelerator=rng.random() < 0.2,
            brake=rng.random() < 0.02,
            cruise=rng.random() < 0.9,
        )
        for frame in car.tick(reports._asdict(), everything=True):
            judge.watch(time, frame, sent=False)
            receiver.read(frame, time)
            gate.observe(Reports(**receiver.values))
        for _ in range(rng.choice([0, 1, 5, 40, 80])):
            if rng.random() < 0.03:
                wild = [
                    None,
                    math.nan,
                    math.inf,
                    0.0,
                    1e9,
                    -1e9,
                    1e9,
                    -1e9,
                    rng.gauss(0, 800),
                    rng.gauss(0, 3),
                ]
                demand, hurry = (
                    Demand(*rng.choices(wild, k=2)),
                    rng.choice([1.0, 1.0, 1.0, 0.3, 0.9, 2.0]),
                )
            time += 0.01 * hurry * rng.uniform(0.9, 1.1)
            sent = gate.limit(demand, time, engaged=rng.random() < 0.999, reports_fresh=True)
            for frame in ours.tick(sent._asdict() | {"cancel_cruise": 0}):
                judge.watch(time, frame, sent=True)
    assert judge.rejected == []
    assert judge.active > 0.2 * judge.sent


@pytest.mark.parametrize("mode", ["parallel", "computer"])
def test_it_rejects_nothing_in_closed_loop(library, mode):
    judge = Judge(library)

    def listen(topic, message, deliver):
        for it in message.frames if topic == topics.CAN_FRAMES else ():
            judge.watch(
                seconds(it.stamp), Frame(0, it.id, False, it.data.tobytes()), it.transmitted
            )
        deliver(message)

    with simulated(
        load_config(vehicle="toyota", mode=mode), Simulation(load_scenario("showcase"))
    ) as (runner, _):
        runner.intercept = listen
        runner.run(until=27)
    assert judge.rejected == []
    assert judge.active > 50
