"""A decision and its audit, in plain words."""

import math
from collections.abc import Iterator
from pathlib import Path

from guardian.bags.reader import Bag
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.dangers import in_words
from guardian_core.errors import InputError
from shared_control_node.choice import Action
from shared_control_node.evidence import HORIZON, Detector


def decision_at(run: Path, seconds: float) -> tuple[float, msg.Decision]:
    """The one in force so long after the start, and when it was made."""
    with Bag([run]) as bag:
        if not bag.has(topics.DECISION):
            raise InputError(f"{run} has no decisions; give a run that had odometry")
        if not 0 <= seconds <= bag.end - bag.start:
            raise InputError(f"--at: the run lasts {bag.end - bag.start:.1f} s; give a time in it")
        in_force = None
        for record in bag.records([topics.DECISION], since=bag.start + seconds - 1.0):
            if record.time - bag.start > seconds + 1e-6:
                break
            in_force = record
        if in_force is None:
            raise InputError(f"no decision was made in the second before {seconds} s; try later")
        return in_force.time - bag.start, in_force.message()


def explain(decision: msg.Decision) -> list[str]:
    lines = [f"{decision.mode.capitalize()} mode. {_sentence(decision.reason)}"]
    if math.isfinite(decision.human.curvature):
        lines += _commands(decision)
    lines += [f"Warning: {in_words(it)}." for it in decision.warnings]
    if decision.audit.options:
        lines += [
            "",
            *_beliefs(decision.audit),
            "",
            *_bayes(decision),
            "",
            *_choice(decision.audit),
        ]
    return lines


def _commands(decision: msg.Decision) -> Iterator[str]:
    asker, asked = ("The driver", decision.human)
    if decision.mode == "computer":
        asker, asked = "The autonomy", decision.autonomy
    yield f"{asker} asked for {_command(asked)}."
    unchanged = decision.output == asked
    yield (
        "That went out unchanged."
        if unchanged
        else f"What went out was {_command(decision.output)}."
    )
    if math.isfinite(decision.curvature_lower):
        bounds = f"{decision.curvature_lower:+.4f} to {decision.curvature_upper:+.4f}"
        yield f"The learned bounds were {bounds} 1/m."


def _beliefs(it: msg.Audit) -> Iterator[str]:
    yield f"The driver is lapsing with probability {it.lapsing:.0%}."
    yield f"The road is wet with {it.wet:.0%} and icy with {it.icy:.0%}: grip {it.grip:.1f} m/s²."
    yield f"The camera is sound with {it.camera_health:.0%}, the lidar with {it.lidar_health:.0%}."


def _bayes(decision: msg.Decision) -> Iterator[str]:
    it = decision.audit
    if math.isnan(decision.collision_probability):
        yield "There were no tracks, so nothing is known of collisions."
        return
    detector = Detector(it.prior, it.hit_rate, it.false_alarm_rate)
    yield f"A collision within {HORIZON} s, if nobody changes the command:"
    yield f"  Prior      {it.prior:6.1%}  for that driver and road, with {it.occluders} blind spots"
    yield f"  Evidence   {it.evidence:6.1%}  that the tracks show a collision course"
    yield f"  Detector           hit rate {it.hit_rate:.0%}, false alarms {it.false_alarm_rate:.1%}"
    alarmed, quiet = detector.posterior(1.0), detector.posterior(0.0)
    yield f"                     so an alarm means {alarmed:.1%}, and none {quiet:.1%}"
    yield f"  Posterior  {decision.collision_probability:6.1%}"


def _choice(audit: msg.Audit) -> Iterator[str]:
    yield "With the best plan after   collision  departure   harm  utility"
    options = {it.action: it for it in audit.options}
    for action in Action:
        if it := options.get(action.value):
            chances = f"{it.collision_probability:10.1%}{it.departure_probability:11.1%}"
            mark = "  chosen" * (it.action == audit.action)
            yield f"  {it.action:24}{chances}{it.harm:7.2f}{it.utility + 0.0:9.1f}{mark}"
        elif action.steers and not audit.can_steer:
            yield f"  {action.value:24}  no known road, too slow, or the driver has the wheel"
        else:
            yield f"  {action.value:24}  costs more by itself than the best above"
    if audit.hazard:
        yield f"The hazard: {audit.hazard}."
    if audit.constraint:
        yield f"The limit on a gentler command: {audit.constraint}."


def _command(it: msg.Command) -> str:
    curvature, acceleration = round(it.curvature, 4) + 0.0, round(it.acceleration, 1) + 0.0  # no -0
    return f"curvature {curvature:+.4f} 1/m and acceleration {acceleration:+.1f} m/s²"


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
