"""What one check found."""

from typing import Literal, NamedTuple

from guardian_core import messages as msg

Verdict = Literal["ok", "warn", "fail"]
LEVELS: dict[Verdict, int] = {
    "ok": msg.DiagnosticStatus.OK,
    "warn": msg.DiagnosticStatus.WARN,
    "fail": msg.DiagnosticStatus.ERROR,
}


class Finding(NamedTuple):
    check: str
    verdict: Verdict
    """Only a failure prevents engagement."""
    message: str
    """What was seen and, unless all is well, how to mend it."""

    def __str__(self) -> str:
        return f"{self.verdict:6}{self.check:26} {self.message}"

    def status(self) -> msg.DiagnosticStatus:
        return msg.DiagnosticStatus(LEVELS[self.verdict], self.check, self.message, "guardian", [])


def first_of(
    check: str, problems: dict[str, object], otherwise: str, verdict: Verdict = "fail"
) -> Finding:
    """`problems` has each thing that may be wrong, and whether it is."""
    problem = next((text for text, is_so in problems.items() if is_so), None)
    return Finding(check, verdict, problem) if problem else Finding(check, "ok", otherwise)
