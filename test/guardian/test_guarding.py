"""The guardian through the whole stack: a sample of each suite, and the real recordings."""

import numpy as np
import pytest

from guardian.bags.reader import Bag
from guardian.config import load_config
from guardian.lockstep import Lockstep
from guardian.runs import replay_plan
from guardian.sim.node import Simulation
from guardian.sim.scenario import (
    ActorPlan,
    Bend,
    DriverPlan,
    Lapse,
    Piece,
    RoadPlan,
    Scenario,
)
from guardian.suites import calibration
from guardian.suites.harness import Drive, unassisted
from guardian.suites.hazards import hazard_cases, run_hazard_case
from guardian.suites.hindsight import Hindsight
from guardian.suites.ncap import ncap_cases, run_ncap_case
from guardian.suites.nuisance import nuisance_cases, run_nuisance_case
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.car import Car
from guardian_core.clouds import cloud_message, cloud_points
from guardian_core.odometry import RecentMotion
from guardian_core.stamps import seconds
from support import import_udacity, recorded

NCAP = {case.name: case for case in ncap_cases(seed=0)}


@pytest.mark.parametrize(
    "name",
    [
        "CCRs, 80 km/h, 50% left",
        "CCRb, 12 m, 6 m/s^2",
        "CPNCO, 30 km/h",
        "Road edge, 100 km/h, 0.7 m/s",
        "Oncoming, 70 km/h, 0.6 m/s",
        "Overtaking, 80 km/h, changing lane",
    ],
)
def test_an_ncap_case(name):
    outcome = run_ncap_case(NCAP[name])
    assert (outcome.failures, outcome.measured["avoided"]) == ([], True)


def test_somebody_who_steps_out_a_car_length_ahead_cannot_be_avoided():
    walker = ActorPlan(
        kind="pedestrian", at=50, offset=-1.3, heading="leftwards", speed=3, waits_for=40
    )
    driver = DriverPlan(speed=16, steering_noise=0, lapses=(Lapse(start=0, end=99),))
    road = RoadPlan(pieces=(Piece(straight=99),))
    simulation = Simulation(Scenario(duration=5, road=road, actors=(walker,), driver=driver))
    alone = unassisted(simulation)
    assert alone.collisions == 1
    assert not Hindsight(simulation, alone).avoidable(Car())


def test_a_random_hazard_and_the_probabilities_that_were_given_for_it():
    outcome, rows = run_hazard_case(hazard_cases(seed=0)[1])
    assert (outcome.measured["unassisted"], outcome.measured["guardian"]) == (True, False)
    assert calibration.reliability(rows)["calibration_error"] < 0.15


def test_the_calibration_error_of_a_forecaster_who_always_says_a_half():
    rows = np.array([(0.5, 0.5, 0.0, happened) for happened in (1, 1, 1, 1, 0)])
    assert calibration.reliability(rows)["calibration_error"] == pytest.approx(0.3)


@pytest.mark.long
def test_an_attentive_driver_overtakes_and_takes_a_junction_in_peace():
    outcome = run_nuisance_case(nuisance_cases(seed=0)[0])
    assert (outcome.failures, outcome.measured["changed"]) == ([], 0)


def drift(when_steered="yields", **road):
    pieces = Piece(straight=45), Piece(bend=Bend(radius=120, angle_deg=40)), Piece(straight=99)
    driver = DriverPlan(
        speed=13, startle_time=60, when_steered=when_steered, lapses=(Lapse(start=20, end=300),)
    )
    return Simulation(Scenario(duration=11, road=RoadPlan(pieces=pieces, **road), driver=driver), 5)


def test_the_bounds_alone_keep_a_drifting_car_on_an_unmarked_road():
    simulation = drift(markings=False, kerb=0)
    drive = Drive.of(load_config(), simulation)
    assert (unassisted(simulation).road_departures, drive.truth.road_departures) == (1, 0)
    limits = {it.audit.constraint for it in drive.decisions if it.audit.action == "steer"}
    assert limits == {"the learned steering bounds"}


def test_it_neither_holds_on_to_the_wheel_nor_keeps_grabbing_it_from_a_driver_who_resists():
    steered = Drive.of(load_config(), drift("resists")).truth.car["steering_enabled"]
    onsets = np.flatnonzero(np.diff(steered) > 0) * 0.05
    assert 0 < steered.sum() * 0.05 < 0.6 * len(onsets)
    assert (np.diff(onsets) > 5).all()


def test_computer_mode_stops_behind_a_car_and_moves_off_after_it():
    stops = ActorPlan(kind="car", at=50, acceleration=1.5, acts_at=40.5)
    scenario = Scenario(
        duration=22,
        road=RoadPlan(pieces=(Piece(straight=300),)),
        actors=(stops,),
        driver=DriverPlan(speed=8),
    )
    drive = Drive.of(load_config(mode="computer"), Simulation(scenario))
    speed = drive.truth.car["speed"]
    assert (drive.truth.crashed, speed.min() < 0.7, speed[-1] > 6) == (False, True, True)
    assert np.diff(speed).min() / 0.05 > -3.5


