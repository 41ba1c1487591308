"""Turns probabilities into warnings that do not flicker."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import Field

from guardian_core import messages as msg
from guardian_core.dangers import Danger
from guardian_core.settings import Settings
from shared_control_node.lookout import Sighting


class WarningParameters(Settings):
    likely: float = Field(0.6, gt=0, lt=1)
    """At which a warning begins, or half this for a pedestrian. It lasts until that has halved."""
    confirmation: float = Field(0.15, ge=0, le=1)
    """s for which a danger must be that likely first."""
    hold: float = Field(1.0, ge=0.1, le=5)
    """s for which a warning outlasts its cause."""
    silenced: tuple[Danger, ...] = ()
    """Kinds of warning that are never given."""


@dataclass
class _Watch:
    since: float
    last: float = -math.inf
    sounding: bool = False
    side: int = 0
    probability: float = 0.0


class Warnings:
    def __init__(self, parameters: WarningParameters) -> None:
        self._parameters = parameters
        self._watches: dict[Danger, _Watch] = {}

    def update(self, time: float, sightings: Iterable[Sighting]) -> list[msg.DriverWarning]:
        """Those in force, the most urgent first."""
        it, watches = self._parameters, self._watches
        for danger, side, probability in sorted(sightings, key=lambda seen: seen.probability):
            watch = watches.get(danger) or _Watch(time)
            likely = it.likely / 2 if danger is Danger.PEDESTRIAN else it.likely
            if probability >= likely / (1 + watch.sounding) and danger not in it.silenced:
                watch.last, watch.side, watch.probability = time, side, probability
                watch.sounding |= time - watch.since >= it.confirmation
                watches[danger] = watch
        self._watches = watches = {
            danger: watch
            for danger, watch in watches.items()
            if 0 <= time - watch.last <= it.hold * watch.sounding
        }
        return [
            msg.DriverWarning(danger.value, watches[danger].side, watches[danger].probability)
            for danger in Danger
            if danger in watches and watches[danger].sounding
        ]
