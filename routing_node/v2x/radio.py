"""The driver for a radio unit that passes each ITS message in one UDP datagram."""

import socket
from contextlib import suppress

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.node import Node, Output, every, on
from guardian_core.stamps import header_at
from routing_node.v2x.parameters import V2xParameters

POLL, MOST_IN_A_POLL = 0.02, 10  # s; more than 500 a second could not be decoded in time
DATAGRAM = 4096  # bytes


class RadioNode(Node[V2xParameters]):
    received = Output(topics.RAW_PACKETS)

    def __init__(self, parameters: V2xParameters, may_send: bool, port: socket.socket) -> None:
        """`port` does not block."""
        super().__init__(parameters)
        self._may_send, self._port = may_send and parameters.unit_port, port

    @every(POLL)
    def listen(self) -> None:
        with suppress(BlockingIOError):
            for _ in range(MOST_IN_A_POLL):
                data = np.frombuffer(self._port.recv(DATAGRAM), np.uint8)
                self.received.publish(msg.Packet(header_at(self.now, ""), data))

    @on(topics.SENT_PACKETS)
    def handle_packet(self, packet: msg.Packet) -> None:
        if self._may_send:
            with suppress(OSError):  # as on the air, a message may be lost
                unit = self.parameters.unit_host, self.parameters.unit_port
                self._port.sendto(packet.data.tobytes(), unit)
