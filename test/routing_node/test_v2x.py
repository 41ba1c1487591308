import math
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian.devices import open_radio
from guardian_core.geodesy import Place
from routing_node.v2x.board import MOST_KEPT, Board
from routing_node.v2x.decoding import decode
from routing_node.v2x.encoding import encode
from routing_node.v2x.parameters import V2xParameters
from routing_node.v2x.radio import RadioNode
from routing_node.v2x.reports import Approach, Hazard, Layout, Phases, Vehicle

NOW, HERE = 1_800_000_000.25, Place(35.9, 14.5)
CAR = Vehicle(7, NOW, HERE.moved(30, 0), 1.0, math.pi / 2, 10.0, 4.4, 1.8)
REPORTS = (
    CAR,
    Hazard(9, 1, NOW, HERE, 600.0, True),
    Phases(3, NOW, {1: True, 2: False}),
    Layout(3, (Approach(HERE, HERE.moved(0, -15), (1,)),)),
)


def test_a_cam_has_the_standards_bits():
    bits = "".join(f"{byte:08b}" for byte in encode(CAR))
    version, kind, station, time = (
        int(bits[a:b], 2) for a, b in ((0, 8), (8, 16), (16, 48), (48, 64))
    )
    assert (version, kind, station) == (2, 2, 7)
    assert time == (1_800_000_000_250 - 1_072_915_200_000 + 5_000) % 65_536
    # After four bits of options and eight of station type: latitude, counted up from the pole.
    assert int(bits[76:107], 2) == pytest.approx((35.9 + 90) * 1e7, abs=2)


def test_each_kind_of_message_says_what_was_put_in():
    [car], [hazard], [phases], [layout] = (decode(encode(it), NOW + 0.5) for it in REPORTS)
    assert (car.time - NOW, car.yaw, car.speed) == pytest.approx((0, math.pi / 2, 10), abs=1e-3)
    assert hazard._replace(time=NOW) == REPORTS[1]
    assert (phases.time - NOW, phases.green) == (pytest.approx(0, abs=1e-3), {1: True, 2: False})
    assert layout.approaches[0].upstream == pytest.approx(HERE.moved(0, -15), abs=1e-6)


@given(st.sampled_from(REPORTS), st.integers(2, 60), st.binary(max_size=12), st.booleans())
def test_a_damaged_packet_is_dropped_or_read_but_never_fatal(report, at, noise, cut):
    packet = encode(report)
    damaged = packet[:at] + noise + (b"" if cut else packet[at + len(noise) :])
    for it in decode(damaged, NOW):
        assert type(it) is type(report)
        assert Board().add(it, HERE, NOW) in (True, False)


@pytest.mark.parametrize(
    "change",
    [
        {"time": NOW - 2},
        {"time": NOW + 1},
        {"speed": 90.0},
        {"sigma": 16.0},
        {"bumper": HERE.moved(3000, 0)},
        {"bumper": Place(90.0000001, 14.5)},
    ],
)
def test_a_stale_or_implausible_vehicle_is_dropped(change):
    assert Board().add(CAR, HERE, NOW)
    assert not Board().add(CAR._replace(**change), HERE, NOW)


def test_a_vehicle_cannot_jump_or_be_replayed_and_is_soon_forgotten():
    board = Board()
    board.add(CAR, HERE, NOW)
    assert not board.add(CAR, HERE, NOW + 0.1)
    assert not board.add(CAR._replace(time=NOW + 0.1, bumper=HERE), HERE, NOW + 0.1)
    assert board.vehicles.current(NOW + 1) == [CAR]
    assert board.vehicles.current(NOW + 1.2) == []


def test_a_flood_of_stations_is_not_all_kept():
    board = Board()
    kept = [board.add(CAR._replace(station=it), HERE, NOW) for it in range(MOST_KEPT + 5)]
    assert sum(kept) == MOST_KEPT


def test_a_withdrawn_hazard_is_gone():
    board, hazard = Board(), REPORTS[1]
    board.add(hazard, HERE, NOW)
    assert board.hazards.current(NOW + 1)
    [withdrawal] = decode(encode(hazard._replace(time=NOW + 1, lasts=0.0)), NOW + 1)
    board.add(withdrawal, HERE, NOW + 1)
    board.add(hazard, HERE, NOW + 1.1)  # repeated by somebody who has not heard
    assert not any(it.blocks for it in board.hazards.current(NOW + 1.2))


@pytest.mark.parametrize("transmit", [True, False])
def test_the_radio_hears_datagrams_and_sends_only_when_the_car_may(transmit):
    with ExitStack() as stack, socket.socket(type=socket.SOCK_DGRAM) as unit:
        unit.bind(("127.0.0.1", 0))
        port, heard = open_radio("127.0.0.1", 0, stack)["port"], []
        radio = RadioNode(V2xParameters(station=7, unit_port=unit.getsockname()[1]), transmit, port)
        radio.received = SimpleNamespace(publish=heard.append)
        unit.sendto(encode(CAR), port.getsockname())
        radio.listen()
        assert [it.data.tobytes() for it in heard] == [encode(CAR)]
        radio.handle_packet(heard[0])
        unit.sendto(b"end", unit.getsockname())
        assert unit.recv(99) == (encode(CAR) if transmit else b"end")
