"""Confirms signs over several frames, places them in `odom`, and says which of them apply."""

import cmath
import math
from dataclasses import dataclass, field

import numpy as np

from guardian_core.frames import planar_rotation, wrap_angle
from guardian_core.numeric import Floats
from guardian_core.odometry import Motion
from perception_node.objects.sign_reader import STOP

SIGHTINGS = 3
GROWTH = 1.15  # of its size in the image, before its distance can be told
USUAL_SIZE, SMALLEST, LARGEST = 0.7, 0.3, 1.4  # m across
USUAL_WEIGHT = 0.2  # the usual size counts as much as seeing a sign grow by about this share
SAME_SIGN = 0.25  # of its distance, by which a sighting may miss where it is thought to be
SAME_BEARING = 0.05  # rad, likewise
PATIENCE = 1.0  # s for which an unconfirmed sign is kept unseen
REACH = 8.0  # m to the side of the car's path: two lanes and a verge
TURNED_OFF = math.radians(60)


@dataclass
class _Sign:
    says: int
    heading: float = 0.0
    last_seen: float = 0.0
    cameras: list[Floats] = field(default_factory=list)
    rays: list[Floats] = field(default_factory=list)
    size: float = USUAL_SIZE
    confirmed: bool = False

    @property
    def place(self) -> Floats:
        return self.cameras[-1] + self.size * self.rays[-1]

    def fits(self, camera: Floats, ray: Floats) -> bool:
        ratio = complex(*(self.place - camera)) / complex(*(self.size * ray))
        return abs(abs(ratio) - 1) < SAME_SIGN and abs(cmath.phase(ratio)) < SAME_BEARING

    def add(self, camera: Floats, ray: Floats) -> None:
        """It stands still, so `camera + size * ray` is always the same, which gives its size.

        A sticker on the lorry ahead does not grow as the car travels, and so has no likely size.
        """
        self.cameras, self.rays = [*self.cameras[-49:], camera], [*self.rays[-49:], ray]
        cameras, rays = (it - np.mean(it, axis=0) for it in (self.cameras, self.rays))
        if len(rays) >= SIGHTINGS and np.hypot(*self.rays[0]) > GROWTH * np.hypot(*ray):
            spread = float(np.sum(rays**2))
            size = -float(np.sum(cameras * rays)) / spread
            if SMALLEST < size < LARGEST:
                weight = spread / (spread + np.sum((USUAL_WEIGHT * self.rays[0]) ** 2))
                self.size, self.confirmed = USUAL_SIZE + weight * (size - USUAL_SIZE), True


class SignMemory:
    def __init__(self, kerb_side: int, limit_lasts: float) -> None:
        """`kerb_side` is 1 for left and -1 for right."""
        self._kerb_side, self._limit_lasts = kerb_side, limit_lasts
        self._signs: list[_Sign] = []
        self._passed: _Sign | None = None

    def see(self, says: int, time: float, heading: float, camera: Floats, ray: Floats) -> None:
        """`camera` (2,) is in `odom`, and `ray` would reach the sign if that were 1 m across."""
        known = (it for it in self._signs if it.says == says and it.last_seen != time)
        if not (sign := next((it for it in known if it.fits(camera, ray)), None)):
            self._signs.append(sign := _Sign(says))
        sign.heading, sign.last_seen = heading, time
        sign.add(camera, ray)

    def advise(self, time: float, motion: Motion) -> tuple[float, float]:
        """The limit as written on its sign, and the m to a stop sign. Each is infinite for none.

        A lower limit counts once it is confirmed, and a higher one once it is passed.
        """
        ahead: list[tuple[_Sign, float]] = []
        kept = []
        for sign in self._signs:
            x, y = (sign.place - motion[:2]) @ planar_rotation(motion.yaw)
            bend = motion.yaw_rate / max(motion.speed, 2.0) * x**2 / 2
            # Drivers wander in their lane, so a sign is ours if it is so either way.
            applies = any(0 < self._kerb_side * it < REACH for it in (y, y - bend))
            if not sign.confirmed:
                kept += [sign] * (abs(time - sign.last_seen) < PATIENCE)
            elif x > 0 and abs(wrap_angle(motion.yaw - sign.heading)) < TURNED_OFF:
                kept.append(sign)
                ahead += [(sign, float(x))] * applies
            elif x <= 0 and applies and sign.says != STOP and not self._outvoted(sign):
                self._passed = sign
        self._signs = kept
        if self._passed and math.dist(self._passed.place, motion[:2]) > self._limit_lasts:
            self._passed = None
        limits = [it.says for it, _ in ahead if it.says != STOP and not self._outvoted(it)]
        limits += [self._passed.says] if self._passed else []
        stops = [distance for it, distance in ahead if it.says == STOP]
        return min(limits, default=math.inf), min(stops, default=math.inf)

    def _outvoted(self, sign: _Sign) -> bool:
        """Whether it was more often read as another number."""
        rivals = (it for it in (*self._signs, self._passed) if it and it.says != STOP)
        return any(
            len(it.rays) > len(sign.rays) and it.fits(sign.cameras[-1], sign.rays[-1])
            for it in rivals
        )
