"""Commands for the camera's object detector."""

from importlib.util import find_spec
from pathlib import Path

import click

from guardian.cli import options
from guardian_core.errors import InputError


@click.command()
@click.argument("source", default="facebook/detr-resnet-50")
@click.option(
    "--pixels",
    type=click.IntRange(1024, 4_000_000),
    default=640 * 480,
    show_default=True,
    help="Each frame is scaled to this many.",
)
@click.option("--float32", is_flag=True, help="Do not quantise it: for a GPU.")
@options.out("detector's folder")
@options.as_json
def fetch_detector(
    source: str, pixels: int, float32: bool, out: Path, overwrite: bool, as_json: bool
) -> None:
    """Convert a DETR, named on the Hugging Face Hub or in a folder, for `vision.detector`."""
    if not all(map(find_spec, ("huggingface_hub", "onnx", "safetensors"))):
        raise InputError("converting needs ONNX and the hub's client; install the [detector] extra")
    from guardian import outputs
    from guardian.detection.fetch import make_detector

    outputs.check_free(out, overwrite, [Path(source)])
    with outputs.staged(out) as draft:
        card = make_detector(source, draft, pixels, int8=not float32)
    options.show(card.model_dump(mode="json"), as_json, f"Wrote {out}")


@click.command()
@click.argument("detector", type=options.EXISTING)
@click.argument("frames", type=options.EXISTING)
@options.as_json
def score_detector(detector: Path, frames: Path, as_json: bool) -> None:
    """Count the cars and pedestrians that a detector finds in a KITTI object folder."""
    from guardian.detection.scoring import score
    from perception_node.objects.detector import Detector

    counts = score(Detector(detector), frames)
    options.show(counts, as_json, *(f"{name:24} {count}" for name, count in counts.items()))


COMMANDS = (fetch_detector, score_detector)
