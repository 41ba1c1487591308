"""Commands that measure the stack."""

from dataclasses import asdict
from pathlib import Path

import click

from guardian.cli import options


@click.command()
@click.argument(
    "suite", type=click.Choice(["ncap", "hazards", "nuisance", "faults", "assist", "steering"])
)
@options.seed
@click.option(
    "--limit", type=click.IntRange(1), help="Run only this many cases, drawn by the seed."
)
@options.vehicle
@click.option("--model", type=options.EXISTING, help="For the steering suite: a model's folder.")
@click.option("--live", is_flag=True, help="For the ncap suite: on ROS 2, in real time.")
@options.cluster
@options.as_json
def scenarios(
    suite: str,
    seed: int,
    limit: int | None,
    vehicle: str | None,
    model: Path | None,
    live: bool,
    cluster: str | None,
    as_json: bool,
) -> int:
    """Run a suite of simulated cases. Exits 1 if any fails."""
    from importlib import import_module

    from guardian.config import load_config
    from guardian.suites.harness import Trial
    from guardian.workers import Workers

    if (model and suite != "steering") or (vehicle and suite in ("faults", "assist", "steering")):
        raise click.UsageError(f"The {suite} suite takes no --{'model' if model else 'vehicle'}.")
    if live and (suite != "ncap" or cluster):
        raise click.UsageError("--live is for the ncap suite, on this machine.")
    load_config(vehicle=vehicle)
    trial = Trial(
        seed, limit, vehicle or "research", str(model or "shipped"), Workers(cluster), live
    )
    found = import_module(f"guardian.suites.{suite}").run_suite(trial)
    outcomes, failed = found.outcomes, [it for it in found.outcomes if it.failures]
    result = {
        "suite": suite,
        "cases": len(outcomes),
        "failed": len(failed),
        "missed": found.missed,
        "totals": found.totals,
        "results": list(map(asdict, outcomes)),
    }
    lines = [
        f"{name:20}{_in_words(it)}" for name, it in found.totals.items() if not isinstance(it, list)
    ]
    lines += [f"FAILED {it.name}: {'; '.join(it.failures)}" for it in failed]
    lines += [f"MISSED: {target}" for target in found.missed]
    options.show(
        result, as_json, *lines, f"{len(outcomes) - len(failed)} of {len(outcomes)} cases passed."
    )
    return bool(failed or found.missed)


def _in_words(total: object) -> str:
    if isinstance(total, dict):
        return ", ".join(f"{count:d} {what}" for what, count in total.items())
    return str(total)


@click.command()
@click.argument(
    "part",
    required=False,
    type=click.Choice(
        [
            "replay",
            "sim",
            "steering",
            "lidar",
            "control",
            "can",
            "routing",
            "detector",
            "commands",
            "live",
            "flood",
            "soak",
        ]
    ),
)
@click.option(
    "--data",
    type=options.PATH,
    default="../shared/data",
    envvar="GUARDIAN_DATA",
    help="The folder of recordings. Simulated ones stand in for any that is absent.",
)
@options.as_json
def bench(part: str | None, data: Path, as_json: bool) -> None:
    """Time the stack beside its peers. Run it on an idle machine.

    `flood` and the half-hour `soak` run only when they are named.
    """
    from guardian.bench.parts import measure

    timings = measure(part, data)
    lines = [f"{'':72}{'ours ms':>10}{'peer ms':>10}{'ratio':>8}  peer"]
    for it in timings:
        peer = f"{it.peer_ms:10.3f}{it.peer_ms / it.ours_ms:7.1f}x" if it.peer_ms else " " * 18
        lines.append(f"{it.name:72}{it.ours_ms:10.3f}{peer}  {it.peer}  {it.note}".rstrip())
    options.show(list(map(asdict, timings)), as_json, *lines)


COMMANDS = (scenarios, bench)
