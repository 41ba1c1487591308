"""Compares collision probabilities with what then happened."""

import numpy as np

from guardian.suites.harness import Drive
from guardian_core.numeric import Bools, Floats
from guardian_core.stamps import seconds
from shared_control_node.evidence import HORIZON

BINS = 10


def forecasts(drive: Drive, in_view: Bools) -> Floats:
    """A row for each decision with the hazard in view, in a drive that the stack only watched."""
    times, touching = drive.truth.car["time"], drive.truth.car["touching"]
    contact = times[np.argmax(touching)] if touching.any() else np.inf
    known_until = contact if touching.any() else times[-1] - HORIZON
    rows = [
        (it.collision_probability, it.audit.evidence, it.audit.lapsing, contact - time <= HORIZON)
        for it in drive.decisions
        if (time := seconds(it.header.stamp)) < known_until
        and in_view[np.searchsorted(times, time)]
        and np.isfinite(it.collision_probability)
    ]
    return np.array(rows, float).reshape(-1, 4)


def reliability(rows: Floats) -> dict[str, object]:
    """The expected calibration error, the points of a reliability plot and the detector's rates."""
    probability, evidence, lapsing, collided = rows.T
    bins = np.minimum(probability * BINS, BINS - 1).astype(int)
    counts, said, happened = (np.bincount(bins, it, BINS) for it in (None, probability, collided))

    def mean(values: Floats, weights: Floats) -> float | None:
        return round(float(values @ weights / weights.sum()), 4) if weights.any() else None

    return {
        "ticks": len(rows),
        "calibration_error": round(float(np.abs(said - happened).sum() / max(len(rows), 1)), 4),
        "reliability": [
            {
                "ticks": int(count),
                "predicted": round(float(a / count), 3),
                "observed": round(float(b / count), 3),
            }
            for count, a, b in zip(counts, said, happened, strict=True)
            if count
        ],
        "hit_rate": mean(evidence, collided),
        "false_alarm_rate": mean(evidence, 1 - collided),
        "prior_attending": mean(collided, 1 - lapsing),
        "prior_lapsing": mean(collided, lapsing),
    }
