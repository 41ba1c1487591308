"""The stack on a recording, as `guardian replay --live` runs it.

ros2 launch guardian replay.launch.py bag:=PATH
"""

from launch import LaunchDescription

from guardian.launching import describe


def generate_launch_description() -> LaunchDescription:
    defaults = dict.fromkeys(("vehicle", "config", "start", "end", "rate", "loop"), "")
    return describe(["replay", "--live"], {"bag": None, **defaults}, positional="bag")
