"""Reads the characters on a sign, by comparing each with the strokes of road-sign lettering."""

from functools import cache

import cv2
import numpy as np

from guardian_core.numeric import Floats, Pixels

CELL = 12, 18  # pixels across and down, at which characters are compared
LIKENESS, MARGIN = 0.7, 0.05  # of correlation: the least, and the lead over any other character
INK_LEVELS = 127, 165, 200  # the higher ones part digits that blur has joined

Stroke = list[tuple[float, float]]


def _arc(x: float, y: float, across: float, down: float, start: float, end: float) -> Stroke:
    """Clockwise from the right, in degrees, in a box from (0, 0) at top left to (1, 1)."""
    angles = np.radians(np.linspace(start, end, 16))
    return list(zip(x + across * np.cos(angles), y + down * np.sin(angles), strict=True))


def _turned(strokes: list[Stroke]) -> list[Stroke]:
    return [[(1 - x, 1 - y) for x, y in stroke] for stroke in strokes]


_OVAL = [_arc(0.5, 0.3, 0.5, 0.3, 180, 360) + _arc(0.5, 0.7, 0.5, 0.3, 0, 180) + [(0, 0.3)]]
_LOOP = _arc(0.5, 0.69, 0.5, 0.31, 0, 360)
_SIXES = (
    [_LOOP, [(0.65, 0), (0.05, 0.58)]],
    [_LOOP, [(0, 0.7), *_arc(0.55, 0.4, 0.55, 0.4, 180, 310)]],
)
_BELLY = _arc(0.48, 0.7, 0.52, 0.3, -110, 160)
_FORMS: tuple[tuple[str, list[Stroke]], ...] = (
    ("0", _OVAL),
    ("1", [[(0, 0.22), (1, 0), (1, 1)]]),
    ("1", [[(0, 0.2), (0.8, 0), (0.8, 1)], [(0, 1), (1.6, 1)]]),
    ("2", [[*_arc(0.5, 0.26, 0.48, 0.26, 190, 395), (0, 1), (1, 1)]]),
    ("3", [_arc(0.48, 0.24, 0.46, 0.24, 195, 460), _arc(0.48, 0.73, 0.52, 0.27, -100, 165)]),
    ("3", [[(0.05, 0), (0.92, 0), (0.38, 0.4)], _BELLY]),
    ("4", [[(0.75, 1), (0.75, 0), (0, 0.74), (1, 0.74)]]),
    ("4", [[(0.5, 0), (0, 0.78), (1, 0.78)], [(0.76, 0.45), (0.76, 1)]]),
    ("5", [[(0.9, 0), (0.12, 0), (0.06, 0.46), *_arc(0.48, 0.68, 0.52, 0.32, -125, 160)]]),
    *(("6", form) for form in _SIXES),
    ("7", [[(0, 0), (1, 0), (0.3, 1)]]),
    ("8", [_arc(0.5, 0.23, 0.44, 0.23, 0, 360), _arc(0.5, 0.73, 0.5, 0.27, 0, 360)]),
    *(("9", _turned(form)) for form in _SIXES),
    ("S", [_arc(0.5, 0.25, 0.47, 0.25, 335, 100) + _arc(0.5, 0.75, 0.5, 0.25, -80, 155)]),
    ("T", [[(0, 0), (1, 0)], [(0.5, 0), (0.5, 1)]]),
    ("O", _OVAL),
    ("P", [[(0, 1), (0, 0), *_arc(0.5, 0.28, 0.5, 0.28, -90, 90), (0, 0.56)]]),
)


def read_number(ink: Pixels) -> int | None:
    """`ink` is 255 where there is some, and fits the number closely. None if it is in doubt."""
    for level in INK_LEVELS:
        inked = np.r_[False, (ink > level).any(axis=0), False]
        spans = np.flatnonzero(inked[1:] != inked[:-1]).reshape(-1, 2)
        digits = [_digit(ink[:, max(start - 1, 0) : end + 1]) for start, end in spans]
        if digits and all(digits) and digits[0] != "0":
            return int("".join(digits))
    return None


def _digit(ink: Pixels) -> str:
    """Empty for anything else, such as the point in 7.5 t or the m in 4 m."""
    rows = np.flatnonzero((ink > INK_LEVELS[0]).any(axis=1))
    if np.ptp(rows) < max(0.75 * len(ink), ink.shape[1]):
        return ""
    names, cells = _templates()
    likeness = cells @ _cell(ink[rows[0] : rows[-1] + 1]) * np.char.isdigit(names)
    best = names[likeness.argmax()]
    return str(best) * bool(likeness.max() > max(LIKENESS, likeness[names != best].max() + MARGIN))


def likeness_to(word: str, ink: Pixels) -> float:
    """The correlation of its worst letter, were `ink` that word in evenly spaced letters."""
    names, cells = _templates()
    step = ink.shape[1] / (len(word) - 0.15)  # a gap is about 0.15 of it
    slack = np.array([-0.12, -0.06, 0.0, 0.06, 0.12])
    worst = 1.0
    for place, letter in enumerate(word):
        starts = np.clip((place + slack) * step, 0, ink.shape[1] - 0.85 * step).round().astype(int)
        seen = np.array([_cell(ink[:, it : it + max(round(0.85 * step), 1)]) for it in starts])
        worst = min(worst, float((seen @ cells[names == letter].T).max()))
    return worst


def _cell(ink: Pixels) -> Floats:
    """Of unit length and zero mean, so that the product of two is their correlation."""
    cell = cv2.resize(ink.astype(np.float32), CELL, interpolation=cv2.INTER_AREA)
    cell = cv2.GaussianBlur(cell, (3, 3), 0.7).ravel()
    cell = cell - cell.mean()
    return cell / max(float(np.linalg.norm(cell)), 1e-6)


@cache
def _templates() -> tuple[np.typing.NDArray[np.str_], Floats]:
    """Each form in three weights, sharp and as blurred as a distant sign."""
    names, cells = [], []
    for name, strokes in _FORMS:
        for thickness in (13, 19, 25):
            page, size = np.zeros((160, 160), np.uint8), (25 if name == "1" else 55, 100)
            lines = [(np.multiply(it, size) + 30).round().astype(np.int32) for it in strokes]
            cv2.polylines(page, lines, False, (255,), thickness)
            x, y, width, height = cv2.boundingRect(page)
            for shown in (page, cv2.GaussianBlur(page, (0, 0), 8).astype(np.uint8)):
                names.append(name)
                cells.append(_cell(shown[y : y + height, x : x + width]))
    return np.array(names), np.array(cells)
