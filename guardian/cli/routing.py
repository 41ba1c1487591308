"""Commands for routes, tours and the fleet."""

import click

COMMANDS: tuple[click.Command, ...] = ()
