"""The node that the driver hears. It runs in a process of its own, to outlive the others."""

from contextlib import suppress
from typing import Protocol

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.dangers import Danger
from guardian_core.node import Health, Node, NoParameters, Output, every, on
from guardian_core.stamps import header_at
from guardian_core.watchdog import Watchdog
from vehicle_node.alerts import TUNES, Alert, sound

_REPEATED = (
    Alert.TAKEOVER,
    Alert.WARNING,
    Alert.STACK_LOST,
    *(it for it in Danger if not it.is_notice),
)


class Speaker(Protocol):
    @property
    def busy(self) -> bool: ...

    @property
    def broken(self) -> bool: ...

    def play(self, wav: bytes) -> None:
        """Cuts short whatever is playing, and returns at once."""


class AlarmNode(Node[NoParameters]):
    """Sounds the vehicle's alerts, and one of its own when the vehicle's heartbeat stops."""

    sounding = Output(topics.SOUND)

    def __init__(self, parameters: NoParameters, speaker: Speaker | None) -> None:
        super().__init__(parameters)
        self._speaker = speaker
        self._sounds = {alert: sound(alert) for alert in TUNES}
        self._heartbeat = Watchdog(topics.HEARTBEAT_PERIOD)
        self._alert, self._reason, self._danger = Alert.NONE, "", ""

    @on(topics.ALERT)
    def handle_alert(self, alert: msg.Alert) -> None:
        with suppress(ValueError):  # a kind that we do not know counts as silence
            self._sound(
                Alert(alert.kind), alert.reason, alert.danger and Danger(alert.danger).value
            )
            self._heartbeat.feed(self.steady)

    @every(0.02)
    def listen_for_heartbeat(self) -> None:
        if self._heartbeat.stopped(self.steady):
            self._sound(Alert.STACK_LOST, "the vehicle node's heartbeat has stopped")

    @every(topics.HEARTBEAT_PERIOD)
    def announce(self) -> None:
        """Falls silent if the speaker fails, which the vehicle node takes as a fault."""
        if not (self._speaker and self._speaker.broken):
            self.sounding.publish(
                msg.Alert(header_at(self.now, ""), self._alert.value, self._reason, self._danger)
            )

    def health(self) -> Health:
        if self._speaker and self._speaker.broken:
            return Health(msg.DiagnosticStatus.ERROR, "the speaker command fails; try it by hand")
        return Health()

    def _sound(self, alert: Alert, reason: str, danger: str = "") -> None:
        changed = (alert, danger) != (self._alert, self._danger)
        self._alert, self._reason, self._danger = alert, reason, danger
        speaker, tune = self._speaker, Danger(danger) if danger else alert
        if speaker and tune in TUNES and (changed or (tune in _REPEATED and not speaker.busy)):
            speaker.play(self._sounds[tune])
        if changed:
            self.announce()
