"""Replays many bags. Each has a process of its own, so that not even a crash stops the rest."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from guardian.workers import Workers


def replay_each(
    bags: Sequence[Path], arguments: list[str], out: Path, workers: Workers
) -> list[dict[str, Any]]:
    """Each one's summary, or its error. The runs are named after the bags, in `out`."""
    seen: Counter[str] = Counter()
    jobs = []
    for bag in bags:
        seen[name := bag.resolve().name] += 1
        run = out / (name if seen[name] == 1 else f"{name}.{seen[name]}")
        jobs.append((Path.cwd(), [*arguments, f"--out={run}", "--", str(bag)], bag, run))
    return workers.map(_replay, jobs)


def _replay(job: tuple[Path, list[str], Path, Path]) -> dict[str, Any]:
    folder, arguments, bag, run = job
    command = [sys.executable, "-m", "guardian", "replay", "--json", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        last_words = done.stderr.strip().rpartition("\n")[2].removeprefix("guardian: ")
        return {"bag": str(bag), "error": last_words or f"it died with status {done.returncode}"}
    return {"bag": str(bag), "run": str(run)} | json.loads(done.stdout)
