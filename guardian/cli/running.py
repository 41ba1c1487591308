"""Commands that run the stack."""

import tempfile
from dataclasses import replace
from pathlib import Path

import click

from guardian.cli import options
from guardian.cli.common import chosen_config, recording_config, run_and_show
from guardian_core.errors import InputError


@click.command()
@options.live
@options.rviz
@options.run_folder
@options.as_json
def demo(live: bool, rviz: bool, out: Path, overwrite: bool, as_json: bool) -> int:
    """Drive the showcase with and without the guardian."""
    from guardian import outputs, runs
    from guardian.live.interfaces import NoRosError, message_prefixes
    from guardian.report.page import REPORT_FILE, FinishedRun, write_report
    from guardian.sim.node import Simulation
    from guardian.sim.scenario import load_scenario

    outputs.check_free(out, overwrite)
    try:
        if live and not rviz:
            message_prefixes()
    except NoRosError as error:
        click.echo(f"Running in lockstep, because {error}.", err=True)
        live = False
    # With this scenery the unassisted car misses the trees, and so goes on to the pedestrian.
    simulation = Simulation(load_scenario("showcase"), seed=2)
    click.echo(simulation.scenario.description, err=True)
    drives: dict[str, FinishedRun] = {}
    for name, mode, folder in (
        ("assisted", "parallel", out),
        ("unassisted", "manual", out / "unassisted"),
    ):
        click.echo(f"Driving {name}...", err=True)
        plan = runs.simulation_plan(chosen_config(None, mode=mode), simulation, folder)
        drives[name] = FinishedRun.of(replace(plan, rviz=rviz), live or rviz)
        if drives[name].summary.interrupted:
            break
    write_report(simulation.scenario.description, drives)
    assisted = drives["assisted"].summary
    lines = [f"{name.capitalize() + ':':12}{run.summary.verdict}" for name, run in drives.items()]
    others = {
        name: run.summary.model_dump(mode="json")
        for name, run in drives.items()
        if name != "assisted"
    }
    options.show(
        assisted.model_dump(mode="json") | others,
        as_json,
        *lines,
        f"{'Report:':12}{out / REPORT_FILE}",
    )
    return bool(assisted.died)


@click.command()
@click.argument("scenario")
@options.live
@options.rviz
@options.mode
@options.vehicle
@options.model
@options.config
@options.seed
@click.option(
    "--car-only", is_flag=True, help="Run no stack: stand in for the car of `guardian drive`."
)
@options.run_folder
@options.as_json
def sim(
    scenario: str,
    live: bool,
    rviz: bool,
    config_file: Path | None,
    seed: int,
    car_only: bool,
    out: Path,
    overwrite: bool,
    as_json: bool,
    **chosen: str | Path | None,
) -> int:
    """Simulate one drive in closed loop. SCENARIO is a shipped one's name, or a YAML file."""
    from guardian import outputs, runs
    from guardian.sim.node import Simulation
    from guardian.sim.scenario import load_scenario
    from guardian.sim.truth import Truth

    outputs.check_free(out, overwrite)
    plan = runs.simulation_plan(
        chosen_config(config_file, **chosen), Simulation(load_scenario(scenario), seed), out
    )
    if not car_only:
        return run_and_show(f"Simulation of {Path(scenario).stem}", plan, live, rviz, as_json)
    ending, truth = runs.run_car_alone(plan), Truth.load(out)
    outcome = (
        {"collisions": truth.collisions, "road_departures": truth.road_departures} if truth else {}
    )
    options.show(outcome, as_json, *(f"{name}: {count}" for name, count in outcome.items()))
    return bool(ending.died)


@click.command()
@click.option(
    "--config", "config_file", required=True, type=options.FILE, help="The car's settings."
)
@click.option("--transmit", is_flag=True, help="Send commands on CAN. Without it, only listen.")
@options.rviz
@options.run_folder
@options.as_json
def drive(
    config_file: Path, transmit: bool, rviz: bool, out: Path, overwrite: bool, as_json: bool
) -> int:
    """Run the stack on the car, until Ctrl-C."""
    from guardian.live.forks import start_early

    start_early()
    from guardian import outputs, runs

    outputs.check_free(out, overwrite, [config_file])
    plan = runs.drive_plan(chosen_config(config_file), out, transmit)
    return run_and_show("Drive" if transmit else "Listening drive", plan, True, rviz, as_json)


@click.command()
@options.bags
@options.config
@options.as_json
def info(bags: tuple[Path, ...], config_file: Path | None, as_json: bool) -> None:
    """Show what is in a bag, and which topic the stack would use for what."""
    from guardian.bags.reader import Bag
    from guardian.bags.roles import match_roles, role_name

    config, roles, problem = recording_config(bags, config_file), {}, None
    with Bag(bags) as bag:
        try:
            roles = {
                name: role_name(kind)
                for kind, names in match_roles(bag, config).items()
                for name in names
            }
        except InputError as error:
            problem = str(error)
    rows = {
        name: {"type": it.type_name, "count": it.count, "role": roles.get(name)}
        for name, it in sorted(bag.topics.items())
    }
    total, duration = sum(it.count for it in bag.topics.values()), round(bag.end - bag.start, 2)
    lines = [
        f"{it['count']:>8}  {name:36} {it['type']:36} {it['role'] or ''}"
        for name, it in rows.items()
    ]
    result = {"messages": total, "duration_s": duration, "topics": rows, "problem": problem}
    options.show(
        result, as_json, f"{total} messages over {duration} s", *lines, *filter(None, [problem])
    )


@click.command("map")
@options.bags
@options.config
@options.out("map folder")
@options.as_json
def make_map(
    bags: tuple[Path, ...], config_file: Path | None, out: Path, overwrite: bool, as_json: bool
) -> None:
    """Build a lidar map, and the corridor driven, from a recording."""
    from guardian import mapping, outputs

    outputs.check_free(out, overwrite, bags)
    built = mapping.build_map(bags, recording_config(bags, config_file))
    with outputs.staged(out) as draft:
        draft.mkdir()
        built.save(draft)
        mapping.write_cloud(built.voxels, draft / "cloud.pcd")
    info = built.info
    options.show(
        info.model_dump(), as_json, f"Wrote {out}: {info.length_m} m, {info.voxels} voxels"
    )


@click.command(context_settings={"ignore_unknown_options": True})
@click.option(
    "--config", "config_file", required=True, type=options.FILE, help="The car's settings."
)
@click.argument(
    "arguments", metavar="NAME... [--ros-args ...]", nargs=-1, required=True, type=click.UNPROCESSED
)
def node(config_file: Path, arguments: tuple[str, ...]) -> int:
    """Run some of a listening drive's nodes by themselves, as for `ros2 run`."""
    from guardian import runs
    from guardian.live.environment import car_domain, ros_environment
    from guardian.live.supervisor import run_live

    split = arguments.index("--ros-args") if "--ros-args" in arguments else len(arguments)
    names, config = arguments[:split], chosen_config(config_file)
    if not names or "recorder" in names:
        raise click.UsageError("Name the nodes to run; to record, use `guardian drive`.")
    environment = ros_environment(car_domain(config.network), config.network.loopback_only)
    plan = runs.drive_plan(config, Path(tempfile.gettempdir()), transmit=False)
    return bool(run_live(plan, environment, names, arguments[split:]).died)


COMMANDS = (demo, sim, drive, info, make_map, node)
