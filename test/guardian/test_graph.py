"""What the configuration says reaches the nodes that need it."""

import os
import subprocess
import sys

import numpy as np
import pytest

from guardian.config import load_config, load_rig
from guardian.sim.node import Simulation
from guardian.sim.scenario import Scenario
from guardian.suites.harness import simulated
from guardian_core.images import image_message
from guardian_core.stamps import header_at, seconds

STRAIGHT = Scenario(road={"pieces": [{"straight": 100}]})


def test_a_cameras_stamp_delay_is_taken_off_outside_the_control_process_too():
    rig = load_rig("light").model_dump()
    rig["camera"]["stamp_delay"] = 0.08
    config = load_config(rig=rig, vision={"signs": True})
    with simulated(config, Simulation(STRAIGHT)) as (runner, _):
        signs = runner.nodes["signs"]
        signs.now = 100.0
        signs.handle_image(image_message(header_at(100.0, "eye"), np.zeros((4, 4, 3), np.uint8)))
        assert seconds(signs.take_frame().header.stamp) == pytest.approx(99.92)


def test_simulated_ultrasound_fits_humbles_range_message():
    code = """
from guardian.config import load_config
from guardian.sim.node import Simulation
from guardian.sim.scenario import Scenario
from guardian.suites.harness import simulated

simulation = Simulation(Scenario(road={"pieces": [{"straight": 100}]}))
with simulated(load_config(rig="parking"), simulation) as (runner, _):
    runner.intercept = lambda topic, message, deliver: print(topic.type_name)
    runner.run(0.2)
"""
    humble = os.environ | {"ROS_DISTRO": "humble"}
    published = subprocess.check_output([sys.executable, "-c", code], env=humble, text=True)
    assert "sensor_msgs/msg/Range" in published
