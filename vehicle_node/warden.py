"""Holds a real car to its licence, and keeps it from engaging until the doctor's checks pass."""

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.watchdog import Watchdog
from vehicle_node.licence import Licence
from vehicle_node.rules import Fault
from vehicle_node.signals import Demand

OVERSPEED = 1.1  # times the limit before an engaged car is handed back, so that it does not chatter
CRUISING = 0.95  # of the limit
SPEED_GAIN = 1.0  # 1/s


class Warden:
    """Without a licence, as in the simulator, it objects to nothing."""

    def __init__(self, licence: Licence | None) -> None:
        self._licence = licence
        self._doctor = Watchdog(topics.FITNESS_PERIOD)
        self._failures: list[str] = []

    def accept(self, findings: msg.DiagnosticArray, time: float) -> None:
        self._doctor.feed(time)
        self._failures = [
            f"{it.name}: {it.message}"
            for it in findings.status
            if it.level >= msg.DiagnosticStatus.ERROR
        ]

    def faults(self, time: float, speed: float, engaged: bool) -> set[Fault]:
        """Once it is engaged, each failure has a safe state of its own, and the doctor no say."""
        if not self._licence:
            return set()
        present = {
            Fault.UNFIT: not engaged and self._objections(self._licence, time),
            Fault.SPEED: speed > self._licence.speed * (OVERSPEED if engaged else 1.0),
        }
        return {fault for fault, is_so in present.items() if is_so}

    def within_speed(self, demand: Demand, speed: float) -> Demand:
        """For when the stack itself chooses the speed."""
        if not self._licence or demand.acceleration is None:
            return demand
        most = SPEED_GAIN * (CRUISING * self._licence.speed - speed)
        return demand._replace(acceleration=min(demand.acceleration, most))

    def explained(self, reason: str, time: float) -> str:
        """The mode machine's reason, with the particulars of these two faults."""
        if not (licence := self._licence):
            return reason
        objection = next(iter(self._objections(licence, time)), "it is now; ask again")
        for fault, detail in ((Fault.UNFIT, objection), (Fault.SPEED, licence)):
            reason = reason.replace(fault.value, f"{fault.value} ({detail})")
        return reason

    def _objections(self, licence: Licence, time: float) -> list[str]:
        failures = self._failures if self._doctor.alive(time) else ["the doctor has not reported"]
        return [*licence.refusals, *failures]
