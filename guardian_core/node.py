"""The base of every node: a plain class that declares what it reads, writes and does on a timer.

A node reads no clock and opens no device. Its runner sets `now` and `steady` before each call,
and connects its outputs.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, overload

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.geodesy import Place
from guardian_core.settings import Settings
from guardian_core.stamps import header_at
from guardian_core.topics import M, Topic

P = TypeVar("P", bound=Settings)
_Node = TypeVar("_Node")
_Message = TypeVar("_Message", contravariant=True)
_AtPlace = Callable[[_Node, Place], "Reply"]


class NoParameters(Settings):
    pass


@dataclass(frozen=True)
class Health:
    """A node's line on `/diagnostics`."""

    level: int = msg.DiagnosticStatus.OK
    message: str = "ok"
    values: Mapping[str, float] = field(default_factory=dict)

    def report(self, name: str, now: float) -> msg.DiagnosticArray:
        values = [msg.KeyValue(key, f"{value:.4g}") for key, value in self.values.items()]
        status = msg.DiagnosticStatus(self.level, name, self.message, "guardian", values)
        return msg.DiagnosticArray(header_at(now, ""), [status])


class Reply(NamedTuple):
    success: bool
    message: str


class Publisher(Protocol[_Message]):
    @property
    def wanted(self) -> bool:
        """Whether anything would receive a message."""

    def publish(self, message: _Message) -> None:
        """Hands `message` over. Receivers share it, so nobody may change it afterwards."""


class Output(Generic[M]):
    """Declares a published topic. The runner puts a `Publisher` in its place on each instance."""

    def __init__(self, topic: Topic[M]) -> None:
        self.topic = topic

    @overload
    def __get__(self, node: None, owner: type) -> "Output[M]": ...
    @overload
    def __get__(self, node: object, owner: type) -> Publisher[M]: ...
    def __get__(self, node: object, owner: type) -> "Output[M] | Publisher[M]":
        if node is None:
            return self
        raise RuntimeError(f"{owner.__name__} used {self.topic.name} before a runner connected it")


def on(topic: Topic[M]) -> Callable[[Callable[[_Node, M], None]], Callable[[_Node, M], None]]:
    """Calls the method with each message on `topic`."""

    def mark(method: Callable[[_Node, M], None]) -> Callable[[_Node, M], None]:
        vars(method)["input_topic"] = topic
        return method

    return mark


def every(period: float) -> Callable[[Callable[[_Node], None]], Callable[[_Node], None]]:
    """Calls the method every `period` seconds."""

    def mark(method: Callable[[_Node], None]) -> Callable[[_Node], None]:
        vars(method)["timer_period"] = period
        return method

    return mark


def service(name: str) -> Callable[[Callable[[_Node], Reply]], Callable[[_Node], Reply]]:
    """Offers the method as a `std_srvs/Trigger` service."""

    def mark(method: Callable[[_Node], Reply]) -> Callable[[_Node], Reply]:
        vars(method)["service_name"] = name
        return method

    return mark


def place_service(name: str) -> Callable[[_AtPlace[_Node]], _AtPlace[_Node]]:
    """Offers the method as a `guardian_msgs/AtPlace` service."""

    def mark(method: _AtPlace[_Node]) -> _AtPlace[_Node]:
        vars(method).update(service_name=name, takes_place=True)
        return method

    return mark


class Node(Generic[P]):
    name = ""
    now = 0.0
    """Seconds on the clock that stamps messages."""
    steady = 0.0
    """Seconds on a clock that never jumps, for watchdogs."""
    finished = False
    """Set to end the run."""
    patience = 0.0
    """Seconds for which its messages may pile up in a live run, where waking costs most."""

    diagnostics = Output(topics.DIAGNOSTICS)

    def __init__(self, parameters: P) -> None:
        self.parameters = parameters

    def warm_up(self) -> None:
        """Compiles every kernel, so that the first real message is not kept waiting."""

    def start(self) -> None:
        """Called once, when the whole graph is ready."""

    def stop(self) -> None:
        """Called once at the end, however the run ended."""

    def health(self) -> Health:
        return Health()

    @every(1.0)
    def report_health(self) -> None:
        self.diagnostics.publish(self.health().report(self.name, self.now))

    @classmethod
    def inputs(cls) -> dict[str, Topic[Any]]:
        """Each handler's name and topic."""
        return cls._members_with("input_topic")

    @classmethod
    def outputs(cls) -> dict[str, Topic[Any]]:
        """Each output's attribute name and topic."""
        return cls._members_with("topic")

    @classmethod
    def timers(cls) -> dict[str, float]:
        """Each periodic method's name and period."""
        return cls._members_with("timer_period")

    @classmethod
    def services(cls) -> dict[str, str]:
        """Each serving method's name and service."""
        return cls._members_with("service_name")

    @classmethod
    def _members_with(cls, mark: str) -> dict[str, Any]:
        members = {name: getattr(cls, name) for name in dir(cls) if not name.startswith("_")}
        return {name: getattr(it, mark) for name, it in members.items() if hasattr(it, mark)}
