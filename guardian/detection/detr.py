"""DETR (Carion et al., 2020) on a bottleneck ResNet, written as an ONNX graph around its weights.

Writing the graph takes less than exporting it, which would need PyTorch, torchvision, timm and
transformers in versions that agree.
"""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from guardian_core.numeric import Floats

OPSET, IR_VERSION = 18, 9
BACKBONE = "model.backbone.conv_encoder.model"
MEAN, SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of ImageNet's red, green and blue
TEMPERATURE = 10_000.0  # of the position code
EPSILON = 1e-5


def detr_graph(weights: Mapping[str, Floats], heads: int) -> onnx.ModelProto:
    """A network as `perception_node.objects.detector` describes. A missing weight is a KeyError."""
    return _Detr(weights, heads).model()


class _Detr:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Mapping[str, Floats], heads: int) -> None:
        self._weights, self._heads = weights, heads
        self._queries = weights["model.query_position_embeddings.weight"]
        self._width = self._queries.shape[1]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def model(self) -> onnx.ModelProto:
        op = self._op
        maps = self._convolve(self._backbone(self._normalised("image")), "model.input_projection")
        places = self._places(maps)
        memory = op("Transpose", op("Reshape", maps, [self._width, -1]))
        for layer in self._numbered("model.encoder.layers"):
            placed = op("Add", memory, places)
            memory = self._attend(memory, placed, placed, memory, f"{layer}.self_attn")
            memory = self._feed_forward(memory, layer)
        keys, guesses = op("Add", memory, places), op("Identity", np.zeros_like(self._queries))
        for layer in self._numbered("model.decoder.layers"):
            asking = op("Add", guesses, self._queries)
            guesses = self._attend(guesses, asking, asking, guesses, f"{layer}.self_attn")
            asking = op("Add", guesses, self._queries)
            guesses = self._attend(guesses, asking, keys, memory, f"{layer}.encoder_attn")
            guesses = self._feed_forward(guesses, layer)
        boxes = guesses = self._layer_norm(guesses, "model.decoder.layernorm")
        for layer in ("bbox_predictor.layers.0", "bbox_predictor.layers.1"):
            boxes = op("Relu", self._linear(boxes, layer))
        op("Sigmoid", self._linear(boxes, "bbox_predictor.layers.2"), out="boxes")
        op("Softmax", self._linear(guesses, "class_labels_classifier"), out="probabilities")

        describe = helper.make_tensor_value_info
        image = describe("image", TensorProto.UINT8, [1, "height", "width", 3])
        results = [
            describe(it, TensorProto.FLOAT, [None, None]) for it in ("probabilities", "boxes")
        ]
        graph = helper.make_graph(self._nodes, "detr", [image], results, self._constants)
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)

    def _normalised(self, image: str) -> str:
        op = self._op
        rgb = op("Cast", op("Gather", image, [2, 1, 0], axis=3), to=TensorProto.FLOAT)
        centred = op("Sub", rgb, np.multiply(255, MEAN))
        return op("Transpose", op("Div", centred, np.multiply(255, SPREAD)), perm=[0, 3, 1, 2])

    def _backbone(self, image: str) -> str:
        op, convolve = self._op, self._convolve
        maps = op("Relu", convolve(image, f"{BACKBONE}.conv1", f"{BACKBONE}.bn1", 2))
        maps = op("MaxPool", maps, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for stage in range(1, 5):
            for number, block in enumerate(self._numbered(f"{BACKBONE}.layer{stage}")):
                stride = 2 if stage > 1 and not number else 1
                inner = op("Relu", convolve(maps, f"{block}.conv1", f"{block}.bn1"))
                inner = op("Relu", convolve(inner, f"{block}.conv2", f"{block}.bn2", stride))
                inner = convolve(inner, f"{block}.conv3", f"{block}.bn3")
                if not number:
                    maps = convolve(maps, f"{block}.downsample.0", f"{block}.downsample.1", stride)
                maps = op("Relu", op("Add", inner, maps))
        return maps

    def _places(self, maps: str) -> str:
        """(cells, width): sines and cosines of each cell's row, and then of its column."""
        op, half = self._op, self._width // 2
        rates = math.tau / TEMPERATURE ** (np.arange(half) // 2 * 2 / half)
        grid = op("Shape", maps, start=2)
        ones = op("Expand", 1.0, grid)
        codes = []
        for axis in (0, 1):
            share = op("Div", op("CumSum", ones, axis), op("ReduceSum", ones, [axis]))
            angles = op("Mul", op("Reshape", share, [-1, 1]), rates)
            codes.append(op("Sin", op("Add", angles, np.arange(half) % 2 * math.pi / 2)))
        return op("Concat", *codes, axis=1)

    def _attend(self, state: str, queries: str, keys: str, values: str, name: str) -> str:
        op, depth = self._op, self._width // self._heads

        def split(rows: str, projection: str, order: list[int]) -> str:
            projected = self._linear(rows, f"{name}.{projection}")
            return op("Transpose", op("Reshape", projected, [-1, self._heads, depth]), perm=order)

        asked = op("Mul", split(queries, "q_proj", [1, 0, 2]), depth**-0.5)
        shares = op("Softmax", op("MatMul", asked, split(keys, "k_proj", [1, 2, 0])))
        answers = op("MatMul", shares, split(values, "v_proj", [1, 0, 2]))
        joined = op("Reshape", op("Transpose", answers, perm=[1, 0, 2]), [-1, self._width])
        change = self._linear(joined, f"{name}.out_proj")
        return self._layer_norm(op("Add", state, change), f"{name}_layer_norm")

    def _feed_forward(self, state: str, layer: str) -> str:
        hidden = self._op("Relu", self._linear(state, f"{layer}.fc1"))
        changed = self._op("Add", state, self._linear(hidden, f"{layer}.fc2"))
        return self._layer_norm(changed, f"{layer}.final_layer_norm")

    def _convolve(self, maps: str, name: str, norm: str | None = None, stride: int = 1) -> str:
        """The batch normalisation `norm` is folded into the weights."""
        kernel = self._weights[f"{name}.weight"]
        if norm:
            gain, bias = self._weight_and_bias(norm)
            gain = gain / np.sqrt(self._weights[f"{norm}.running_var"] + EPSILON)
            bias = bias - gain * self._weights[f"{norm}.running_mean"]
            kernel = kernel * gain[:, None, None, None]
        else:
            bias = self._weights[f"{name}.bias"]
        pads = [kernel.shape[2] // 2] * 4
        return self._op("Conv", maps, kernel, bias, strides=[stride] * 2, pads=pads)

    def _linear(self, rows: str, name: str) -> str:
        weight, bias = self._weight_and_bias(name)
        return self._op("Add", self._op("MatMul", rows, weight.T), bias)

    def _layer_norm(self, rows: str, name: str) -> str:
        return self._op("LayerNormalization", rows, *self._weight_and_bias(name), epsilon=EPSILON)

    def _weight_and_bias(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _numbered(self, prefix: str) -> Iterator[str]:
        names = (f"{prefix}.{number}" for number in itertools.count())
        return itertools.takewhile(
            lambda name: any(key.startswith(f"{name}.") for key in self._weights), names
        )

    def _op(self, kind: str, *inputs: Any, out: str = "", **attributes: Any) -> str:
        """Any input that is not a name becomes a constant."""
        names = [it if isinstance(it, str) else self._constant(np.asarray(it)) for it in inputs]
        out = out or f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [out], name=out, **attributes))
        return out

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self._constants)}"
        kind = np.float32 if value.dtype.kind == "f" else np.int64
        self._constants.append(numpy_helper.from_array(value.astype(kind), name))
        return name
