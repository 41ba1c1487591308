"""The real graph: rclpy nodes in their own processes, on Fast DDS and a serial CAN link."""

import json
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from guardian.live.environment import ros_environment
from guardian.sim.truth import Truth
from guardian_core import topics
from support import guardian_json, recorded

pytestmark = [
    pytest.mark.skipif(not find_spec("rclpy"), reason="ROS 2 is not installed"),
    # A shared machine now and then pauses for a tenth of a second. The stack then lets go of the
    # car, as it must, and that drive shows nothing about what the test is for.
    pytest.mark.flaky(reruns=2),
]

PATIENCE = 240  # s; the first start builds the messages and compiles every kernel
ROAD = "road: {pieces: [{straight: 600}]}\ndriver: {speed: 10}\n"


class Running:
    def __init__(self, *arguments):
        command = [sys.executable, "-m", "guardian", *map(str, arguments), "--json"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.workers = {}

    def ready(self):
        said = []
        for line in self.process.stderr:
            said.append(line)
            if line.startswith("Running "):
                self.domain = int(line.split()[-1].rstrip("."))
                self.workers = {
                    it.cmdline()[-1]: it for it in psutil.Process(self.process.pid).children()
                }
                return self
        pytest.fail("".join(said))

    def end(self, interrupt=False):
        if interrupt:
            self.process.send_signal(signal.SIGINT)
        out, err = self.process.communicate(timeout=PATIENCE)
        assert out, err
        assert not [name for name, it in self.workers.items() if it.is_running()]
        print(err)
        return json.loads(out)


@pytest.fixture
def start():
    started = []
    yield lambda *arguments: started.append(Running(*arguments)) or started[-1]
    for it in started:
        it.process.kill()
        it.process.communicate()


def scenario(folder, duration):
    (folder / "scenario.yaml").write_text(f"duration: {duration}\n{ROAD}")
    return folder / "scenario.yaml"


def test_a_plain_rclpy_program_hears_the_graph_and_ctrl_c_leaves_only_a_readable_bag(
    start, tmp_path
):
    run = start("sim", scenario(tmp_path, 50), "--live", "--out", tmp_path / "run").ready()
    listener = [sys.executable, Path(__file__).with_name("plain_listener.py")]
    heard = json.loads(
        subprocess.check_output(listener, env=ros_environment(run.domain), timeout=40)
    )
    assert heard == {
        "mode": "parallel",
        "frame": "base_link",
        "reserve": 0.7,
        "reply": "manual requested",
    }
    # DDS listens on ports set by the domain. Its other sockets only send, and are never read.
    ports = range(7400 + 250 * run.domain, 7400 + 250 * (run.domain + 1))
    sockets = [it.laddr for worker in run.workers.values() for it in worker.net_connections("inet")]
    assert {it.ip for it in sockets if it.port in ports} == {"127.0.0.1"}

    summary = run.end(interrupt=True)
    assert (summary["interrupted"], summary["died"], summary["runner"]) == (True, [], "live")
    assert len(recorded(tmp_path / "run", topics.DECISION)) == summary["messages"]["/decision"] > 10


def test_no_worker_outlives_a_killed_supervisor(start, tmp_path):
    run = start("sim", scenario(tmp_path, 50), "--live", "--out", tmp_path / "run").ready()
    run.process.kill()
    deadline = time.monotonic() + 20
    while (
        alive := [it for it in run.workers.values() if _is_alive(it)]
    ) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert alive == []


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("victim", "how"),
    [("control", signal.SIGKILL), ("lidar", signal.SIGSTOP), ("vehicle", signal.SIGKILL)],
)
def test_computer_mode_survives_a_real_kill_or_hang(start, tmp_path, victim, how):
    run = start(
        "sim", scenario(tmp_path, 8), "--live", "--mode", "computer", "--out", tmp_path / "run"
    ).ready()
    time.sleep(3)
    run.workers[victim].send_signal(how)
    summary = run.end()
    assert summary["died"] == [victim] * (how == signal.SIGKILL)
    car, sounds = Truth.load(tmp_path / "run").car, recorded(tmp_path / "run", topics.SOUND)
    print(*{it.reason: 0 for it in recorded(tmp_path / "run", topics.VEHICLE_STATE)}, sep="\n")
    assert car["speed_enabled"].any()
    if victim == "vehicle":
        assert (sounds[-1].kind, car["speed_enabled"][-1], car["steering_enabled"][-1]) == (
            "stack_lost",
            0,
            0,
        )
    else:
        assert (sounds[-1].kind, car["speed"][-1], car["off_road"].max()) == ("takeover", 0, 0)


def drive_simulated_car(start, folder, vehicle, *options, beside=None):
    """`guardian drive` against a car whose driver engages it, and then ignores a stopped car."""
    (folder / "scenario.yaml").write_text(
        "duration: 40\nroad: {pieces: [{straight: 600}]}\nactors: [{kind: car, at: 60}]\n"
        "driver: {speed: 6, startle_time: 60, steering_noise: 0, lapses: [{start: 20, end: 600}]}"
    )
    (folder / "car.yaml").write_text("speaker: [cat]\nnetwork: {domain: 88}")
    car = start(
        "sim",
        folder / "scenario.yaml",
        "--car-only",
        "--vehicle",
        vehicle,
        "--config",
        folder / "car.yaml",
        "--out",
        folder / "car",
    ).ready()
    drive = start(
        "drive", "--config", folder / "car/config.yaml", *options, "--out", folder / "drive"
    ).ready()
    started = time.monotonic()
    if beside:
        start(*beside).ready().end()
    time.sleep(max(started + 11 - time.monotonic(), 0))
    car.end(interrupt=car.process.poll() is None)
    return drive.end(interrupt=True), Truth.load(folder / "car")


@pytest.mark.parametrize("vehicle", ["research", "toyota"])
def test_drive_with_transmit_brakes_the_simulated_car(start, tmp_path, vehicle):
    summary, truth = drive_simulated_car(start, tmp_path, vehicle, "--transmit")
    assert (truth.collisions, truth.car["speed"].min()) == (0, 0)
    assert summary["interventions"] >= 1


def test_without_transmit_no_frame_is_sent_and_a_replay_beside_it_moves_nothing(start, tmp_path):
    (tmp_path / "old.yaml").write_text(f"duration: 3\n{ROAD}")
    guardian_json("sim", tmp_path / "old.yaml", "--mode", "computer", "--out", tmp_path / "old")
    replay = (
        "replay",
        tmp_path / "old",
        "--live",
        "--mode",
        "computer",
        "--out",
        tmp_path / "replay",
    )
    summary, truth = drive_simulated_car(start, tmp_path, "research", beside=replay)
    assert any(it.steer for it in recorded(tmp_path / "replay", topics.DECISION))
    assert truth.car["frames_heard"].max() == 0
    assert truth.collisions == 1
    assert "would have made" in summary["verdict"]
    assert summary["interventions"] >= 1
