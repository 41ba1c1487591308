"""Commands that measure the stack."""

from dataclasses import asdict
from pathlib import Path

import click

from guardian.cli import options


@click.command()
@click.argument("suite", type=click.Choice(["faults", "steering"]))
@options.seed
@click.option(
    "--limit", type=click.IntRange(1), help="Run only this many cases, drawn by the seed."
)
@click.option("--model", type=options.EXISTING, help="For the steering suite: a model's folder.")
@options.as_json
def scenarios(suite: str, seed: int, limit: int | None, model: Path | None, as_json: bool) -> int:
    """Run a suite of simulated cases. Exits 1 if any fails."""
    from guardian.suites import faults, steering
    from guardian.suites.harness import run_all, sample

    if suite == "faults":
        outcomes = run_all(faults.run_fault_case, sample(faults.fault_cases(seed), limit, seed))
    else:
        cases = steering.steering_cases(seed, str(model or "shipped"))
        outcomes = run_all(steering.run_steering_case, sample(cases, limit, seed))
    failed = [it for it in outcomes if it.failures]
    result = {
        "suite": suite,
        "cases": len(outcomes),
        "failed": len(failed),
        "results": list(map(asdict, outcomes)),
    }
    lines = [f"FAILED {it.name}: {'; '.join(it.failures)}" for it in failed]
    options.show(
        result, as_json, *lines, f"{len(outcomes) - len(failed)} of {len(outcomes)} cases passed."
    )
    return bool(failed)


@click.command()
@click.argument(
    "part", required=False, type=click.Choice(["replay", "sim", "steering", "lidar", "can"])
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
    """Time the stack on one core, beside its peers. Run it on an idle machine."""
    from guardian.bench.parts import measure

    timings = measure(part, data)
    lines = [f"{'':52}{'ours ms':>10}{'peer ms':>10}{'ratio':>8}  peer"]
    for it in timings:
        peer = f"{it.peer_ms:10.3f}{it.peer_ms / it.ours_ms:7.1f}x" if it.peer_ms else " " * 18
        lines.append(f"{it.name:52}{it.ours_ms:10.3f}{peer}  {it.peer}")
    options.show(list(map(asdict, timings)), as_json, *lines)


COMMANDS = (scenarios, bench)
