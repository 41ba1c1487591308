"""Commands for a newly built car."""

from pathlib import Path

import click

from guardian.cli import options
from guardian.cli.common import chosen_config, recording_config
from guardian_core.errors import InputError


@click.command()
@options.bags
@options.config
@click.option("--intrinsics", type=options.FILE, help="The front camera's ROS calibration file.")
@options.out("rig file")
@options.as_json
def calibrate(
    bags: tuple[Path, ...],
    config_file: Path | None,
    intrinsics: Path | None,
    out: Path,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Measure mountings, time offsets and steering geometry from an ordinary drive."""
    import cv2

    from guardian.bags.reader import Bag
    from guardian.calibration import procedure
    from guardian.calibration.pictures import before_and_after
    from guardian.calibration.rigs import with_intrinsics
    from guardian.config import load_rig
    from guardian_core import settings

    picture_file = out.with_name(f"{out.stem}.before-after.jpg")
    for path in (out, picture_file):
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists already; choose another --out, or add --overwrite")
    try:
        if out.exists():
            load_rig(str(out.resolve()))
    except InputError:
        raise InputError(f"{out} is not a rig file, so it stays; choose another --out") from None
    config = recording_config(bags, config_file)
    with Bag(bags) as bag:
        rig = procedure.stated_rig(bag, config)
        found = procedure.calibrate(
            bag, config, with_intrinsics(rig, intrinsics) if intrinsics else rig
        )
        picture = before_and_after(bag, found, config)
    out.parent.mkdir(parents=True, exist_ok=True)
    settings.save(found.after, out)
    written = [out]
    if picture is not None:
        picture_file.write_bytes(cv2.imencode(".jpg", picture)[1].tobytes())
        written.append(picture_file)
    options.show(
        {"quantities": [it._asdict() for it in found.quantities], "files": written},
        as_json,
        *map(str, found.quantities),
        f"Wrote {' and '.join(map(str, written))}",
    )


@click.command()
@click.argument("bags", nargs=-1, type=options.EXISTING)
@options.config
@options.as_json
def doctor(bags: tuple[Path, ...], config_file: Path | None, as_json: bool) -> int:
    """Check sensors, frames, clocks, CAN and model: in BAGS, or else on the car, listening only."""
    from guardian.doctor.examination import examine_bag, examine_car

    if not (bags or config_file):
        raise click.UsageError("Give a bag, or --config to check the car itself.")
    findings = (
        examine_bag(bags, recording_config(bags, config_file))
        if bags
        else examine_car(chosen_config(config_file))
    )
    failed = sum(it.verdict == "fail" for it in findings)
    options.show(
        {"failed": failed, "findings": [it._asdict() for it in findings]},
        as_json,
        *map(str, findings),
        f"Checks failed: {failed}. Mend them before engaging." if failed else "No check failed.",
    )
    return bool(failed)


@click.command()
@click.option(
    "--config", "config_file", required=True, type=options.FILE, help="The car's settings."
)
@click.option("--overwrite", is_flag=True, help="Replace an earlier record.")
@options.as_json
def commission(config_file: Path, overwrite: bool, as_json: bool) -> int:
    """Measure each actuator's sign, gain and delay. It MOVES THE CAR: use a closed course."""
    from guardian import commissioning, runs
    from guardian.config import commissioning_file
    from guardian_core import settings
    from vehicle_node.licence import Licence

    config, file = chosen_config(config_file), commissioning_file(config_file)
    if file.exists() and not overwrite:
        raise InputError(f"{file} exists already; add --overwrite to measure again")
    runs.check_buses(config)
    record, vehicle = commissioning.commission(config), config.calibrated().vehicle
    if not record.responses:
        raise InputError("nothing was measured, so nothing was written; press Enter at each prompt")
    record = record.after(config.commissioning)
    settings.save(record, file)
    licence = Licence.of(vehicle, config.rig, config.limits, record)
    passed = record.complete and not licence.refusals
    options.show(
        record.model_dump() | {"passed": passed, "problems": licence.refusals},
        as_json,
        *(
            f"{axis:10}gain {it.gain:+.2f}, delay {it.delay:.2f} s"
            for axis, it in record.responses.items()
        ),
        *(f"Engagement is refused: {problem}" for problem in licence.refusals),
        f"Wrote {file}. The car is {licence}.",
    )
    return not passed


COMMANDS = (calibrate, doctor, commission)
