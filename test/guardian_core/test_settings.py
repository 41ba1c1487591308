import subprocess
import sys
from pathlib import Path

import pytest

from guardian.cli.common import recording_config
from guardian.config import load_config
from guardian_core import messages, settings
from guardian_core.errors import InputError


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (
            "control: {planner: {acepted_risk: 0.2}}",
            "control.planner.acepted_risk; did you mean accepted_risk",
        ),
        ("control: {planner: {reserve: 3}}", "control.planner.reserve: .*less than or equal to 1"),
        ("control: {max_age: .nan}", "control.max_age"),
        ("Mode: manual", "did you mean mode"),
        ("mode: manual\nmode: computer", "duplicate key"),
        ("version: 2", "version"),
        ("vehicle: prius", "one of interceptor, research, toyota"),
        ("- mode", "key: value"),
        ("mode: [", "not valid YAML"),
    ],
)
def test_a_bad_setting_is_refused_by_name(tmp_path, text, named):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=named):
        load_config(tmp_path / "c.yaml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "c.yaml").write_bytes("control:\r\n  max_age: 2e-1\r\n".encode(encoding))
    assert load_config(tmp_path / "c.yaml").control.max_age == 0.2


def test_a_path_in_a_file_is_relative_to_that_file(tmp_path):
    (tmp_path / "slow.yaml").write_text("based_on: research\ncar: {authority: {braking: 3}}")
    (tmp_path / "c.yaml").write_text("vehicle: slow.yaml")
    assert load_config(tmp_path / "c.yaml").vehicle.car.authority.braking == 3


def test_a_file_changes_only_what_it_names_of_a_recordings_own_settings(tmp_path):
    own = load_config(vehicle="toyota", mode="manual", sensors={"nearest_return": 2.3})
    settings.save(own, tmp_path / "config.yaml")
    (file := tmp_path / "c.yaml").write_text("sensors: {max_delay: 0.2}")
    config = recording_config((tmp_path,), file)
    assert (config.sensors.nearest_return, config.sensors.max_delay) == (2.3, 0.2)
    assert (config.vehicle, config.mode) == (own.vehicle, "parallel")

    other = load_config(vehicle="research", mode="manual")
    settings.save(other, file)
    assert recording_config((tmp_path,), file) == other


def test_a_recording_does_not_bring_its_cars_network_to_the_desk(tmp_path):
    (tmp_path / "config.yaml").write_text("network: {domain: 7, loopback_only: false}")
    network = recording_config((tmp_path,), None).network
    assert (network.domain, network.loopback_only) == (None, True)


def test_what_lies_in_the_working_folder_never_stands_in_for_it(tmp_path, monkeypatch):
    (tmp_path / "car/research").mkdir(parents=True)
    (tmp_path / "slow.yaml").write_text("based_on: research")
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "car/c.yaml").write_text("vehicle: slow.yaml")
    with pytest.raises(InputError, match=r"car/slow\.yaml: no such file"):
        load_config(file)
    file.write_text("vehicle: research")
    assert load_config(file, map="town").map == str(tmp_path / "town")


@pytest.mark.parametrize("vehicle", ["research", "toyota_rav4", "interceptor"])
def test_a_saved_configuration_loads_unchanged(tmp_path, vehicle):
    config = load_config(vehicle=vehicle, rig="light")
    settings.save(config, tmp_path / "c.yaml")
    assert load_config(tmp_path / "c.yaml") == config


def test_the_message_stubs_are_up_to_date():
    stubs = Path(messages.__file__).with_suffix(".pyi")
    command = [sys.executable, "-m", "tools.message_stubs"]
    assert subprocess.check_output(command, text=True, cwd=stubs.parents[1]) == stubs.read_text(), (
        "run `make stubs`"
    )
