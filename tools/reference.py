"""Prints `docs/reference.md`: every topic, service and setting, as the code declares them."""

import ast
import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from importlib import import_module
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo
from pydantic_core import to_json

from guardian.config import Config
from guardian.doctor.node import DoctorNode
from guardian.sim.scenario import Scenario
from guardian_core import topics
from guardian_core.node import Node
from guardian_core.rig import Rig
from guardian_core.settings import Settings
from vehicle_node.description import Vehicle

ROOT = Path(__file__).parents[1]
FILES: dict[type[Settings], str] = {
    Config: "Configuration file",
    Rig: "Rig file",
    Vehicle: "Vehicle file",
    Scenario: "Scenario file",
}
BOUNDS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤", "min_length": "length ≥",
          "max_length": "length ≤", "pattern": "matching"}  # fmt: skip
SCALARS = {bool: "true, false", int: "integer", float: "number", str: "text", Path: "path"}
PAGE = """\
# Reference

`make docs` writes this page from the code. A run has only the nodes that its sensors and settings
call for.

## Topics

A topic is reliable and volatile unless its QoS says otherwise; the number is its queue's depth.
Best-effort topics come from sensors' drivers: `inputs` in the configuration renames them, and a
replay does not record them again. Where no node is named, the other end is a runner, a driver or a
tool such as RViz, and a topic that no node publishes is recorded only if it is a run's input.

{topics}

## Services

{services}

## Settings

An empty default is nothing, or for a group the defaults in its own table. The configuration's
`vehicle` is `research` if left out. A vehicle file may name another as `based_on`, and give only
what differs.

{settings}"""

Nodes = Sequence[tuple[str, type[Node[Any]]]]


def graph_nodes() -> Iterator[tuple[str, type[Node[Any]]]]:
    """Each `NodeSpec("name", Class, ...)`. It reads the source, as no one run has every node."""
    yield "doctor", DoctorNode
    for file in ROOT.glob("guardian/*.py"):
        parts = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
        imports = (it for it in parts if isinstance(it, ast.ImportFrom))
        homes = {alias.name: it.module for it in imports for alias in it.names}
        for part in parts:
            match part:
                case ast.Call(ast.Name("NodeSpec"), [ast.Constant(str(name)), ast.Name(kind), *_]):
                    home = import_module(homes.get(kind) or f"guardian.{file.stem}")
                    yield name, getattr(home, kind)


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = heading, ["---"] * len(heading), *rows
    return "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def topic_rows(nodes: Nodes) -> Iterator[Sequence[str]]:
    known = {it.name: it for it in vars(topics).values() if isinstance(it, topics.Topic)}
    writers, readers = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for name, kind in nodes:
        for ends, declared in ((writers, kind.outputs()), (readers, kind.inputs())):
            for topic in declared.values():
                known[topic.name] = topic
                ends[topic.name].add(name)
    everyone = {name for name, _ in nodes}
    for name, it in sorted(known.items()):
        qos = f"{it.depth}{', best effort' * it.from_driver}{', latched' * it.latched}"
        users = (
            "every node" if names == everyone else ", ".join(sorted(names))
            for names in (writers[name], readers[name])
        )
        recorded = "yes" if it.recorded else "no"
        yield f"`{name}`", it.type_name.replace("/msg/", "/"), qos, recorded, *users


def service_rows(nodes: Nodes) -> Iterator[Sequence[str]]:
    for name, kind in nodes:
        for method, service in kind.services().items():
            at_place = hasattr(getattr(kind, method), "takes_place")
            yield f"`{service}`", "guardian_msgs/AtPlace" if at_place else "std_srvs/Trigger", name


def sections(model: type[Settings], path: str, titles: dict[type[Settings], str]) -> Iterator[str]:
    """A table for `model`, and one for each group under it that has none in `titles` yet."""
    groups: list[tuple[type[Settings], str]] = []

    def values(kind: Any, key: str, rules: Sequence[Any] = ()) -> str:
        origin, parts = get_origin(kind), get_args(kind)
        limits = [f"{sign} {getattr(it, name)}" for name, sign in BOUNDS.items() for it in rules
                  if getattr(it, name, None) is not None]  # fmt: skip
        if origin is Annotated:
            nested = [rule for it in parts[1:] for rule in getattr(it, "metadata", [it])]
            return values(parts[0], key, [*rules, *nested])
        if origin in (Union, UnionType):
            words = " or ".join(values(it, key) for it in parts if it is not NoneType)
        elif origin is Literal:
            words = ", ".join(f"`{it}`" for it in parts)
        elif origin is dict:
            words = f"{{{values(parts[0], key)}: {values(parts[1], key)}}}"
        elif origin:
            words = f"[{', '.join('…' if it is ... else values(it, key) for it in parts)}]"
        elif issubclass(kind, Enum):
            words = ", ".join(f"`{it.value}`" for it in kind)
        elif issubclass(kind, Settings):
            if kind not in titles:
                titles[kind] = key
                groups.append((kind, key))
            words = f"[{titles[kind]}](#{titles[kind].lower().replace('.', '').replace(' ', '-')})"
        else:
            words = SCALARS.get(kind, kind.__name__)
        return ", ".join([words, *limits])

    rows = [
        (f"`{it.alias or name}`", default(it), values(it.annotation, path + name, it.metadata),
         it.description or "")
        for name, it in model.model_fields.items()
    ]  # fmt: skip
    yield f"{'###' if model in FILES else '####'} {titles[model]}"
    yield inspect.cleandoc(model.__doc__ or "")
    yield table(("Key", "Default", "Values", "Meaning"), rows)
    for group, key in groups:
        yield from sections(group, f"{key}.", titles)


def default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    text = to_json(value, inf_nan_mode="constants").decode()
    if isinstance(value, Settings):  # only what differs from the group's own table
        text = value.model_dump_json(exclude_defaults=True)
    return "" if text in ("null", "[]", "{}", '""') else f"`{text}`"


def page() -> str:
    nodes, titles = list(graph_nodes()), dict(FILES)
    paths = {model: "" if model is Config else f"{model.__name__.lower()}." for model in FILES}
    parts = (part for model in FILES for part in sections(model, paths[model], titles))
    heading = "Topic", "Type", "QoS", "Recorded", "Published by", "Read by"
    return PAGE.format(
        topics=table(heading, topic_rows(nodes)),
        services=table(("Service", "Type", "Node"), sorted(set(map(tuple, service_rows(nodes))))),
        settings="\n\n".join(filter(None, parts)),
    )


if __name__ == "__main__":
    print(page())
