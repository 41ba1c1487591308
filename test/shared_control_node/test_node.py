import numpy as np

from guardian_core import messages as msg
from guardian_core.car import Car
from guardian_core.modes import Mode
from guardian_core.motion import planar_twist
from guardian_core.stamps import header_at
from shared_control_node.controller import ControlParameters
from shared_control_node.node import SharedControlNode
from support import connected

ORIGIN = msg.Pose(msg.Point(0.0, 0.0, 0.0), msg.Quaternion(0.0, 0.0, 0.0, 1.0))


def wait(node, duration):
    node.now += duration
    node.steady += duration


def hear_motion(node):
    header = header_at(node.now, "")
    place = msg.PoseWithCovariance(ORIGIN, np.zeros(36))
    motion = msg.TwistWithCovariance(planar_twist(10.0, 0.0), np.zeros(36))
    node.handle_odometry(msg.Odometry(header, "", place, motion))
    node.handle_driver(msg.DriverInput(header, 0.0, 0.0, 0.0, 0.0, 0.0, 0))


def held_up_in_a_scan():
    """A node that heard odometry at 50 Hz, and then took 80 ms to get to a scan's tracks."""
    node = connected(SharedControlNode(ControlParameters(), Car(), Mode.PARALLEL, ""))
    for _ in range(5):
        wait(node, 0.02)
        hear_motion(node)
        node.decide_unprompted()
    scanned = header_at(node.now, "")
    wait(node, 0.08)
    node.handle_tracks(msg.TrackArray(scanned, []))
    return node


def test_odometry_that_was_only_waiting_to_be_read_is_never_called_lost():
    node = held_up_in_a_scan()
    hear_motion(node)
    node.decide_unprompted()
    assert {tuple(it.lost) for it in node.decision} == {("camera", "lidar"), ("camera",)}


def test_odometry_that_has_really_stopped_is_called_lost_at_the_next_look():
    node = held_up_in_a_scan()
    node.decide_unprompted()
    assert "motion" in node.decision[-1].lost
