"""Options that several commands share."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
EXISTING = click.Path(path_type=Path, exists=True)
FILE = click.Path(path_type=Path, exists=True, dir_okay=False)

bags = click.argument("bags", nargs=-1, required=True, type=EXISTING)
config = click.option("--config", "config_file", type=FILE, help="A YAML file of settings.")


def _start_early(context: click.Context, option: click.Parameter, live: bool) -> bool:
    if live:
        from guardian.live.forks import start_early

        start_early()
    return live


live = click.option(
    "--live", is_flag=True, callback=_start_early, help="Run in real time as ROS 2 nodes."
)
mode = click.option(
    "--mode",
    type=click.Choice(["manual", "parallel", "computer"]),
    help="Who drives.  [default: parallel]",
)
model = click.option(
    "--model", type=EXISTING, help="A steering model's folder.  [default: the shipped one]"
)
vehicle = click.option(
    "--vehicle", help="A shipped vehicle's name, or a file.  [default: research]"
)
cluster = click.option(
    "--cluster", metavar="ADDRESS", help="A Dask scheduler, in place of this machine's cores."
)
rviz = click.option(
    "--rviz", is_flag=True, help="Open RViz with guardian's layout. Implies --live."
)
seed = click.option("--seed", type=click.IntRange(min=0, max=2**31), default=0)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def out(what: str, **how: Any) -> Callable[[_Command], _Command]:
    def add(command: _Command) -> _Command:
        command = click.option(
            "--overwrite", is_flag=True, help=f"Replace the {what} if it exists."
        )(command)
        settings = how or {"required": True}
        return click.option("--out", type=PATH, help=f"The {what} to write.", **settings)(command)

    return add


def _new_run_folder() -> Path:
    command = click.get_current_context().info_name
    return Path("runs", f"{command}-{datetime.now().astimezone():%Y%m%d-%H%M%S}")


run_folder = out("run folder", default=_new_run_folder, show_default="runs/COMMAND-TIME")


def show(result: Any, as_json: bool, *lines: str) -> None:
    from pydantic_core import to_json  # unlike `json`, it writes NaN as valid JSON

    click.echo(
        to_json(result, indent=2, inf_nan_mode="null").decode() if as_json else "\n".join(lines)
    )
