import numpy as np

from guardian_core import messages as msg
from guardian_core.images import image_pixels, jpeg_message
from guardian_core.node import NoParameters
from guardian_core.stamps import header_at
from support import connected
from viz_node.camera_view import CameraViewNode
from viz_node.overlay import DETECTED


def test_detections_are_drawn_until_they_are_old_and_a_damaged_frame_is_skipped():
    node, header = connected(CameraViewNode(NoParameters())), header_at(100.0, "camera")
    car = msg.Detection("car", 0.9, np.array([0.25, 0.25, 0.75, 0.75]), np.zeros(4))
    node.handle_detections(msg.DetectionArray(header, True, np.zeros(3), [car]))
    black = jpeg_message(header, np.zeros((54, 96, 3), np.uint8))
    damaged = msg.CompressedImage(header, "jpeg", black.data[:9])
    for node.now, image in ((100.7, black), (101.0, damaged), (103.0, black)):
        node.handle_compressed_image(image)
        node.draw()
    fresh, old = map(image_pixels, node.view)
    assert tuple(fresh[270, 240]) == DETECTED
    assert not old.any()
