"""Opens an ONNX network on the fastest runtime that is installed."""

from pathlib import Path
from typing import Any

import onnxruntime

from guardian_core.errors import InputError

_FASTEST_FIRST = ("TensorrtExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider")


def open_network(file: Path) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # More threads would take, or spin on, cores that control needs.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    providers = [it for it in _FASTEST_FIRST if it in onnxruntime.get_available_providers()]
    try:
        return onnxruntime.InferenceSession(file, options, providers)
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise InputError(f"{file} does not load; copy the model again") from error
