"""Compares the boxes of a scan with those that tracks predict.

A box changes as more or less of its object comes into view, and that must not look like motion. So
an object has moved, along each axis, only as far as both of its ends have moved, unless one end is
known to be real; and a box that changes shape says little about velocity.
"""

import math

import numpy as np

from guardian_core.numeric import Floats, Ints, kernel

# The columns of an array of boxes. CUT is a unit vector towards a side that something hides, or 0,
# and AWAY one along the line of sight.
X, Y, YAW, LENGTH, WIDTH, HEIGHT, POINTS, CUT_X, CUT_Y, AWAY_X, AWAY_Y = range(BOX_COLUMNS := 11)

POSITION_SIGMA = 0.1  # m
GATE = 13.8  # chi-squared with two degrees of freedom, at 99.9%
NO_MATCH = 1e6
SPARE = 0.4  # m by which a part may stand out of its whole
CAR_WIDTH, WIDER = 1.5, 0.15  # m; what already shows its full width has no part out to the side
BUS_WIDTH = 2.6  # m; parts that join to more were fitted askew, or are of two things
SLIVER, SLIGHT, UPRIGHT, TALLEST = 0.15, 0.9, 0.85, 2.05  # m long and high, of a person
FACING = 0.97  # the cosine of an axis to the line of sight, with which the near end is a real face
FAR_END = 0.2  # of a change in its length then casts doubt on its motion


@kernel
def compare(predicted: Floats, spreads: Floats, boxes: Floats) -> tuple[Floats, Floats]:
    """For each track and box: the cost of pairing them; the motion (2,) and the change of shape."""
    costs = np.full((len(predicted), len(boxes)), NO_MATCH)
    shifts = np.empty((len(predicted), len(boxes), 3))
    for i in range(len(predicted)):
        old, gate = predicted[i], math.sqrt(GATE * spreads[i])
        for j in range(len(boxes)):
            dx, dy = boxes[j, X] - old[X], boxes[j, Y] - old[Y]
            if dx * dx + dy * dy > (gate + max(old[LENGTH], boxes[j, LENGTH]) / 2) ** 2:
                continue
            new = boxes[j]
            axis = old[YAW] if old[LENGTH] > new[LENGTH] else new[YAW]
            cos, sin = math.cos(axis), math.sin(axis)
            along, grown = _shift(cos * dx + sin * dy, old, new, axis)
            across, widened = _shift(cos * dy - sin * dx, old, new, axis + math.pi / 2)
            surprise = (along**2 + across**2) / (spreads[i] + 0.02 * min(old[LENGTH], new[LENGTH]))
            if surprise < GATE:
                doubt = 2 * math.log(spreads[i] / POSITION_SIGMA**2)
                unlike = 2 * abs(math.log(new[POINTS] / old[POINTS])) if old[POINTS] else 0.0
                costs[i, j] = (
                    surprise
                    + doubt
                    + unlike
                    + 2 * (grown + widened + abs(new[HEIGHT] - old[HEIGHT]))
                )
                shifts[i, j] = (
                    cos * along - sin * across,
                    sin * along + cos * across,
                    math.sqrt(grown**2 + widened**2 + _twist(old, new) ** 2),
                )
    return costs, shifts


@kernel
def _shift(centre_moved: float, old: Floats, new: Floats, axis: float) -> tuple[float, float]:
    """How far the object moved along `axis`, and the change of shape that casts doubt on that."""
    growth = _half_extent(new, axis) - _half_extent(old, axis)
    if could_be_person(old) and could_be_person(new):
        return centre_moved, FAR_END * abs(growth)
    cos, sin = math.cos(axis), math.sin(axis)
    for box in (new, old):
        cut = box[CUT_X] * cos + box[CUT_Y] * sin
        if abs(cut) > 0.7:  # it is coming out from behind something, and only its free end is real
            return centre_moved - math.copysign(1.0, cut) * growth, abs(growth)
    away = new[AWAY_X] * cos + new[AWAY_Y] * sin
    if abs(away) > FACING and min(old[HEIGHT], new[HEIGHT]) > UPRIGHT:
        return centre_moved - math.copysign(1.0, away) * growth, FAR_END * abs(growth)
    return math.copysign(max(abs(centre_moved) - abs(growth), 0.0), centre_moved), abs(growth)


