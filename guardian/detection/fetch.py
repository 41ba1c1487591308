"""Makes a detector's folder from a DETR checkpoint. Only its JSON and safetensors are read."""

import hashlib
import logging
import os
from pathlib import Path

import onnx
from safetensors import SafetensorError
from safetensors.numpy import load

from guardian.detection.detr import detr_graph
from guardian.detection.quantise import quantise
from guardian_core.errors import InputError
from guardian_core.settings import read_json
from perception_node.objects.detector import CARD_FILE, KINDS, NETWORK_FILE, DetectorCard

FILES = "config.json", "model.safetensors"
# What the graph takes for granted.
EXPECTED = {
    "model_type": "detr",
    "dilation": False,
    "position_embedding_type": "sine",
    "activation_function": "relu",
}


def make_detector(source: str, out: Path, pixels: int, int8: bool) -> DetectorCard:
    """`source` is a folder, or else a name on the Hugging Face Hub."""
    try:
        config = read_json(_file(source, FILES[0]))
        for key, expected in EXPECTED.items():
            if config.get(key, expected) != expected:
                raise InputError(f"{source}: {key} is {config[key]}; only {expected} is supported")
        data = _file(source, FILES[1]).read_bytes()
        weights = load(data)
        graph = detr_graph(weights, config["encoder_attention_heads"])
        count = len(weights["class_labels_classifier.bias"])
        classes = [config["id2label"].get(str(number), "nothing") for number in range(count)]
    except (AttributeError, KeyError, ValueError, SafetensorError) as error:
        raise InputError(
            f"{source} is damaged, or is no DETR on a ResNet ({error}); use facebook/detr-resnet-50"
        ) from None
    if not any(name in classes for names in KINDS.values() for name in names):
        raise InputError(f"{source} knows no road users; use one with COCO's class names")
    card = DetectorCard(
        source=source,
        weights_sha256=hashlib.sha256(data).hexdigest(),
        classes=tuple(classes),
        pixels=pixels,
    )
    out.mkdir()
    onnx.save(graph, out / NETWORK_FILE)
    if int8:
        quantise(out / NETWORK_FILE)
    (out / CARD_FILE).write_text(card.model_dump_json(indent=1) + "\n")
    return card


def _file(source: str, name: str) -> Path:
    if Path(source).exists() or source.startswith(("/", ".")):
        if not Path(source, name).is_file():
            raise InputError(f"{source} has no {name}; give a folder with {' and '.join(FILES)}")
        return Path(source, name)
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when the library is imported
    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        return Path(hf_hub_download(source, name))
    except Exception as error:  # its errors, and its HTTP client's, share no narrower base
        raise InputError(
            f"{source}: no such folder, and the hub did not give its {name}; "
            "check the name and the network"
        ) from error
