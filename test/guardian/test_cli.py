import subprocess
import sys

import pytest

from support import guardian, guardian_json, refusal

SHORT = "duration: 0.5\nroad: {pieces: [{straight: 50}]}\n"


def test_help_loads_none_of_the_heavy_libraries():
    program = "import sys, guardian.cli; print({'numpy', 'pydantic', 'rosbags'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["sim", "motorway"], "gravel, junctions, showcase"),
        (["sim", "showcase", "--mode", "auto"], "'auto' is not one of"),
        (["replay", "nowhere"], "does not exist"),
        (["replay", __file__], "not a readable bag"),
        (["import", "video", __file__], "not a video"),
        (["import", "kitti", __file__], "not a whole archive"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing_behind(tmp_path, arguments, named):
    assert named in refusal(*arguments, "--out", tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_an_output_is_replaced_only_when_asked_and_only_if_it_is_ours(tmp_path):
    (tmp_path / "s.yaml").write_text(SHORT)
    command = ["sim", tmp_path / "s.yaml", "--out"]
    assert guardian(*command, tmp_path / "run").status == 0
    assert "--overwrite" in refusal(*command, tmp_path / "run")
    assert guardian_json(*command, tmp_path / "run", "--overwrite", "--seed", 4)["seed"] == 4
    assert "holds an input" in refusal(
        "replay", tmp_path / "run/bag", "--out", tmp_path / "run", "--overwrite"
    )
    (tmp_path / "config.yaml").write_text("mode: manual")
    assert "not a run" in refusal(*command, tmp_path, "--overwrite")
    assert (tmp_path / "s.yaml").exists()


def test_a_simulation_never_opens_the_configured_bus(tmp_path):
    (tmp_path / "s.yaml").write_text(SHORT)
    (tmp_path / "c.yaml").write_text("buses: [{interface: no_such_interface, channel: can0}]")
    assert (
        guardian(
            "sim", tmp_path / "s.yaml", "--config", tmp_path / "c.yaml", "--out", tmp_path / "run"
        ).status
        == 0
    )


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ("rig: light\nnetwork: {domain: 90}", "kept for simulations and replays"),
        ("rig: light\nspeaker: [no-such-player]", "must be able to hear"),
        ("mode: parallel", "no rig"),
    ],
)
def test_drive_refuses_an_unsafe_start(tmp_path, config, named):
    (tmp_path / "c.yaml").write_text(config + "\nspeaker: [cat]" * ("speaker" not in config))
    assert named in refusal(
        "drive", "--config", tmp_path / "c.yaml", "--transmit", "--out", tmp_path / "run"
    )


def test_without_ros_the_live_demo_says_so_and_runs_in_lockstep(tmp_path, monkeypatch):
    from guardian.live import interfaces
    from guardian.sim import scenario

    (tmp_path / "s.yaml").write_text(SHORT)
    short = scenario.load_scenario(str(tmp_path / "s.yaml"))
    monkeypatch.setattr(scenario, "load_scenario", lambda name: short)
    monkeypatch.setattr(interfaces, "find_spec", lambda name: None)
    printed = guardian("demo", "--live", "--out", tmp_path / "run")
    assert "Running in lockstep, because ROS 2 is not installed" in printed.err
    assert printed.out.splitlines()[-1].endswith(str(tmp_path / "run/report.html"))
    assert "ROS 2 is not installed" in refusal(
        "sim", "showcase", "--live", "--out", tmp_path / "other"
    )


def test_a_run_with_no_out_gets_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "short.yaml").write_text(SHORT)
    guardian("sim", "short.yaml")
    assert len(list(tmp_path.glob("runs/sim-*/report.html"))) == 1
