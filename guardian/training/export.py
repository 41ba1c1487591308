"""A trained network as files: the graph that runs, and the weights that fine-tuning starts from."""

import logging
import warnings
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from guardian.training.familiarity import Unfamiliarity, banded
from guardian.training.network import SteeringNetwork
from guardian_core.errors import InputError
from perception_node.steering import view
from perception_node.steering.model import NETWORK_FILE

PASSES = 20
WEIGHTS_FILE = "weights.npz"
MAX_WEIGHTS_BYTES = 100_000_000  # unpacked


class _Deployed(nn.Module):
    """The masks are drawn once and stored, so that a frame always gives the same belief."""

    def __init__(self, network: SteeringNetwork, unfamiliarity: Unfamiliarity) -> None:
        super().__init__()
        self.network, self.unfamiliarity = network, unfamiliarity
        before, after = network.draw_masks(PASSES)
        self.before, self.after = nn.Buffer(before), nn.Buffer(after)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        layers = self.network.features(pixels)
        passes = self.network.logits(layers[-1], (self.before, self.after)).softmax(dim=1)
        return passes, self.unfamiliarity(banded(layers))


def export(network: SteeringNetwork, unfamiliarity: Unfamiliarity, folder: Path) -> None:
    network.to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    example = torch.zeros(1, view.ROWS, view.COLUMNS, 3, dtype=torch.uint8)
    deployed = _Deployed(network, unfamiliarity).eval()
    to_onnx(deployed, example, ["view"], ["passes", "unfamiliarity"], folder / NETWORK_FILE)
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    np.savez(folder / WEIGHTS_FILE, **weights)


def to_onnx(
    module: nn.Module, example: Tensor, inputs: list[str], outputs: list[str], path: Path
) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # the exporter's, about its own insides
        program = torch.onnx.export(
            module,
            (example,),
            input_names=inputs,
            output_names=outputs,
            opset_version=18,
            verbose=False,
        )
    assert program
    model = program.model_proto
    graph = model.graph
    for part in (
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        part.ClearField("metadata_props")  # stack traces, with the trainer's own paths in them
    onnx.save(model, path)


def load_weights(network: SteeringNetwork, folder: Path) -> None:
    path = folder / WEIGHTS_FILE
    try:
        with np.load(path) as weights:
            if sum(it.file_size for it in weights.zip.filelist) > MAX_WEIGHTS_BYTES:
                raise InputError(f"{path}: over {MAX_WEIGHTS_BYTES // 10**6} MB; copy it again")
            network.load_state_dict({name: torch.from_numpy(weights[name]) for name in weights})
    except (ValueError, EOFError, RuntimeError, BadZipFile):
        raise InputError(f"{path} is damaged, or of another network; copy it again") from None
