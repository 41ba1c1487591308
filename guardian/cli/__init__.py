"""The command line. Each command imports what it needs when it runs, so that `--help` is quick."""

import os
import sys

import click

from guardian.cli import (
    importing,
    measuring,
    replaying,
    reviewing,
    routing,
    running,
    setting_up,
    steering,
    vision,
)
from guardian_core.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="guardian")
def guardian() -> None:
    """Parallel autonomy: the least change to the driver's command that keeps the car safe."""


for _command in (
    *running.COMMANDS,
    replaying.replay,
    *reviewing.COMMANDS,
    *setting_up.COMMANDS,
    importing.import_group,
    *steering.COMMANDS,
    *routing.COMMANDS,
    *vision.COMMANDS,
    *measuring.COMMANDS,
):
    guardian.add_command(_command)


def main() -> None:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # we say ourselves what is wrong
    os.environ.setdefault("OPENCV_LOG_LEVEL", "ERROR")
    os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", "50000000")  # read as OpenCV loads
    try:
        sys.exit(guardian.main(prog_name="guardian", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "guardian"
        _refuse(f"{error.format_message()} See `{command} --help`.")
    except InputError as error:
        _refuse(str(error))
    except OSError as error:
        _refuse(
            f"{error.filename or 'a file'}: {error.strerror or error}; check the path and the disk"
        )
    except click.Abort:
        sys.exit(INTERRUPTED)


def _refuse(message: str) -> None:
    click.echo(f"guardian: {' '.join(message.split())}", err=True)
    sys.exit(BAD_INPUT)
