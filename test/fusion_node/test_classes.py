"""The camera's late detections, matched to tracks as they were."""

import math

import numpy as np

from fusion_node.classes import Classifier
from guardian_core import messages as msg
from guardian_core.odometry import Motion
from guardian_core.stamps import header_at

STILL, EYE = Motion(0, 0, 0, 0, 0), 1.3


def track(number, x, y):
    return msg.Track(number, x, y, 0.0, 0.0, 0.0, 0.0, 0.5, 0.6, 1.8, np.zeros(16), 0.9, 0.0, "")


def seen(time, label, x, y, calibrated=True):
    run = math.hypot(x, y)
    sight = np.arctan2([-y - 0.3, EYE - 1.8, -y + 0.3, EYE], [x, run, x, run])
    found = msg.Detection(label, 0.9, np.zeros(4), sight)
    return msg.DetectionArray(header_at(time, ""), calibrated, np.array([0, 0, EYE]), [found])


def after_two_tracks_swap_sides():
    classifier = Classifier()
    for step in range(11):
        y = 2 - 0.4 * step
        classifier.remember(10 + step / 10, STILL, [track(1, 12, y), track(2, 12, -y)])
    return classifier


def test_a_late_detection_names_the_track_that_was_there_and_not_the_one_there_now():
    classifier = after_two_tracks_swap_sides()
    classifier.observe(seen(10.0, "cyclist", 12, 2))
    assert [classifier.label(it, "vehicle") for it in (1, 2)] == ["cyclist", "vehicle"]


def test_one_odd_detection_does_not_undo_several_but_several_do():
    classifier, labels = after_two_tracks_swap_sides(), []
    for label in ["pedestrian"] * 3 + ["car"] * 3:
        classifier.observe(seen(10.0, label, 12, 2))
        labels.append(classifier.label(1, "pedestrian"))
    assert labels[3] == "pedestrian"
    assert labels[5] == "vehicle"


def test_a_rider_whose_bicycle_the_camera_missed_stays_a_cyclist():
    classifier = after_two_tracks_swap_sides()
    classifier.observe(seen(10.0, "pedestrian", 12, 2))
    assert classifier.label(1, "cyclist") == "cyclist"


def test_detections_that_cannot_be_placed_change_nothing():
    classifier = after_two_tracks_swap_sides()
    classifier.remember(11.1, STILL, [track(3, -12, 0)])
    classifier.remember(11.2, STILL, [])
    for detections in (
        seen(9.0, "car", 12, 2),
        seen(10.0, "car", 12, 2, calibrated=False),
        seen(10.0, "car", 12, 7),
        seen(10.0, "car", 12, math.nan),
        seen(10.0, "traffic light", 12, 2),
        seen(11.1, "car", 12, 0),
        seen(11.2, "car", 12, 0),
    ):
        classifier.observe(detections)
    assert {classifier.label(it, "unknown") for it in (1, 2, 3)} == {"unknown"}
