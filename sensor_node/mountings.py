"""Tells everyone where the rig file says that the sensors are."""

from guardian_core import topics
from guardian_core.frames import mounting_message
from guardian_core.node import Node, NoParameters, Output
from guardian_core.rig import Rig


class MountingsNode(Node[NoParameters]):
    mountings = Output(topics.TF_STATIC)

    def __init__(self, parameters: NoParameters, rig: Rig) -> None:
        super().__init__(parameters)
        self._to_base = {sensor.frame: sensor.to_base() for sensor in rig.sensors}

    def start(self) -> None:
        self.mountings.publish(mounting_message(self.now, self._to_base))
