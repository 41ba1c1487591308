"""Commands that look into finished runs."""

from dataclasses import asdict
from pathlib import Path

import click

from guardian.cli import options


@click.command()
@click.argument("run", type=options.EXISTING)
@click.option("--at", "seconds", type=float, required=True, help="Seconds from the run's start.")
@options.as_json
def explain(run: Path, seconds: float, as_json: bool) -> None:
    """Say why the guardian did what it did."""
    from guardian.report import explanation

    made_at, decision = explanation.decision_at(run, seconds)
    lines = explanation.explain(decision)
    result = {"time_s": round(made_at, 3), "explanation": lines} | asdict(
        decision, dict_factory=_fields
    )
    options.show(result, as_json, f"At {made_at:.2f} s.", *lines)


@click.command()
@click.argument("first", type=options.EXISTING)
@click.argument("second", type=options.EXISTING)
@options.as_json
def compare(first: Path, second: Path, as_json: bool) -> None:
    """Show where two runs differ: in how they were set up, and in what they decided."""
    from guardian.report.comparison import Comparison

    comparison = Comparison.of(first, second)
    options.show(asdict(comparison), as_json, *comparison.lines())


def _fields(pairs: list[tuple[str, object]]) -> dict[str, object]:
    return {name: value for name, value in pairs if not name.startswith("_")}


COMMANDS = (explain, compare)
