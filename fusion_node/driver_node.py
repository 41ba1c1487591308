"""The driver's command, for recordings in which only its result can be seen."""

import math

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.frames import BASE_LINK
from guardian_core.motion import driver_message
from guardian_core.node import Node, NoParameters, Output, on
from guardian_core.stamps import seconds

SMOOTHING = 0.3  # s
SLOWEST = 1.0  # m/s; below it, yaw rate over speed is noise


class InferredDriverNode(Node[NoParameters]):
    """Takes the driver to have asked for what the car then did."""

    driver = Output(topics.DRIVER_INPUT)

    def __init__(self, parameters: NoParameters) -> None:
        super().__init__(parameters)
        self._time = self._speed = math.nan
        self._curvature = self._acceleration = 0.0

    @on(topics.ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        time, twist = seconds(odometry.header.stamp), odometry.twist.twist
        speed, dt = twist.linear.x, time - self._time
        if dt > 0:
            share = 1 - math.exp(-dt / SMOOTHING)
            self._acceleration += share * ((speed - self._speed) / dt - self._acceleration)
        if abs(speed) > SLOWEST:
            self._curvature = twist.angular.z / speed
        self._time, self._speed = time, speed
        header = msg.Header(odometry.header.stamp, BASE_LINK)
        self.driver.publish(driver_message(header, self._curvature, self._acceleration))
