"""The stack on the car, as `guardian drive` runs it. It only listens unless told to transmit.

ros2 launch guardian vehicle.launch.py config:=FILE transmit:=true
"""

from launch import LaunchDescription

from guardian.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe(["drive"], {"config": None, "transmit": "false"})
