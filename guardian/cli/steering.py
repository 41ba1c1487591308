"""Commands that make and score steering models."""

from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import click

from guardian.cli import options
from guardian.cli.importing import new_bag
from guardian_core.errors import InputError


@click.command()
@click.option("--clips", type=click.IntRange(1, 10_000), default=150, help="Each is about 15 s.")
@click.option("--approaches", is_flag=True, help="Only the last two seconds before junctions.")
@click.option("--rig", default="light", help="A shipped rig's name, or a file.")
@options.seed
@options.out("bag")
@options.as_json
def demonstrate(
    clips: int, approaches: bool, rig: str, seed: int, out: Path, overwrite: bool, as_json: bool
) -> None:
    """Record a good driver on random simulated roads, to train on."""
    from guardian.config import load_rig
    from guardian.sim.demonstrations import record_demonstrations

    camera = load_rig(rig).camera
    if not camera:
        raise InputError(f"{rig} has no camera; add one")
    with new_bag(out, overwrite, as_json) as bag:
        record_demonstrations(bag, camera, clips, seed, approaches)


@click.command()
@options.bags
@click.option("--from", "start_from", metavar="MODEL", help="Fine-tune this folder, or `shipped`.")
@click.option(
    "--steps", type=click.IntRange(1), help="Batches of 64.  [default: 30 passes over the data]"
)
@click.option("--dropout", type=click.Choice(["spatial", "element"]), help="[default: spatial]")
@options.seed
@options.out("model folder")
@options.as_json
def train(
    bags: tuple[Path, ...],
    start_from: str | None,
    steps: int | None,
    dropout: Literal["spatial", "element"] | None,
    seed: int,
    out: Path,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Train the steering network on drives. Repeat the command to resume."""
    if not find_spec("torch"):
        raise InputError("training needs PyTorch; install guardian's [train] extra")
    from guardian import outputs
    from guardian.training import train as training
    from perception_node.steering.node import SteeringModelParameters

    outputs.check_free(out, overwrite, bags)
    parent = SteeringModelParameters(model=start_from).folder if start_from else None
    if card := training.train(training.Recipe(bags, parent, steps, dropout, seed), out):
        lines = [
            f"{it.camera.width}x{it.camera.height} camera, {it.held_out.frames} frames held out: "
            f"steering-wheel RMSE {it.held_out.steering_wheel_rmse_rad:.3f} rad"
            for it in card.cameras
            if it.held_out
        ]
        options.show(card.model_dump(mode="json"), as_json, f"Wrote {out}", *lines)


@click.command()
@options.bags
@options.model
@click.option(
    "--approve",
    is_flag=True,
    help="Record in the model's card whether it may steer with this camera.",
)
@options.as_json
def evaluate(bags: tuple[Path, ...], model: Path | None, approve: bool, as_json: bool) -> int:
    """Score a steering model against the recorded driver."""
    from guardian.training import evaluate as evaluating
    from perception_node.steering.model import SHIPPED

    if approve and not model:
        raise click.UsageError("--approve changes a model's card, so it needs --model.")
    result = evaluating.evaluate(bags, model or SHIPPED)
    if approve and model:
        evaluating.approve(result, model)
    scores = result.scores.model_dump(mode="json")
    verdict = (
        f"Not fit to steer a car: {'; '.join(result.shortfalls)}."
        if result.shortfalls
        else "Fit to steer, with this camera at these speeds."
    )
    extras = {
        "runtime": result.runtime,
        "passed": not result.shortfalls,
        "shortfalls": result.shortfalls,
    }
    lines = [f"{name:24} {value}" for name, value in scores.items() if value is not None]
    options.show(scores | extras, as_json, *lines, verdict)
    return approve and bool(result.shortfalls)


COMMANDS = (demonstrate, train, evaluate)
