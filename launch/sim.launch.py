"""The simulator and the stack, as `guardian sim --live` runs them.

ros2 launch guardian sim.launch.py scenario:=showcase mode:=parallel
"""

from launch import LaunchDescription

from guardian.launching import describe


def generate_launch_description() -> LaunchDescription:
    defaults = {"scenario": "showcase", "mode": "", "vehicle": "", "seed": "", "config": ""}
    return describe(["sim", "--live"], defaults, positional="scenario")
