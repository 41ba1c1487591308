"""Commands that make bags from other formats."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from guardian.cli import options


@click.group("import")
def import_group() -> None:
    """Turn a recording in another format into a bag."""


@contextmanager
def new_bag(out: Path, overwrite: bool, as_json: bool, *sources: Path) -> Iterator[Path]:
    from guardian import outputs
    from guardian.bags.reader import Bag

    outputs.check_free(out, overwrite, sources)
    with outputs.staged(out) as draft:
        yield draft
    with Bag([out]) as bag:
        counts = {name: it.count for name, it in sorted(bag.topics.items())}
        duration = round(bag.end - bag.start, 2) if counts else 0.0
    lines = [f"{count:>8} {name}" for name, count in counts.items()]
    options.show(
        {"duration_s": duration, "messages": counts}, as_json, f"Wrote {out}: {duration} s", *lines
    )


@import_group.command()
@click.argument("source", type=options.EXISTING)
@click.option("--video", type=options.FILE, help="The left colour camera, if it is not PNG files.")
@options.out("bag")
@options.as_json
def kitti(source: Path, video: Path | None, out: Path, overwrite: bool, as_json: bool) -> None:
    """A KITTI raw drive: its folder, or a folder of its archives."""
    from guardian.importers.kitti import import_kitti

    with new_bag(out, overwrite, as_json, source) as bag:
        for sensor in import_kitti(source, bag, video):
            click.echo(f"The drive has no {sensor} data.", err=True)


def _frame_range(context: click.Context, parameter: click.Parameter, text: str | None) -> slice:
    if text is None:
        return slice(None)
    if not (match := re.fullmatch(r"(\d+)-(\d+)", text)):
        raise click.BadParameter("write the first and last frame, such as 0-3119.")
    return slice(int(match[1]), int(match[2]) + 1)


@import_group.command()
@click.argument("source", type=options.FILE)
@click.option("--labels", type=options.FILE, help="A CSV file of steering-wheel angles.")
@click.option(
    "--positive", type=click.Choice(["left", "right"]), default="left", help="Their sign."
)
@click.option("--frames", callback=_frame_range, metavar="FIRST-LAST", help="Only these, from 0.")
@click.option(
    "--fov", "fov_deg", type=float, help="Horizontal field of view in degrees.  [default: 24]"
)
@click.option("--height", "z", type=float, help="Metres above the road.  [default: 1.2]")
@click.option("--pitch", "pitch_deg", type=float, help="Degrees below level.  [default: 0]")
@options.out("bag")
@options.as_json
def video(
    source: Path,
    labels: Path | None,
    positive: str,
    frames: slice,
    fov_deg: float | None,
    out: Path,
    overwrite: bool,
    as_json: bool,
    **mount: float | None,
) -> None:
    """A forward-facing video."""
    from guardian.importers.video import import_video
    from guardian_core import settings
    from guardian_core.rig import NOMINAL_CAMERA, Camera

    changes = {
        "mount": {key: it for key, it in mount.items() if it is not None},
        "fov_deg": NOMINAL_CAMERA.fov_deg if fov_deg is None else fov_deg,
    }
    camera = settings.validate(
        Camera, settings.merged(NOMINAL_CAMERA.model_dump(), changes), "the options"
    )
    with new_bag(out, overwrite, as_json, source) as bag:
        import_video(source, bag, camera, labels, positive == "right", frames)


@import_group.command("can")
@click.argument("source", type=options.FILE)
@options.out("bag")
@options.as_json
def can_log(source: Path, out: Path, overwrite: bool, as_json: bool) -> None:
    """A CAN log: candump's .log, .asc or .blf, perhaps gzipped."""
    from guardian.importers.can_log import import_can

    with new_bag(out, overwrite, as_json, source) as bag:
        import_can(source, bag)


@import_group.command()
@click.argument("source", type=options.EXISTING)
@options.out("bag")
@options.as_json
def comma2k19(source: Path, out: Path, overwrite: bool, as_json: bool) -> None:
    """A RAV4 segment of comma2k19, or its archive: IMU, GNSS and CAN with radar."""
    from guardian.importers.comma2k19 import import_comma2k19

    with new_bag(out, overwrite, as_json, source) as bag:
        import_comma2k19(source, bag)


@import_group.command()
@click.argument("source", type=options.FILE)
@options.out("bag")
@options.as_json
def nmea(source: Path, out: Path, overwrite: bool, as_json: bool) -> None:
    """A GNSS receiver's NMEA 0183 log."""
    from guardian.importers.nmea import import_nmea

    with new_bag(out, overwrite, as_json, source) as bag:
        import_nmea(source, bag)


@import_group.command()
@click.argument("source", type=options.EXISTING)
@click.option("--height", type=click.FloatRange(0, 6), default=1.85, help="Metres above the road.")
@options.out("bag")
@options.as_json
def pcap(source: Path, height: float, out: Path, overwrite: bool, as_json: bool) -> None:
    """A Velodyne lidar's packets: a .pcap capture, or a bag of velodyne_msgs."""
    from guardian.importers.pcap import import_pcap
    from guardian_core.rig import Mount

    with new_bag(out, overwrite, as_json, source) as bag:
        import_pcap(source, bag, Mount(x=1.2, z=height))
