"""Helpers that tests share."""

import contextlib
import io
import json
import sys
from typing import NamedTuple
from unittest import mock

from guardian import cli
from guardian.bags.reader import Bag


class Collector(list):
    wanted = True
    publish = list.append


def connected(node, now=100.0):
    """The node with a list in place of each output."""
    for name in node.outputs():
        setattr(node, name, Collector())
    node.now = node.steady = now
    return node


class Printed(NamedTuple):
    status: int
    out: str
    err: str


def guardian(*arguments):
    """Runs the command line in this process, which saves starting Python each time."""
    out, err = io.StringIO(), io.StringIO()
    argv = mock.patch.object(sys, "argv", ["guardian", *map(str, arguments)])
    with argv, contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            cli.main()
            status = 0
        except SystemExit as ended:
            status = int(ended.code or 0)
    return Printed(status, out.getvalue(), err.getvalue())


def guardian_json(*arguments):
    printed = guardian(*arguments, "--json")
    assert printed.status == 0, printed
    return json.loads(printed.out)


def refusal(*arguments):
    """The one line with which a command turns down bad input."""
    printed = guardian(*arguments)
    assert printed.status == 2, printed
    (line,) = printed.err.splitlines()
    return line


def recorded(run, topic):
    with Bag([run]) as bag:
        return list(bag.messages(topic))


def import_udacity(data, frames, out):
    clip = data / "steering/udacity_ch2"
    labels = "--labels", f"{clip}.csv"
    guardian_json("import", "video", f"{clip}.mp4", *labels, "--frames", frames, "--out", out)
