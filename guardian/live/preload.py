"""What the fork server does once, so that no worker has to. It must start no thread."""

import gc

import numpy as np

from guardian.live import worker  # noqa: F401
from guardian.live.ros_types import ros_type
from guardian_core import messages as msg
from guardian_core import topics
from perception_node.steering.mixture import fit_mixture

for _topic in vars(topics).values():
    if isinstance(_topic, topics.Topic):
        ros_type(_topic)
        msg.TYPESTORE.get_msgdef(_topic.type_name)
fit_mixture(np.ones(3))  # the first kernel to be loaded sets numba up, which takes half a second
gc.freeze()  # or a collection in each worker would copy every page
