"""The usual way to the same result: PilotNet (Bojarski et al., 2016) with dropout in every layer.

Its weights are random, which does not change how long it takes.
"""

import logging
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_static
from sklearn.mixture import BayesianGaussianMixture
from torch import Tensor, nn

from guardian.training.export import PASSES, to_onnx
from guardian_core.numeric import Pixels
from perception_node.steering import bins

_LAYERS = ((3, 24, 5, 2), (24, 36, 5, 2), (36, 48, 5, 2), (48, 64, 3, 1), (64, 64, 3, 1))


class _PilotNet(nn.Module):
    def __init__(self, passes: int) -> None:
        """With several passes at once, the first layer is computed only once."""
        super().__init__()
        self.layers = nn.ModuleList(nn.Conv2d(*layer) for layer in _LAYERS)
        self.masks = nn.ParameterList(
            (torch.rand(passes, layer[1], 1, 1) > 0.1) / 0.9 for layer in _LAYERS
        )
        self.head = nn.Sequential(
            nn.Flatten(), nn.Linear(1152, 100), nn.ReLU(), nn.Linear(100, bins.COUNT)
        )

    def forward(self, maps: Tensor) -> Tensor:
        for layer, mask in zip(self.layers, self.masks, strict=True):
            maps = layer(maps).relu() * mask
        return self.head(maps).softmax(dim=1)


def usual_recipe() -> Callable[[Pixels], None]:
    torch.set_num_threads(1)
    one_pass, rng = _PilotNet(1).eval(), np.random.default_rng(0)
    samples = rng.normal(rng.choice([-0.05, 0.0, 0.04], 500), 0.005)[:, None]

    @torch.inference_mode()
    def judge(frame: Pixels) -> None:
        image = torch.from_numpy(_network_input(frame))
        for _ in range(PASSES):
            one_pass(image)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # it does not always converge
            BayesianGaussianMixture(n_components=6, random_state=0).fit(samples)

    return judge


def peers(frame: Pixels) -> dict[str, Callable[[], object]]:
    image = _network_input(frame)
    request = _int8_request(_PilotNet(PASSES).eval(), image)
    return {
        "20 PyTorch passes and scikit-learn's mixture": partial(usual_recipe(), frame),
        "OpenVINO int8, the 20 passes alone": lambda: request.infer([image]),
    }


def _network_input(frame: Pixels) -> Any:
    return cv2.dnn.blobFromImage(frame, 1 / 255, (200, 66))


def _int8_request(network: nn.Module, image: Any) -> Any:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # or it reports its use
    import openvino

    class Calibration:
        inputs: Iterator[dict[str, Any]] = iter([{"image": image}])

        def get_next(self) -> dict[str, Any] | None:
            return next(self.inputs, None)

    with tempfile.TemporaryDirectory() as folder:
        exact, quantised = Path(folder, "exact.onnx"), Path(folder, "int8.onnx")
        to_onnx(network, torch.from_numpy(image), ["image"], ["passes"], exact)
        logging.disable(logging.WARNING)
        quantize_static(exact, quantised, Calibration(), activation_type=QuantType.QUInt8)
        logging.disable(logging.NOTSET)
        compiled = openvino.Core().compile_model(quantised, "CPU", {"INFERENCE_NUM_THREADS": 1})
    return compiled.create_infer_request()
