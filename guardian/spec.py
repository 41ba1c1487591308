"""How to build one node of a graph, in whichever process runs it."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from guardian_core import messages as msg
from guardian_core.node import Node, NoParameters
from guardian_core.settings import Settings

NO_PARAMETERS = NoParameters()


def no_devices(stack: ExitStack) -> dict[str, Any]:
    return {}


@dataclass(frozen=True)
class NodeSpec:
    name: str
    kind: type[Node[Any]]
    process: str = "extras"
    parameters: Settings = NO_PARAMETERS
    arguments: Sequence[Any] = ()
    open_devices: Callable[[ExitStack], dict[str, Any]] = no_devices
    """Opens what the node is handed, in the process that runs it."""
    latency: float = 0.0
    """s of computing that the lockstep runner allows for."""

    def build(self, stack: ExitStack, parameters: Settings | None = None) -> Node[Any]:
        node = self.kind(parameters or self.parameters, *self.arguments, **self.open_devices(stack))
        node.name = self.name
        for topic in (*node.inputs().values(), *node.outputs().values()):
            msg.TYPESTORE.get_msgdef(topic.type_name)  # writes its serialiser, which takes 10 ms
        stack.callback(node.stop)
        return node
