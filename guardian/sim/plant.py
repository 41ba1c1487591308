"""The car's physics: CommonRoad's single-track model behind a steering column and lagging pedals.

The stack's own model is a kinematic arc, so tyre slip, load transfer and lag are all news to it.
"""

import math
from dataclasses import replace

from vehiclemodels.parameters_vehicle2 import parameters_vehicle2
from vehiclemodels.vehicle_dynamics_st import vehicle_dynamics_st

from guardian.sim.path import Pose
from guardian_core.car import Steering
from guardian_core.frames import planar_pose
from guardian_core.numeric import Floats, clamp

MASS, YAW_INERTIA = 1550.0, 2600.0  # kg, kg m^2
FRONT_SHARE = 0.44  # of the wheelbase that lies ahead of the centre of mass
KINEMATIC_BELOW = 2.0  # m/s; the tyre equations grow too stiff to integrate, and slip is nil

COLUMN_INERTIA, COLUMN_DAMPING = 0.05, 0.9  # kg m^2, N m s/rad
CENTRING, CENTRING_WITH_SPEED = 0.55, 0.019  # N m/rad, and more for each (m/s)^2
LOCK = 8.5  # rad at the steering wheel

PEDAL_LAG = 0.08  # s
MOST_JERK = 30.0  # m/s^3
ROLLING, AIR_DRAG = 0.1, 0.0004  # m/s^2, and more for each (m/s)^2
SLIP_AT_LIMIT = 0.1  # of driven wheels that use all the grip
STEERABLE = 0.4  # of the grip, that anti-lock brakes leave for steering
DIVE, LEAN = 0.003, 0.005  # rad of pitch and roll for each m/s^2


def centring(speed: float) -> float:
    """N m/rad with which the tyres return the steering wheel."""
    return CENTRING + CENTRING_WITH_SPEED * speed**2


def on_springs(pose: Pose, forward: float, left: float) -> Floats:
    """The body's (4, 4) pose under these accelerations. The tilt is small, so first order."""
    roll, pitch = LEAN * left, -DIVE * forward
    matrix = planar_pose(*pose)
    matrix[:3, :3] = matrix[:3, :3] @ ((1, 0, pitch), (0, 1, -roll), (-pitch, roll, 1))
    return matrix


class Plant:
    def __init__(
        self, steering: Steering, start: Pose, speed: float, grip: float, reverse: bool = False
    ) -> None:
        """`grip` is the most acceleration that the road allows in any direction, in m/s^2."""
        self._steering, self._grip = steering, grip
        self._to_centre = (1 - FRONT_SHARE) * steering.wheelbase
        front = FRONT_SHARE * steering.wheelbase
        self._model = replace(
            parameters_vehicle2(), m=MASS, I_z=YAW_INERTIA, a=front, b=self._to_centre
        )
        self._x, self._y, self._yaw = start.ahead(self._to_centre)
        self._slip = self._thrust = 0.0
        self.speed = speed
        self.direction = -1 if reverse else 1
        """Speed and acceleration are along it."""
        self.yaw_rate = self.acceleration = 0.0
        self.wheel_angle = self.wheel_rate = 0.0

    @property
    def pose(self) -> Pose:
        """Of the rear axle."""
        return Pose(self._x, self._y, self._yaw).ahead(-self._to_centre)

    @property
    def wheel_slip(self) -> float:
        """The share by which the driven wheels outrun the car."""
        return SLIP_AT_LIMIT * clamp(self._thrust / self._grip, 0.0, 1.0)

    @property
    def accelerations(self) -> tuple[float, float]:
        """Forwards and to the left."""
        return self.direction * self.acceleration, self.direction * self.speed * self.yaw_rate

    def body_to_world(self) -> Floats:
        return on_springs(self.pose, *self.accelerations)

    def step(self, dt: float, column_torque: float, thrust: float) -> None:
        """`column_torque` is all that hands and motor apply; `thrust` is in m/s^2 before drag."""
        resisted = centring(self.speed) * self.wheel_angle + COLUMN_DAMPING * self.wheel_rate
        self.wheel_rate += (column_torque - resisted) / COLUMN_INERTIA * dt
        self.wheel_angle = clamp(self.wheel_angle + self.wheel_rate * dt, -LOCK, LOCK)
        road_wheel = self.wheel_angle / self._steering.ratio
        road_wheel *= self._steering.wheelbase / self._steering.effective_wheelbase(self.speed)

        self._thrust += clamp((thrust - self._thrust) / PEDAL_LAG, -MOST_JERK, MOST_JERK) * dt
        drag = ROLLING + AIR_DRAG * self.speed**2
        turning = min(abs(self.speed * self.yaw_rate), self._grip * STEERABLE)
        traction = math.sqrt(self._grip**2 - turning**2)
        self.acceleration = max(clamp(self._thrust - drag, -traction, traction), -self.speed / dt)
        # Asked for more than the grip that is left, the front tyres plough straight on.
        cornering = math.sqrt(
            max(self._grip**2 - self.acceleration**2, (STEERABLE * self._grip) ** 2)
        )
        widest = math.atan2(cornering * self._steering.wheelbase, self.speed**2)
        road_wheel = clamp(road_wheel, -widest, widest)

        velocity = self.direction * self.speed
        if velocity < KINEMATIC_BELOW:
            curvature = math.tan(road_wheel) / self._steering.wheelbase
            self.yaw_rate, self._slip = (
                velocity * curvature,
                math.atan(self._to_centre * curvature),
            )
        else:
            state = [self._x, self._y, road_wheel, self.speed, self._yaw, self.yaw_rate, self._slip]
            rates = vehicle_dynamics_st(state, [0.0, self.acceleration], self._model)
            self.yaw_rate += rates[5] * dt
            self._slip += rates[6] * dt
        self._x += velocity * math.cos(self._yaw + self._slip) * dt
        self._y += velocity * math.sin(self._yaw + self._slip) * dt
        self._yaw += self.yaw_rate * dt
        self.speed += self.acceleration * dt
