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

from guardian.config import Network
from guardian.live.environment import desk_domain, ros_environment
from guardian.sim.truth import Truth
from guardian_core import topics
from guardian_core.settings import CONFIG
from guardian_core.stamps import seconds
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
                helpers = psutil.Process(self.process.pid).children()
                self.workers = {it.name(): it for helper in helpers for it in helper.children()}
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


def stopped_car(folder, at=45, speed=10):
    (folder / "scenario.yaml").write_text(
        f"duration: 60\nroad: {{pieces: [{{straight: 600}}]}}\nactors: [{{kind: car, at: {at}}}]\n"
        f"driver: {{speed: {speed}, startle_time: 60, steering_noise: 0, "
        "lapses: [{start: 0, end: 600}]}"
    )
    return folder / "scenario.yaml"


def outsider(name, domain, *arguments):
    command = [sys.executable, Path(__file__).with_name(f"{name}.py"), *map(str, arguments)]
    return json.loads(subprocess.check_output(command, env=ros_environment(domain), timeout=60))


def test_frames_and_scans_take_turns_and_small_messages_are_read_between_them():
    with desk_domain(Network()) as domain:
        heard = outsider("inbox_rounds", domain)
    assert heard["rounds"] == [["/imu", "/imu", it] for it in ("/camera", "/lidar", "/camera")]
    assert heard["skipped"] == {"/camera": 3}
    assert heard["held_up"] == ["/lidar", "/imu"]


def test_a_plain_rclpy_program_hears_the_graph_and_ctrl_c_leaves_a_bag_that_replays_exactly(
    start, tmp_path
):
    (tmp_path / "road.osm").write_text(
        '<osm version="0.6"><node id="1" lat="47" lon="7.999"/><node id="2" lat="47" lon="8.009"/>'
        '<way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="primary"/></way></osm>'
    )
    (tmp_path / "car.yaml").write_text("routing: {map: road.osm}")
    options = "--live", "--config", tmp_path / "car.yaml", "--out", tmp_path / "run"
    run = start("sim", stopped_car(tmp_path), *options).ready()
    time.sleep(3)  # until it is braking
    heard = outsider("plain_listener", run.domain, CONFIG / "guardian.rviz")
    assert heard == {
        "mode": "parallel",
        "frame": "base_link",
        "reserve": 0.7,
        "replies": ["bookmarked", "manual requested"],
        "frames_shown": ["base_link", "camera_optical", "map"],
        "goal": "making for 47.000000,8.004000",
        "route_ends_east": pytest.approx(304, abs=5),
    }
    # DDS listens on ports set by the domain. Its other sockets only send, and are never read.
    ports = range(7400 + 250 * run.domain, 7400 + 250 * (run.domain + 1))
    sockets = [it.laddr for worker in run.workers.values() for it in worker.net_connections("inet")]
    assert {it.ip for it in sockets if it.port in ports} == {"127.0.0.1"}

    summary = run.end(interrupt=True)
    assert (summary["interrupted"], summary["died"], summary["runner"]) == (True, [], "live")
    assert len(recorded(tmp_path / "run", topics.DECISION)) == summary["messages"]["/decision"] > 10
    assert (summary["messages"]["/bookmarks"], summary["interventions"] > 0) == (1, True)

    guardian_json("replay", tmp_path / "run", "--out", tmp_path / "again")
    compared = guardian_json("compare", tmp_path / "run", tmp_path / "again")
    assert compared["identical"] == compared["decisions"] > 0.9 * summary["messages"]["/decision"]


def test_a_killed_recorder_loses_under_a_second_and_no_worker_outlives_its_supervisor(
    start, tmp_path
):
    run = start("sim", scenario(tmp_path, 50), "--live", "--out", tmp_path / "run").ready()
    time.sleep(1.5)
    killed = time.time()
    run.workers["recorder"].kill()
    run.process.kill()
    deadline = time.monotonic() + 20
    while (
        alive := [it for it in run.workers.values() if _is_alive(it)]
    ) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert alive == []
    assert seconds(recorded(tmp_path / "run", topics.DECISION)[-1].header.stamp) > killed - 1


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("victim", "how"),
    [
        ("control", signal.SIGKILL),
        pytest.param("lidar", signal.SIGSTOP, marks=pytest.mark.long),
        ("vehicle", signal.SIGKILL),
    ],
)
def test_computer_mode_survives_a_real_kill_or_hang(start, tmp_path, victim, how):
    run = start(
        "sim", scenario(tmp_path, 6.5), "--live", "--mode", "computer", "--out", tmp_path / "run"
    ).ready()
    time.sleep(2.2)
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
    # Within the 20 km/h of a car not commissioned, and far enough for DDS to connect slowly.
    stopped_car(folder, at=46, speed=5)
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
    time.sleep(max(started + (9 if beside else 12.5) - time.monotonic(), 0))
    car.end(interrupt=car.process.poll() is None)
    return drive.end(interrupt=True), Truth.load(folder / "car")


@pytest.mark.parametrize("vehicle", ["research", pytest.param("toyota", marks=pytest.mark.long)])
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


@pytest.fixture
def short_run(tmp_path):
    guardian_json("sim", scenario(tmp_path, 4), "--out", tmp_path / "old")
    return tmp_path / "old"


def test_a_live_replay_loops_part_of_a_bag_at_another_rate_and_pauses(start, short_run, tmp_path):
    excerpt = "--start", 1, "--end", 3, "--rate", 1.5, "--loop"
    run = start("replay", short_run, "--live", *excerpt, "--out", tmp_path / "run").ready()
    heard = outsider("clock_watcher", run.domain)
    assert heard["range"] == pytest.approx([1000.75, 1003.05], abs=0.25)
    assert (heard["looped"], heard["stood_still"]) == (True, True)
    summary = run.end(interrupt=True)
    assert summary["duration_s"] < 2.5
    assert summary["armed_s"] > 1


def test_it_runs_under_somebody_elses_best_effort_player(start, short_run, tmp_path):
    run = start("replay", short_run, "--live", "--external", "--out", tmp_path / "run").ready()
    assert outsider("plain_player", run.domain, short_run) > 500
    assert run.end(interrupt=True)["armed_s"] > 3
