"""The node that writes a run's bag. Its runner hands it every recorded topic, still serialised."""

import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from pydantic import Field

from guardian.bags.writer import BagWriter
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.node import Health, Node, Output, Reply, every, service
from guardian_core.settings import Settings
from guardian_core.stamps import header_at
from guardian_core.topics import Topic

FLUSH_PERIOD = 0.5  # s: the most that a kill can lose


class RecorderParameters(Settings):
    reserve_mb: float = Field(200.0, ge=20)
    """Recording ends while this much of the disk is free, so that the bag can still be closed."""
    split_mb: float = Field(1000.0, ge=1)
    """The size at which the bag goes on in a new file."""


class RecorderNode(Node[RecorderParameters]):
    """When the disk fails it stops its heartbeat, which warns the driver, and the drive goes on."""

    heartbeat = Output(topics.RECORDING)
    bookmarks = Output(topics.BOOKMARK)

    def __init__(self, parameters: RecorderParameters, folder: Path) -> None:
        super().__init__(parameters)
        self._folder = folder
        self._open = ExitStack()
        self._bag = self._open.enter_context(BagWriter(folder / "bag", parameters.split_mb * 1e6))
        self._failure = ""

    def record(self, topic: Topic[Any], time: float, data: bytes | memoryview) -> None:
        self._attempt(self._bag.write_serialized, topic, time, data)

    @every(FLUSH_PERIOD)
    def flush(self) -> None:
        self._attempt(self._bag.flush)

    @service("/bookmark")
    def bookmark(self) -> Reply:
        self.bookmarks.publish(header_at(self.now, ""))
        return Reply(not self._failure, self._failure or "bookmarked")

    @every(topics.HEARTBEAT_PERIOD)
    def beat(self) -> None:
        if (
            not self._failure
            and shutil.disk_usage(self._folder).free < self.parameters.reserve_mb * 1e6
        ):
            self._give_up("the disk is full")
        if not self._failure:
            self.heartbeat.publish(header_at(self.now, ""))

    def health(self) -> Health:
        return Health(msg.DiagnosticStatus.ERROR, self._failure) if self._failure else Health()

    def stop(self) -> None:
        self._open.close()

    def _attempt(self, write: Callable[..., None], *arguments: Any) -> None:
        if self._failure:
            return
        try:
            write(*arguments)
        except OSError as error:
            self._give_up(error.strerror or "the disk has failed")

    def _give_up(self, cause: str) -> None:
        self._failure = f"recording has stopped: {cause}"
        print(f"guardian: {self._failure}", file=sys.stderr)
        with suppress(OSError):
            self._open.close()
