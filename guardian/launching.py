"""What the launch files share.

Each starts one command, so that a launch has the same graph, DDS domain and refusals as the
command line.
"""

import sys
from collections.abc import Mapping
from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown

REPORT_TIME = "120"  # s allowed after Ctrl-C for closing the bag and writing the report


def describe(command: list[str], defaults: Mapping[str, str | None], positional: str = "") -> Any:
    """Each launch argument becomes the option of its name. A default of None makes it required."""
    defaults = {**defaults, "out": "", "rviz": "false"}

    def start(context: Any) -> list[Any]:
        values = {name: context.launch_configurations[name] for name in defaults}
        arguments = [
            part for name, value in values.items() for part in _option(name, value, positional)
        ]
        program = [sys.executable, "-m", "guardian", *command, *arguments]
        return [
            ExecuteProcess(
                cmd=program,
                name="guardian",
                output="screen",
                sigterm_timeout=REPORT_TIME,
                on_exit=Shutdown(),
            )
        ]

    declarations = [
        DeclareLaunchArgument(name, default_value=value) for name, value in defaults.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def _option(name: str, value: str, positional: str) -> list[str]:
    if name == positional:
        return [value]
    flags = {"": [], "false": [], "true": [f"--{name}"]}
    return flags.get(value.lower(), [f"--{name}={value}"])
