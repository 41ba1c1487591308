"""What the commands that run the stack have in common."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from guardian.cli import options

if TYPE_CHECKING:
    from guardian.config import Config
    from guardian.plan import Plan


def chosen_config(file: Path | None, model: str | Path | None = None, **chosen: Any) -> Config:
    from guardian.config import load_config

    return load_config(file, steering=model and {"model": str(model)}, **chosen)


def recording_config(
    bags: tuple[Path, ...], file: Path | None, **chosen: str | Path | None
) -> Config:
    """A run, or an imported bag, knows its own car, and `file` changes only what it names."""
    from guardian.config import FILE_NAME
    from guardian_core import settings

    own = bags[0] / FILE_NAME
    chosen["recorded"] = own if own.is_file() else None
    config = chosen_config(file, **chosen)
    asked_for = chosen.get("mode") or (file and "mode" in settings.read(file))
    if config.mode == "manual" and not asked_for:  # or there would be nothing to assess
        return chosen_config(file, **chosen | {"mode": "parallel"})
    return config


def run_and_show(title: str, plan: Plan, live: bool, rviz: bool, as_json: bool) -> int:
    from guardian.library import run
    from guardian.report.page import REPORT_FILE

    summary = run(replace(plan, rviz=rviz), live or rviz, title)
    lines = [summary.verdict]
    lines += [f"Disabled: {output} ({lack})" for output, lack in summary.disabled.items()]
    lines += [
        f"Problem: {name}: {'; '.join(problems)}" for name, problems in summary.problems.items()
    ]
    options.show(
        summary.model_dump(mode="json"), as_json, *lines, f"Report: {plan.folder / REPORT_FILE}"
    )
    return bool(summary.died)
