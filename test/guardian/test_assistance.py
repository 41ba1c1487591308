"""Warnings, cruise, parking and the radio, through the whole stack."""

import numpy as np
import pytest

from guardian.config import load_config
from guardian.sim.node import Simulation
from guardian.sim.scenario import Piece, RoadPlan, Scenario, load_scenario
from guardian.suites.assist import run_assist_case
from guardian.suites.assist_cases import assist_cases
from guardian.suites.harness import Drive, simulated
from guardian_core.geodesy import Place
from guardian_core.stamps import seconds

SAMPLE = (
    "blind spot, alongside",
    "rear cross traffic, coming",
    "adaptive cruise, open road",
    "park assist, in reverse at a child",
    "parking space, 6.5 m",
)


@pytest.mark.parametrize("name", SAMPLE)
def test_a_sample_of_the_assist_suite(name):
    [case] = [it for it in assist_cases() if it.name == name]
    assert run_assist_case((case, 5)).failures == []


def with_sender(scenario, **change):
    sender, *others = scenario.actors
    return scenario.model_copy(update={"actors": (sender.model_copy(update=change), *others)})


def test_a_hidden_car_that_sends_cam_is_warned_of_earlier():
    def first_warning(broadcasts):
        scenario = with_sender(load_scenario("blind_corner"), broadcasts=broadcasts)
        decisions = Drive.of(load_config(), Simulation(scenario, 3)).decisions
        return next(seconds(it.header.stamp) for it in decisions if it.warnings or it.intervening)

    assert first_warning(True) < first_warning(False) - 1.0


@pytest.mark.parametrize("mode", ["parallel", "computer"])
def test_a_report_alone_never_brakes_hard_or_steers(mode):
    straight = RoadPlan(pieces=(Piece(straight=200),))
    scenario = load_scenario("blind_corner").model_copy(update={"road": straight})
    with simulated(load_config(mode=mode), Simulation(scenario, 1)) as (runner, simulator):
        decisions, ghost = [], simulator._world.actors[0]
        simulator._world.actors.clear()  # the radio goes on telling of one
        runner.intercept = lambda topic, it, deliver: (decisions.append(it), deliver(it))
        for tick in range(600):
            runner.run(until=tick / 100)
            ghost.step(0.01, 0.0)
    decisions = [it for it in decisions if hasattr(it, "warnings") and it.mode == mode]
    assert {it.kind for decision in decisions for it in decision.warnings} == {"reported vehicle"}
    assert not any(it.intervening for it in decisions)
    hardest = min(it.output.acceleration for it in decisions if it.armed)
    assert hardest == -2.0 if mode == "computer" else hardest > -1


def test_a_taxi_on_a_real_map_stops_at_a_red_light_and_goes_round_a_closure(data):
    town = {
        "map": str(data / "maps/malta.osm.pbf"),
        "start": [36.039726, 14.299326],
        "goal": [36.038659, 14.300538],
        "closure": {"place": [36.038657, 14.299675], "heard_at": 15},
    }
    signal = {"at": 53, "red_until": 16}
    scenario = Scenario.model_validate(
        {"duration": 90, "road": {"town": town}, "signals": [signal], "driver": {"speed": 6}}
    )
    truth = Drive.of(load_config(mode="computer"), Simulation(scenario, 5)).truth
    car = truth.car
    waiting = car[np.searchsorted(car["time"], car["time"][0] + 15.9)]
    assert waiting["speed"] < 0.2
    assert 0 < signal["at"] - (waiting["along"] + 3.65) < 6
    assert not truth.crashed
    closed, goal = Place(*town["start"]).offsets(np.array([town["closure"]["place"], town["goal"]]))
    track = np.column_stack([car["x"], car["y"]])
    assert np.linalg.norm(track - closed, axis=1).min() > 12
    assert np.linalg.norm(track[-1] - goal) < 10
