"""`guardian evaluate`: scores a model against recorded drivers. It needs no PyTorch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from guardian.bags.reader import Bag
from guardian.training.examples import examples
from guardian.training.scoring import Tally, shortfalls
from guardian.training.store import fingerprint, seen_by
from guardian_core.errors import InputError
from perception_node.steering.card import CameraIdentity, Card, KnownCamera, Scores
from perception_node.steering.model import Network, calibrated
from perception_node.steering.view import view_of


@dataclass(frozen=True)
class Evaluation:
    scores: Scores
    cameras: list[KnownCamera]
    runtime: str
    shortfalls: list[str]
    """Empty if the model has earned the right to steer."""


def evaluate(bags: Sequence[Path], model: Path) -> Evaluation:
    card, network = Card.load(model), Network(model)
    seen = set(seen_by(model).tolist())
    tally, matches = Tally(), 0
    cameras: dict[CameraIdentity, KnownCamera] = {}
    for path in bags:
        known = None
        with Bag([path]) as bag:
            for it in examples(bag):
                known = known or card.known(it.geometry)
                cameras[known.camera] = known
                view = view_of(it.pixels, it.geometry)
                matches += fingerprint(view) in seen
                tally.add(calibrated(network.read(view), known.calibration), it.curvature, it.speed)
    if not tally:
        raise InputError("no frame shows a driver steering a moving car; give a longer drive")
    scores = tally.scores()
    faults = shortfalls(scores)
    by_chance = len(tally) * len(seen) / 2**32  # a fingerprint has 32 bits
    faults += ["frames that the model was trained on"] * (matches > 2 + 3 * by_chance)
    faults += ["more than one camera"] * (len(cameras) > 1)
    return Evaluation(scores, list(cameras.values()), network.runtime, faults)


def approve(evaluation: Evaluation, model: Path) -> None:
    """Writes the result into the card: a pass allows steering, and a failure withdraws that."""
    card = Card.load(model)
    result = None if evaluation.shortfalls else evaluation.scores
    judged = {it.camera: it.model_copy(update={"approved": result}) for it in evaluation.cameras}
    cameras = {it.camera: it for it in card.cameras} | judged
    card.model_copy(update={"cameras": tuple(cameras.values())}).save(model)
