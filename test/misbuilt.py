"""A simulated car that is not as its rig file says."""

from dataclasses import replace

from guardian.config import load_config, load_rig
from guardian.lockstep import Lockstep
from guardian.runs import SIMULATION_START, simulation_plan
from guardian.sim.node import Simulation
from guardian.sim.scenario import load_scenario
from guardian_core import settings

ERRORS = {
    "lidar": {"mount": {"roll_deg": 2, "pitch_deg": -2, "yaw_deg": 2}, "stamp_delay": 0.05},
    "camera": {"mount": {"roll_deg": -2, "pitch_deg": 2, "yaw_deg": -2}, "stamp_delay": -0.05},
    "imu": {"mount": {"roll_deg": 2, "pitch_deg": 2, "yaw_deg": -2}, "stamp_delay": 0.05},
    "chassis": {
        "wheel_scale": 1.02,
        "steering_offset_deg": 3,
        "steering_ratio": 15,
        "understeer": 0.002,
    },
}


def light_rig(changes):
    return settings.merged(load_rig("light").model_dump(), changes)


def record_drive(folder, rig, seed=0, **scenario):
    """With no stack but the recorder, which is much quicker."""
    scenario = load_scenario("calibration").model_copy(update=scenario)
    config = load_config(mode="manual", rig=rig)
    plan = replace(simulation_plan(config, Simulation(scenario, seed), folder), transmit=False)
    folder.mkdir()
    with Lockstep(
        plan, SIMULATION_START, only={"simulator", "vehicle", "recorder", "mountings"}
    ) as runner:
        runner.run()
    return folder
