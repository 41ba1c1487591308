"""A loudspeaker, reached through a command such as `aplay`."""

import subprocess
import tempfile
from collections.abc import Sequence


class CommandSpeaker:
    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._player: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "CommandSpeaker":
        return self

    def __exit__(self, *error: object) -> None:
        self._silence()

    @property
    def busy(self) -> bool:
        return self._player is not None and self._player.poll() is None

    @property
    def broken(self) -> bool:
        return self._player is not None and bool(self._player.poll())

    def play(self, wav: bytes) -> None:
        self._silence()
        with tempfile.TemporaryFile() as file:  # a pipe would block until the sound had been played
            file.write(wav)
            file.seek(0)
            self._player = subprocess.Popen(self._command, stdin=file, stdout=subprocess.DEVNULL)

    def _silence(self) -> None:
        if self._player:
            self._player.kill()
            self._player.wait()