def replayed(bag_path, folder, meddle=lambda topic, message, motion: message):
    plan = replay_plan(load_config(bag_path / "config.yaml"), [bag_path], folder)
    decisions, motion = [], RecentMotion()

    def intercept(topic, message, deliver):
        if topic is topics.DECISION:
            decisions.append((runner.elapsed, message))
        if topic is topics.ODOMETRY:
            motion.add(message)
        deliver(meddle(topic, message, motion))

    with Bag([bag_path]) as bag, Lockstep(plan, bag.start, recording=False) as runner:
        runner.intercept = intercept
        runner.play(bag.records(plan.played))
    return decisions


def test_on_kitti_it_is_armed_while_there_are_scans_and_never_intervenes(kitti_bag, kitti_run):
    last_scan = seconds(recorded(kitti_bag, topics.RAW_POINTS)[-1].header.stamp)
    decisions = recorded(kitti_run[0], topics.DECISION)
    first = seconds(decisions[0].header.stamp)
    assert all(it.armed for it in decisions if first + 1 < seconds(it.header.stamp) < last_scan)
    assert (kitti_run[1]["interventions"], any(it.warn for it in decisions)) == (0, False)
    assert kitti_run[1]["warnings"] == 0


def test_on_kitti_it_brakes_for_a_car_put_into_the_scans(kitti_bag, kitti_run, tmp_path):
    pose = recorded(kitti_run[0], topics.ODOMETRY)[55].pose.pose.position
    face = np.mgrid[0:1, -0.9:0.9:0.05, 0.3:1.4:0.1].reshape(3, -1).T
    car = np.vstack([face, face[:, [1, 0, 2]]]) + np.array([pose.x, pose.y, 0])

    def insert(topic, cloud, motion):
        if topic is not topics.POINTS or not (at := motion.at(seconds(cloud.header.stamp))):
            return cloud
        seen = (car - (at.x, at.y, 0)) @ at.matrix()[:3, :3]
        return cloud_message(cloud.header, np.vstack([cloud_points(cloud), seen]))

    braked = [it for _, it in replayed(kitti_bag, tmp_path, insert) if it.control_speed]
    assert 1.0 < braked[0].clearance < 6
    assert min(it.output.acceleration for it in braked) < -5


def test_on_comma2k19_it_brakes_for_a_car_put_into_the_radar(comma_bag, tmp_path):
    gaps = []

    def insert(topic, sweep, motion):
        if topic is not topics.RADAR_TARGETS or not (at := motion.at(seconds(sweep.header.stamp))):
            return sweep
        gap = 300 - np.hypot(at.x, at.y)
        gaps.append((seconds(sweep.header.stamp), gap, at.speed))
        car = [msg.RadarTarget(99, gap, 0.0, at.speed)] if 0 < gap < 120 else []
        return msg.RadarTargetArray(sweep.header, [*sweep.targets, *car])

    braked = [it for _, it in replayed(comma_bag, tmp_path, insert) if it.control_speed]
    _, gap, speed = next(it for it in gaps if it[0] >= seconds(braked[0].header.stamp))
    assert gap > speed**2 / (2 * 3.5) + 0.3 * speed
    assert min(it.output.acceleration for it in braked[:30]) < -0.9 * speed**2 / (2 * gap)


@pytest.mark.long
def test_udacitys_driver_stays_inside_the_intervention_bounds_and_a_drift_does_not(data, tmp_path):
    from guardian.training.examples import examples
    from perception_node.steering.card import Card
    from perception_node.steering.model import SHIPPED, Network, calibrated
    from perception_node.steering.view import view_of
    from shared_control_node.intent import BoundsParameters, intervention_bounds

    import_udacity(data, "3120-3899", tmp_path / "bag")
    network, card, outside = Network(SHIPPED), Card.load(SHIPPED), []
    with Bag([tmp_path / "bag"]) as bag:
        for it in examples(bag):
            reading = network.read(view_of(it.pixels, it.geometry))
            belief = calibrated(reading, card.known(it.geometry).calibration)
            speed = 20.0  # the clip has none; it is a fast road, where the bounds are tight
            bounds = [
                intervention_bounds(mode, belief.epistemic_sigma, speed, 1.0, BoundsParameters())
                for mode in belief.modes
            ]
            drift = 0.01 * (len(outside) % 60) / 20  # growing for three seconds, again and again
            steering = it.curvature, it.curvature + drift, it.curvature - drift
            outside.append([all(b.side_exceeded(k) for b in bounds) for k in steering])
    real, *drifts = np.transpose(outside)
    assert real.mean() < 0.01  # which is what they are calibrated for
    assert np.convolve(real, np.ones(6)).max() < 6  # and never for the 0.3 s that it takes to act
    assert np.reshape(drifts, (-1, 60)).any(axis=1).mean() > 0.9
