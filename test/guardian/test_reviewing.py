"""A researcher's day: replay part of a bag, compare, explain, read the report, use the library."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader
from ruamel.yaml import YAML

from guardian.bags.reader import Bag
from guardian.bags.writer import BagWriter
from guardian.report.history import History
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.frames import Mounts
from guardian_core.settings import CONFIG
from guardian_core.stamps import seconds
from support import guardian, guardian_json, recorded, refusal

MARKUP = "/<img src=x onerror=document.title='ran'></script>"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviewing")
    (folder / "split.yaml").write_text("recorder: {split_mb: 10}")
    guardian_json("sim", "stopped_car", "--config", folder / "split.yaml", "--out", folder / "run")
    return folder / "run"


def test_a_split_recording_is_whole_to_other_readers_and_each_part_has_the_mountings(run):
    files = sorted((run / "bag").glob("*.mcap"))
    assert len(files) > 2
    assert all(it.stat().st_size < 11e6 and recorded(it, topics.TF_STATIC) for it in files)
    with AnyReader([run / "bag"]) as reader:  # from the embedded definitions alone
        ours = [it for it in reader.connections if it.topic == "/decision"]
        theirs = [reader.deserialize(data, it.msgtype) for it, _, data in reader.messages(ours)]
    assert [it.reason for it in theirs] == [it.reason for it in recorded(run, topics.DECISION)]
    with files[0].open("rb") as file:
        assert make_reader(file).get_header().profile == "ros2"


def test_an_excerpt_keeps_the_mountings_and_covers_just_its_time(run, tmp_path):
    summary = guardian_json("replay", run, "--start", 3, "--end", 7, "--out", tmp_path / "part")
    stamps = [seconds(it.header.stamp) for it in recorded(tmp_path / "part", topics.TRACKS)]
    assert (stamps[0], stamps[-1]) == pytest.approx((1003, 1007), abs=0.16)
    assert summary["interventions"] >= 1
    assert "within the bag's 12.0 s" in refusal(
        "replay", run, "--start", 13, "--out", tmp_path / "no"
    )
    assert "has no journal" in refusal("replay", run, "--exact", "--out", tmp_path / "no")
    assert "need --live" in refusal("replay", run, "--loop", "--out", tmp_path / "no")


def test_compare_names_the_setting_and_the_time_at_which_it_made_a_difference(run, tmp_path):
    (tmp_path / "c.yaml").write_text("control: {planner: {gap: 5.0}}")
    guardian_json(
        "sim", "stopped_car", "--config", tmp_path / "c.yaml", "--out", tmp_path / "early"
    )
    compared = guardian_json("compare", run, tmp_path / "early")
    assert compared["setup"]["control.planner.gap"] == [1.0, 5.0]
    began = next(it for it in recorded(tmp_path / "early", topics.DECISION) if it.intervening)
    first = compared["differences"][0]
    assert first["start_s"] == pytest.approx(seconds(began.header.stamp) - 1000, abs=0.06)
    assert "only the second intervenes" in first["what"]
    itself = guardian_json("compare", run, run)
    assert (itself["identical"], itself["differences"]) == (itself["decisions"], [])
    assert "not a finished run" in refusal("compare", run, tmp_path)


def test_explain_gives_the_probabilities_and_utilities_behind_a_decision(run):
    began = next(it for it in recorded(run, topics.DECISION) if it.intervening)
    text = guardian("explain", run, "--at", seconds(began.header.stamp) - 1000 + 0.02).out
    audit = began.audit
    assert re.search(rf"Prior +{audit.prior:.1%}.*Evidence +{audit.evidence:.1%}", text, re.S)
    assert re.search(rf"Posterior +{began.collision_probability:.1%}", text)
    assert re.search(rf"brake .* {max(it.utility for it in audit.options):.1f}  chosen", text)
    assert f"acceleration {began.output.acceleration:+.1f}" in text
    assert guardian_json("explain", run, "--at", 2)["audit"]["action"] == "pass"
    assert "the run lasts 12.0 s" in refusal("explain", run, "--at", 99)


def test_a_warning_is_listed_with_its_hazard(run, tmp_path):
    decision = recorded(run, topics.DECISION)[0]
    decision.reason = "warning: track 7"
    with BagWriter(tmp_path / "bag") as bag:
        bag.write(topics.DECISION, 1, decision)
        bag.write(topics.SOUND, 2, msg.Alert(decision.header, "warning", "parallel requested", ""))
    assert History.read(tmp_path / "bag").warnings == [(1, "warning", "track 7")]


def test_the_report_works_offline_in_a_browser_and_markup_stays_text(run, browser, tmp_path):
    with Bag([run]) as bag, BagWriter(tmp_path / "bag") as copy:
        kinds = [it for it in vars(topics).values() if isinstance(it, topics.Topic)]
        for it in bag.records(
            [it for it in kinds if it.from_driver or it in (topics.CAN_FRAMES, topics.TF_STATIC)]
        ):
            topic = it.topic.renamed(MARKUP) if it.topic == topics.RAW_IMU else it.topic
            copy.write_serialized(topic, it.time, it.data)
    guardian_json("replay", tmp_path / "bag", "--out", tmp_path / "run")

    page, fetched, errors = browser.new_page(), [], []
    page.on(
        "request",
        lambda it: it.url.startswith(("file:", "data:", "blob:")) or fetched.append(it.url),
    )
    page.on("pageerror", errors.append)
    page.goto((tmp_path / "run/report.html").as_uri())
    assert (fetched, errors, page.title()) == ([], [], "guardian: Replay of bag")
    assert MARKUP in page.inner_text("#inputs")
    assert "would have made" in page.inner_text(".verdict")
    assert "Posterior" in page.inner_text(".card pre")
    assert page.evaluate("document.querySelector('.card img').naturalWidth") > 500

    plot = page.locator("#timeline .nsewdrag").first
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 4, box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 30, steps=4)
    page.mouse.up()
    assert page.evaluate("timeline.layout.xaxis.range") == pytest.approx([3, 6], abs=0.2)


def test_rviz_shows_only_topics_that_we_publish_in_frames_that_tf_connects(run):
    layout = YAML(typ="safe").load(CONFIG / "guardian.rviz")["Visualization Manager"]
    published = {it.name: it for it in vars(topics).values() if isinstance(it, topics.Topic)}
    for display in (it for it in layout["Displays"] if "Topic" in it):
        topic = published[display["Topic"]["Value"]]
        assert display["Class"] == f"rviz_default_plugins/{topic.type_name.split('/')[-1]}"
        assert (display["Topic"]["Durability Policy"] == "Transient Local") == topic.latched
    shown = {it["Topic"]["Value"] for it in layout["Displays"] if "Topic" in it}
    assert shown >= {name for name in published if name.startswith("/viz/")}
    tree = Mounts()
    for message in (*recorded(run, topics.TF_STATIC), recorded(run, topics.TF)[-1]):
        tree.add(message)
    frames = {
        it.header.frame_id for scene in recorded(run, topics.VIZ_SCENE) for it in scene.markers
    }
    frames |= {layout["Global Options"]["Fixed Frame"], "map", "camera_optical"}
    assert [frame for frame in frames if tree.to_base(frame) is None] == []


@pytest.mark.long
def test_many_bags_on_a_cluster_and_one_bad_bag_does_not_stop_the_rest(run, tmp_path):
    (tmp_path / "bad.mcap").write_bytes(np.random.default_rng(0).bytes(999))
    with LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        options = (
            "--each",
            "--end",
            1,
            "--cluster",
            cluster.scheduler_address,
            "--out",
            tmp_path / "all",
        )
        printed = guardian("replay", tmp_path / "bad.mcap", run, *options)
    assert printed.status == 1
    assert re.search(
        "bad.mcap: not a readable bag.*would have made.*1 of 2 bags", printed.out, re.S
    )
    assert (tmp_path / "all/run/report.html").exists()


def test_the_examples_of_the_library_page_run(tmp_path):
    page = (Path(__file__).parents[2] / "docs/library.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", page, re.S)
    assert len(examples) == 4
    subprocess.run([sys.executable, "-c", "\n".join(examples)], cwd=tmp_path, check=True)
