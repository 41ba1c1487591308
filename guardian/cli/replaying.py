"""`guardian replay`."""

import math
from pathlib import Path

import click

from guardian.cli import options
from guardian.cli.common import recording_config, run_and_show

_SECONDS = click.FloatRange(0, math.inf, max_open=True)


@click.command()
@options.bags
@click.option("--start", type=_SECONDS, help="Seconds into the bag at which to begin.")
@click.option("--end", type=_SECONDS, help="And to stop.")
@click.option(
    "--exact/--no-exact",
    default=None,
    help="Repeat a live run call for call.  [default: if its code, model and settings are these]",
)
@options.live
@options.rviz
@click.option("--rate", type=click.FloatRange(0.01, 20), help="Live: times real time.")
@click.option("--loop", is_flag=True, help="Live: play again and again, until Ctrl-C.")
@click.option(
    "--external", is_flag=True, help="Live: leave the playing to `ros2 bag play --clock`."
)
@click.option("--each", is_flag=True, help="Replay each bag by itself, on every core.")
@options.cluster
@options.mode
@options.vehicle
@options.model
@options.config
@options.run_folder
@options.as_json
def replay(
    bags: tuple[Path, ...],
    start: float | None,
    end: float | None,
    exact: bool | None,
    live: bool,
    rviz: bool,
    rate: float | None,
    loop: bool,
    external: bool,
    each: bool,
    cluster: str | None,
    config_file: Path | None,
    out: Path,
    overwrite: bool,
    as_json: bool,
    **chosen: str | Path | None,
) -> int:
    """Run the stack on a recording, and report what it would have done.

    Several BAGS are parts of one drive, unless --each is given.
    """
    from guardian import outputs, runs
    from guardian.plan import Playback

    live, whole = live or rviz, start is None and end is None
    clashes = {
        "--rate, --loop and --external need --live": (rate or loop or external) and not live,
        "--external leaves --start, --end, --rate and --loop to the player": external
        and (rate or loop or not whole),
        "--exact repeats one whole run, and not live": exact
        and (live or not whole or len(bags) > 1 + each * len(bags)),
        "--each does not run live": each and live,
        "--cluster needs --each": cluster and not each,
    }
    if clash := next((text for text, applies in clashes.items() if applies), None):
        raise click.UsageError(f"{clash}.")
    if each:
        passed_on = {"start": start, "end": end, "config": config_file, **chosen}
        flags = {True: ["--exact"], False: ["--no-exact"], None: []}[exact]
        return _replay_each(
            bags, passed_on, flags + ["--overwrite"] * overwrite, out, cluster, as_json
        )

    outputs.check_free(out, overwrite, bags)
    config = recording_config(bags, config_file, **chosen)
    if exact is None:
        exact = not live and whole and len(bags) == 1 and runs.can_reproduce(bags[0], config)
    playback = Playback(
        start or 0.0, math.inf if end is None else end, rate or 1.0, loop, external, exact
    )
    title = f"{'Exact replay' if exact else 'Replay'} of {', '.join(bag.name for bag in bags)}"
    return run_and_show(title, runs.replay_plan(config, bags, out, playback), live, rviz, as_json)


def _replay_each(
    bags: tuple[Path, ...],
    passed_on: dict[str, str | Path | float | None],
    flags: list[str],
    out: Path,
    cluster: str | None,
    as_json: bool,
) -> int:
    from guardian.batch import replay_each
    from guardian.workers import Workers

    arguments = [f"--{name}={value}" for name, value in passed_on.items() if value is not None]
    results = replay_each(bags, arguments + flags, out, Workers(cluster))
    failed = sum("error" in it for it in results)
    lines = [f"{it['bag']}: {it.get('error') or it['verdict']}" for it in results]
    tally = f"{len(results) - failed} of {len(results)} bags were replayed into {out}."
    options.show(
        {"bags": len(results), "failed": failed, "results": results}, as_json, *lines, tally
    )
    return bool(failed)
