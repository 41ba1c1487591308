"""Prints `guardian_core/messages.pyi`: static types for the messages that the source uses."""

import re
from pathlib import Path
from typing import Any

from rosbags.interfaces import Nodetype

from guardian_core import messages

PREAMBLE = """\
# Written by `make stubs` from the .msg files.
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import NDArray
from rosbags.typesys.store import Typestore

DISTRIBUTION: str
TYPESTORE: Typestore
CLASSES: dict[str, Any]

def serialize(message: Any) -> memoryview: ...
def deserialize(data: bytes | memoryview, message_type: Any) -> Any: ..."""


def annotation(field: Any, needed: set[str]) -> str:
    """The Python type of a rosbags field; adds any message that it refers to to `needed`."""
    kind, detail = field
    if kind == Nodetype.NAME:
        name = detail.rpartition("/")[2]
        needed.add(name)
        return name
    if kind == Nodetype.BASE:
        scalars = {"string": "str", "bool": "bool", "float32": "float", "float64": "float"}
        return scalars.get(detail[0], "int")
    element = annotation(detail[0], needed)
    return "NDArray[Any]" if element in ("int", "float", "bool") else f"list[{element}]"


def stub(name: str, needed: set[str]) -> str:
    constants, fields = messages.TYPESTORE.fielddefs[messages.CLASSES[name].__msgtype__]
    lines = ["", "@dataclass", f"class {name}:"]
    lines += [f"    {constant}: ClassVar[int]" for constant, _, _ in constants]
    lines += [f"    {field}: {annotation(kind, needed)}" for field, kind in fields]
    return "\n".join(lines)


def main() -> None:
    root = Path(__file__).parents[1]
    packages = ("guardian*/**/*.py", "*_node/**/*.py")
    source = "".join(file.read_text() for pattern in packages for file in root.glob(pattern))
    needed = set(re.findall(r"\bmsg\.(\w+)", source)) & set(messages.CLASSES)
    stubs: dict[str, str] = {}
    while pending := needed - set(stubs):
        stubs.update({name: stub(name, needed) for name in pending})
    print(PREAMBLE, *(stubs[name] for name in sorted(stubs)), sep="\n")


if __name__ == "__main__":
    main()
