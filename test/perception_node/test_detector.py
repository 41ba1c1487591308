"""The detector. Set GUARDIAN_DETECTOR to a fetched one to check its accuracy too."""

import json
import os
from collections import Counter
from itertools import pairwise

import cv2
import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file

from guardian.config import load_config
from guardian.detection.detr import BACKBONE
from guardian.library import replay
from guardian.sim.node import Simulation
from guardian.sim.scenario import Scenario
from guardian.suites.harness import simulated
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.frames import Mounts
from guardian_core.stamps import seconds
from kitti_labels import tracklets
from perception_node.objects.detector import Detector, DetectorCard
from support import guardian_json, recorded, refusal

CLASSES = "car", "truck", "person", "bicycle", "dog"
FRAME = np.zeros((100, 200, 3), np.uint8)


def scripted(folder, *guesses):
    """A detector that always makes these guesses: chances by class, then centre and size."""
    chances = [[it[0].get(name, 0.0) for name in CLASSES] for it in guesses]
    results = {"probabilities": chances, "boxes": [it[1] for it in guesses]}
    describe = onnx.helper.make_tensor_value_info
    graph = onnx.helper.make_graph(
        [],
        "scripted",
        [describe("image", onnx.TensorProto.UINT8, [1, None, None, 3])],
        [describe(name, onnx.TensorProto.FLOAT, [None, None]) for name in results],
        [onnx.numpy_helper.from_array(np.float32(it), name) for name, it in results.items()],
    )
    opsets = [onnx.helper.make_opsetid("", 18)]
    folder.mkdir(exist_ok=True)
    onnx.save(
        onnx.helper.make_model(graph, opset_imports=opsets, ir_version=9), folder / "network.onnx"
    )
    card = DetectorCard(source="", weights_sha256="", classes=CLASSES, pixels=1024)
    (folder / "card.json").write_text(card.model_dump_json())
    return folder


@pytest.fixture
def checkpoint(tmp_path):
    """A DETR of width 8 with no blocks or layers, whose one guess is a car in the middle."""
    shapes = {f"{BACKBONE}.conv1": (8, 3, 7, 7), "model.input_projection": (8, 8, 1, 1)}
    shapes |= {f"bbox_predictor.layers.{n}": (rows, 8) for n, rows in enumerate((8, 8, 4))}
    shapes |= {f"{BACKBONE}.bn1": (8,), "model.decoder.layernorm": (8,)}
    shapes |= {"class_labels_classifier": (3, 8), "model.query_position_embeddings": (1, 8)}
    weights = {f"{name}.weight": np.full(shape, 0.01) for name, shape in shapes.items()}
    weights |= {f"{name}.bias": np.zeros(shape[0]) for name, shape in shapes.items()}
    weights |= {f"{BACKBONE}.bn1.running_{it}": np.ones(8) for it in ("mean", "var")}
    weights["class_labels_classifier.bias"][1] = 9
    (folder := tmp_path / "checkpoint").mkdir()
    save_file({name: np.float32(it) for name, it in weights.items()}, folder / "model.safetensors")
    config = {"encoder_attention_heads": 2, "id2label": {"0": "person", "1": "car"}}
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def test_a_checkpoint_in_a_folder_becomes_a_detector(checkpoint, tmp_path):
    out = tmp_path / "detector"
    guardian_json("fetch-detector", checkpoint, "--float32", "--out", out)
    (found,) = Detector(out).detect(FRAME)
    assert (found.label, list(found.box)) == ("car", [0.25, 0.25, 0.75, 0.75])
    assert "exists already" in refusal("fetch-detector", checkpoint, "--out", out)


def test_what_is_no_checkpoint_or_no_detector_is_refused(checkpoint, tmp_path):
    def fetching():
        return refusal("fetch-detector", checkpoint, "--out", tmp_path / "out")

    (checkpoint / "model.safetensors").write_text("not weights")
    assert "damaged" in fetching()
    (checkpoint / "model.safetensors").rename(checkpoint / "pytorch_model.bin")
    assert "has no model.safetensors" in fetching()
    (checkpoint / "config.json").write_text('{"model_type": "yolos"}')
    assert "only detr" in fetching()
    (config := tmp_path / "car.yaml").write_text(f"vision: {{detector: {checkpoint}}}")
    assert "fetch-detector" in refusal(
        "sim", "traffic", "--config", config, "--out", tmp_path / "out"
    )
    assert not (tmp_path / "out").exists()


