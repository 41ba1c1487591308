"""What the driver is told, and how each thing sounds."""

import io
import wave
from enum import Enum

import numpy as np

from guardian_core.dangers import Danger

SAMPLE_RATE = 22_050


class Alert(Enum):
    """In the order of their numbers on the CAN bus."""

    NONE = "none"
    ENGAGED = "engaged"
    DISENGAGED = "disengaged"
    WARNING = "warning"
    TAKEOVER = "takeover"
    UNPROTECTED = "unprotected"
    STACK_LOST = "stack_lost"


# Pitch in Hz (0 is a rest) and seconds. Each differs in both tune and rhythm, to carry over noise.
Tune = list[tuple[float, float]]
_FROM_THE_SIDE: Tune = [(988, 0.1), (1319, 0.1), (0, 0.1)] * 2
_LINE_AHEAD: Tune = [(880, 0.2), (0, 0.08)] * 2
TUNES: dict[Alert | Danger, Tune] = {
    Alert.ENGAGED: [(523, 0.12), (784, 0.25)],
    Alert.DISENGAGED: [(784, 0.25), (523, 0.12)],
    Alert.WARNING: [(1319, 0.08), (0, 0.06)] * 3,
    Alert.TAKEOVER: [(1760, 0.15), (1175, 0.15)] * 3,
    Alert.UNPROTECTED: [(660, 0.25), (523, 0.25), (392, 0.4)],
    Alert.STACK_LOST: [(2093, 0.7), (0, 0.1)],
    Danger.PEDESTRIAN: [(2349, 0.05), (0, 0.04)] * 5,
    Danger.FORWARD_COLLISION: [(1976, 0.06), (0, 0.05)] * 4,
    Danger.REAR_CROSS_TRAFFIC: _FROM_THE_SIDE,
    Danger.FRONT_CROSS_TRAFFIC: _FROM_THE_SIDE,
    Danger.BLIND_SPOT: _FROM_THE_SIDE,
    Danger.REPORTED_VEHICLE: _FROM_THE_SIDE,
    Danger.RED_LIGHT: _LINE_AHEAD,
    Danger.STOP_SIGN: _LINE_AHEAD,
    Danger.LANE_DEPARTURE: [(180, 0.04), (0, 0.02)] * 8,  # a rumble strip
    Danger.REAR_COLLISION: [(440, 0.12), (0, 0.06)] * 3,
    Danger.CLOSE_OBJECT: [(1047, 0.1), (0, 0.15)],
    Danger.SPEED_LIMIT: [(698, 0.3)],
    Danger.PARKING_SPACE: [(659, 0.1), (784, 0.1), (1047, 0.2)],
}


def sound(alert: Alert | Danger) -> bytes:
    """A WAV file."""
    notes = []
    for pitch, length in TUNES[alert]:
        times = np.arange(round(length * SAMPLE_RATE)) / SAMPLE_RATE
        fade = np.clip(np.minimum(times, length - times) / 0.005, 0, 1)  # or each note clicks
        notes.append(0.8 * fade * np.sin(2 * np.pi * pitch * times))
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        writer.writeframes((np.concatenate(notes) * 32767).astype("<i2").tobytes())
    return file.getvalue()
