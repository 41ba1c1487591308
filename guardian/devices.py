"""Opens the devices that nodes are handed. Each result is a node's keyword arguments."""

import socket
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Any

import can
import cv2
import serial

from guardian.config import Bus, Devices
from guardian.speaker import CommandSpeaker
from guardian_core.errors import InputError
from guardian_core.rig import Camera


def open_buses(buses: Sequence[Bus], stack: ExitStack) -> dict[str, Any]:
    opened = []
    for bus in buses:
        try:
            # ignore_config: the user's own python-can settings must never redirect a simulation.
            opened.append(can.Bus(**bus.model_dump(), ignore_config=True))
            stack.callback(_close, opened[-1])
        except (can.CanError, OSError, ValueError, TypeError) as error:
            raise InputError(
                f"cannot open CAN bus {bus.channel} ({error}); check `buses` and that it is up"
            ) from None
    return {"buses": opened}


def _close(bus: can.BusABC) -> None:
    with suppress(can.CanError):  # its other end may have gone first
        bus.shutdown()


def open_speaker(command: Sequence[str] | None, stack: ExitStack) -> dict[str, Any]:
    return {"speaker": command and stack.enter_context(CommandSpeaker(command))}


def open_camera(device: str, camera: Camera, stack: ExitStack) -> dict[str, Any]:
    capture = cv2.VideoCapture(device)
    stack.callback(capture.release)
    wanted = {
        cv2.CAP_PROP_FRAME_WIDTH: camera.width,
        cv2.CAP_PROP_FRAME_HEIGHT: camera.height,
        cv2.CAP_PROP_FPS: camera.rate,
        cv2.CAP_PROP_BUFFERSIZE: 1,
    }
    for setting, value in wanted.items():
        capture.set(setting, value)
    size = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
    if not capture.isOpened() or size != (camera.width, camera.height):
        raise InputError(
            f"{device} gives no {camera.width}x{camera.height} pictures; check the rig's camera"
        )
    return {"capture": capture}


def open_radio(host: str, number: int, stack: ExitStack) -> dict[str, Any]:
    port = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
    try:
        port.bind((host, number))
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{number} ({error.strerror}); check v2x.host and v2x.port"
        ) from None
    port.setblocking(False)
    return {"port": port}


def open_receiver(devices: Devices, stack: ExitStack) -> dict[str, Any]:
    try:
        return {
            "port": stack.enter_context(
                serial.Serial(devices.nmea_port, devices.nmea_baud, timeout=0)
            )
        }
    except serial.SerialException as error:
        raise InputError(
            f"cannot open {devices.nmea_port} ({error}); check devices.nmea_port"
        ) from None
