"""The one place that imports ONNX Runtime and makes its sessions."""

import os
from pathlib import Path

# ONNX Runtime reads this once, on import, and otherwise reports to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from onnxruntime import InferenceSession

__all__ = ["InferenceSession", "session"]

# A list of our own, because the installed providers include one that calls a remote service.
PROVIDERS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "CPUExecutionProvider")


def session(model: Path | bytes, threads: int) -> InferenceSession:
    """Load a model on a GPU if there is one. Its threads sleep between calls: workers share their cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    available = onnxruntime.get_available_providers()
    return InferenceSession(model, options, providers=[name for name in PROVIDERS if name in available])
