"""The node that writes a run's bag. Its runner hands it every recorded topic, still serialised."""

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from guardian.bags.writer import BagWriter
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.node import Health, Node, NoParameters, Output, every
from guardian_core.stamps import header_at
from guardian_core.topics import Topic


class RecorderNode(Node[NoParameters]):
    """When the disk fails it stops its heartbeat, which warns the driver, and the drive goes on."""

    heartbeat = Output(topics.RECORDING)

    def __init__(self, parameters: NoParameters, folder: Path) -> None:
        super().__init__(parameters)
        self._open = ExitStack()
        self.bag = self._open.enter_context(BagWriter(folder / "bag"))
        self._failure = ""

    def record(self, topic: Topic[Any], time: float, data: bytes | memoryview) -> None:
        if self._failure:
            return
        try:
            self.bag.write_serialized(topic, time, data)
        except OSError as error:
            self._failure = f"recording has stopped: {error.strerror}"

    @every(topics.HEARTBEAT_PERIOD)
    def beat(self) -> None:
        if not self._failure:
            self.heartbeat.publish(header_at(self.now, ""))

    def health(self) -> Health:
        return Health(msg.DiagnosticStatus.ERROR, self._failure) if self._failure else Health()

    def stop(self) -> None:
        with suppress(OSError) if self._failure else ExitStack():
            self._open.close()