@kernel
def _twist(old: Floats, new: Floats) -> float:
    """m by which the corners have swung. Those of a box fitted askew are not its object's."""
    if could_be_person(old) and could_be_person(new):
        return 0.0
    return min(old[LENGTH], new[LENGTH], CAR_WIDTH) * abs(math.sin(2 * (new[YAW] - old[YAW]))) / 2


@kernel
def could_be_person(box: Floats) -> bool:
    return SLIVER < box[LENGTH] < SLIGHT and UPRIGHT < box[HEIGHT] < TALLEST


@kernel
def _half_extent(box: Floats, axis: float) -> float:
    turn = box[YAW] - axis
    return (box[LENGTH] * abs(math.cos(turn)) + box[WIDTH] * abs(math.sin(turn))) / 2


@kernel
def touching(boxes: Floats, others: Floats) -> Ints:
    """For each box, the longest of `others` that holds it, with a little to spare; or -1."""
    parents = np.full(len(boxes), -1)
    for j in np.argsort(others[:, LENGTH]):
        other = others[j]
        cos, sin = math.cos(other[YAW]), math.sin(other[YAW])
        for i in range(len(boxes)):
            dx, dy = boxes[i, X] - other[X], boxes[i, Y] - other[Y]
            along, across = (
                abs(cos * dx + sin * dy) - other[LENGTH] / 2,
                abs(cos * dy - sin * dx) - other[WIDTH] / 2,
            )
            if max(along, across) < SPARE:
                along += _half_extent(boxes[i], other[YAW])
                across += _half_extent(boxes[i], other[YAW] + math.pi / 2)
                parents[i] = j if max(along, across) < SPARE else parents[i]
    return parents


@kernel
def reunited(boxes: Floats, known: Floats) -> Floats:
    """Joins boxes that lie within one known object, cut apart by a shadow or its windows."""
    parents, joined = touching(boxes, known), boxes.copy()
    kept, first = np.ones(len(boxes), np.bool_), np.full(len(known), -1)
    for i in np.flatnonzero(parents >= 0):
        if first[parents[i]] < 0:
            first[parents[i]] = i
            continue
        whole, part = joined[first[parents[i]]], boxes[i]
        yaw = whole[YAW] if whole[LENGTH] > part[LENGTH] else part[YAW]
        middle, size = np.zeros(2), np.zeros(2)
        for k, axis in enumerate((yaw, yaw + math.pi / 2)):
            apart = math.cos(axis) * (part[X] - whole[X]) + math.sin(axis) * (part[Y] - whole[Y])
            ours, theirs = _half_extent(whole, axis), _half_extent(part, axis)
            low, high = min(-ours, apart - theirs), max(ours, apart + theirs)
            middle += (low + high) / 2 * np.array([math.cos(axis), math.sin(axis)])
            size[k] = high - low
        widest = max(whole[WIDTH], part[WIDTH])
        stepping_out = could_be_person(whole) or could_be_person(part)
        bulges = stepping_out and widest > CAR_WIDTH and size.min() > widest + WIDER
        if bulges or size.min() > BUS_WIDTH:
            continue
        whole[:2] += middle
        whole[YAW:CUT_X] = (
            yaw + (size[1] > size[0]) * math.pi / 2,
            size.max(),
            size.min(),
            max(whole[HEIGHT], part[HEIGHT]),
            whole[POINTS] + part[POINTS],
        )
        kept[i] = False
    return joined[kept]


@kernel
def mark_cuts(boxes: Floats, free_ranges: Floats) -> None:
    """Sets AWAY for boxes in base_link, and CUT for those with something nearer just beside."""
    sectors = len(free_ranges)
    for box in boxes:
        distance, bearing = math.hypot(box[X], box[Y]), math.atan2(box[Y], box[X])
        spread = (
            math.atan(_half_extent(box, bearing + math.pi / 2) / distance)
            + 0.5 * math.tau / sectors
        )
        nearer = distance - _half_extent(box, bearing) - 1.0
        cut = 0
        for side in (-1, 1):
            sector = int(((bearing + side * spread) / math.tau + 1.5) * sectors)
            cut += side * (
                min(free_ranges[sector % sectors], free_ranges[(sector + side) % sectors]) < nearer
            )
        box[CUT_X], box[CUT_Y] = -cut * math.sin(bearing), cut * math.cos(bearing)
        box[AWAY_X], box[AWAY_Y] = math.cos(bearing), math.sin(bearing)
