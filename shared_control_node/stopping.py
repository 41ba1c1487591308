"""Stopping at signs and signals."""

import math

from shared_control_node.situation import Rules

SHORT_OF_LINE = 1.0  # m
EASY = 1.0  # m/s^2 at which it slows for a line that it has seen in good time
FIRMEST = 3.0  # m/s^2 for a sign
GENTLE = 2.0  # m/s^2: the most that anything heard by radio can cause, as nobody vouches for it
AT_REST, AT_THE_LINE = 0.15, 2.0  # m/s and m
PAUSE = 2.0  # s at a stop sign
NEXT_SIGN = 15.0  # m further off than the last, at which a sign is another one


class Stopping:
    def __init__(self, front: float, pulling_away: float) -> None:
        self._margin, self._pulling_away = front + SHORT_OF_LINE, pulling_away
        self._at_rest_since, self._served, self._holding = math.inf, False, False

    def most_acceleration(self, rules: Rules, speed: float, time: float) -> float:
        return min(self._sign(rules.stop_sign, speed, time), self._signal(rules.red_light, speed))

    def _sign(self, distance: float, speed: float, time: float) -> float:
        gap = distance - self._margin
        waiting = speed < AT_REST and gap < AT_THE_LINE
        self._at_rest_since = min(self._at_rest_since, time) if waiting else math.inf
        self._served = gap < NEXT_SIGN and (self._served or time - self._at_rest_since > PAUSE)
        return math.inf if self._served else self._approach(gap, speed, FIRMEST)

    def _signal(self, distance: float, speed: float) -> float:
        """It drives on if the light changes too late for a gentle stop."""
        if math.isnan(distance):
            return -GENTLE if self._holding else math.inf
        gap = distance - self._margin
        can_stop = speed**2 <= 2 * GENTLE * (gap + SHORT_OF_LINE)
        self._holding = math.isfinite(gap) and (self._holding or can_stop)
        return self._approach(gap, speed, GENTLE) if self._holding else math.inf

    def _approach(self, gap: float, speed: float, firmest: float) -> float:
        if gap < SHORT_OF_LINE / 2:
            return -min(max(speed**2 / SHORT_OF_LINE, EASY), firmest)
        needed = speed**2 / (2 * gap)
        coasting_in = self._pulling_away - (self._pulling_away + EASY) * needed / EASY
        return max(coasting_in, -min(max(needed, EASY), firmest))