def test_riders_vans_repeats_and_doubtful_guesses(tmp_path):
    folder = scripted(
        tmp_path,
        ({"person": 0.99}, (0.1, 0.4, 0.1, 0.4)),
        ({"bicycle": 0.98}, (0.1, 0.55, 0.12, 0.3)),  # under that person
        ({"person": 0.97}, (0.3, 0.4, 0.1, 0.4)),
        ({"bicycle": 0.96}, (0.3, 0.35, 0.12, 0.2)),  # parked far behind this one
        ({"car": 0.4, "truck": 0.5}, (0.6, 0.5, 0.2, 0.2)),
        ({"car": 0.8}, (0.61, 0.5, 0.2, 0.2)),
        ({"car": 0.5}, (0.9, 0.5, 0.1, 0.1)),
        ({"dog": 0.99}, (0.9, 0.8, 0.1, 0.1)),
    )
    found = Detector(folder).detect(FRAME)
    assert [it.label for it in found] == ["cyclist", "pedestrian", "truck"]
    assert found[0].box == pytest.approx([0.04, 0.2, 0.16, 0.7])


def test_scoring_counts_only_tall_unoccluded_labels(tmp_path):
    folder = scripted(tmp_path / "it", *(({"car": 0.9}, (x, 0.5, 0.2, 0.5)) for x in (0.1, 0.9)))
    for part in ("image_2", "label_2"):
        (tmp_path / part).mkdir()
    cv2.imwrite(tmp_path / "image_2/0.png", FRAME)
    boxes = ["Car 0 0 0 2 25 40 75", "Car 0 0 0 50 25 90 75", "Car 0 1 0 50 0 90 75"]
    boxes += ["Pedestrian 0 0 0 100 25 110 60"]
    (labels := tmp_path / "label_2/0.txt").write_text(
        "".join(f"{it}{' 1' * 7}\r\n\n" for it in boxes)
    )
    counts = guardian_json("score-detector", folder, tmp_path)
    assert list(counts.values()) == [2, 1, 1, 0, 0, 0]
    labels.write_text("Car,0,0")
    assert "line 1" in refusal("score-detector", folder, tmp_path)


def test_it_skips_frames_and_names_a_track_late_without_moving_any_decision(tmp_path):
    # A wrong class, so that it can only have come from the camera.
    folder = scripted(tmp_path, ({"person": 0.9}, (0.5, 0.545, 0.06, 0.115)))
    lead = {"kind": "car", "at": 20, "speed": 5}
    road, driver = {"pieces": [{"straight": 60}]}, {"speed": 5}
    simulation = Simulation(Scenario(road=road, actors=[lead], driver=driver, duration=2.6))

    def run(**vision):
        sent = {topics.DETECTIONS.name: [], topics.DECISION.name: [], topics.TRACKS.name: []}
        with simulated(load_config(vision=vision), simulation) as (runner, _):

            def listen(topic, message, deliver):
                sent.get(topic.name, []).append(message)
                deliver(message)

            runner.intercept = listen
            runner.run()
        detections, decisions, tracks = sent.values()
        labels = [it.label for scan in tracks for it in scan.tracks if abs(it.y) < 1]
        return detections, [bytes(msg.serialize(it)) for it in decisions], labels

    (detections, decisions, labels), without = run(detector=str(folder)), run()
    gaps = [seconds(b.header.stamp) - seconds(a.header.stamp) for a, b in pairwise(detections)]
    assert gaps == pytest.approx([0.6] * 4)
    assert decisions == without[1]
    assert labels[:4] == without[2][:4]
    assert (labels[-1], without[2][-1]) == ("pedestrian", "vehicle")


@pytest.fixture(scope="session")
def fetched():
    return os.environ.get("GUARDIAN_DETECTOR") or pytest.skip("GUARDIAN_DETECTOR is not set")


def test_the_fetched_detector_finds_kitti_s_cars_and_pedestrians(fetched, unpacked):
    folder = unpacked("kitti/object.tar.xz") / "object/training"
    n = guardian_json("score-detector", fetched, folder)
    assert n["cars_found"] + n["pedestrians_found"] >= 0.85 * (n["cars"] + n["pedestrians"])


def test_with_it_kitti_s_cyclist_and_pedestrian_are_not_vehicles(
    fetched, kitti_bag, unpacked, tmp_path
):
    config = load_config(kitti_bag / "config.yaml", vision={"detector": fetched})
    replay(kitti_bag, run := tmp_path / "run", config)
    (mounts := Mounts()).add(recorded(kitti_bag, topics.TF_STATIC)[0])
    drive = next(unpacked("kitti/raw_*.tar.xz").glob("*/*_sync"))
    labels, names = tracklets(drive, mounts.to_base("lidar")), {}
    scans = [seconds(it.header.stamp) for it in recorded(kitti_bag, topics.RAW_POINTS)]
    for scan in recorded(run, topics.TRACKS):
        for label in labels[scans.index(seconds(scan.header.stamp))]:
            inside = [
                it for it in scan.tracks if it.id and label.holds(np.array([[it.x, it.y]]), 0.4)
            ]
            if track := max(inside, key=lambda it: it.length * it.height, default=None):
                names.setdefault(label.kind, []).append(track.label)
    print({kind: Counter(it) for kind, it in names.items()})
    assert set(names["Pedestrian"]) == {"pedestrian"}
    assert set(names["Cyclist"][1:]) == {"cyclist"}  # the first is before any speed or detection
