"""Runs a network's checkpoint on NumPy arrays.

The shipped architectures run in ONNX Runtime, from a graph without weights that `make graphs`
exports from the PyTorch class. Any other architecture, and a GPU, needs PyTorch itself.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from timeit import repeat
from typing import Any

import numpy as np
import onnxruntime
from threadpoolctl import threadpool_limits

from gaprl_core.checkpoints import load_checkpoint
from gaprl_core.errors import InputError
from gaprl_core.poses import Array
from gaprl_core.profile.learned import Device

Run = Callable[..., Sequence[Array]]
"""A network's `infer`, on float32 arrays."""


@dataclass(frozen=True)
class Model:
    """One kind of network."""

    kind: str
    shipped: Path
    """Its graph lies beside it."""
    source: str
    """The PyTorch class, as module:name."""
    shaping: tuple[str, ...]
    """The keys of a checkpoint's configuration that decide the architecture."""

    def identity(self, path: Path | None) -> str:
        """The SHA-256 of the weights at `path`, or else of the shipped ones."""
        return sha256((path or self.shipped).read_bytes()).hexdigest()

    def load(self, path: Path | None) -> tuple[dict[str, Any], Run]:
        """The configuration, and the network on one core."""
        path = path or self.shipped
        config, tensors = load_checkpoint(path, self.kind)
        usual, expected = load_checkpoint(self.shipped, self.kind)
        if any(config.get(key) != usual[key] for key in self.shaping):
            network = self._in_torch(path, f"{path}: is not of the shipped architecture, and")
            threadpool_limits(1)  # PyTorch's threads came after any limit that was set.
            return network.config, network.on_arrays
        if {k: v.shape for k, v in tensors.items()} != {k: v.shape for k, v in expected.items()}:
            raise InputError(
                f"{path}: its weights do not fit the {self.kind}; give one from `gaprl train`"
            )
        return usual | config, _Session(self.shipped.with_suffix(".onnx"), tensors)

    def place(
        self, run: Run, path: Path | None, device: Device, example: list[Array]
    ) -> tuple[Run, str]:
        """`run`, or the same network on a GPU, and which. `auto` times both on the `example`."""
        if device == "cpu" or (device == "auto" and not (_NVIDIA.exists() and find_spec("torch"))):
            return run, "cpu"
        network = self._in_torch(path, "perception.device: cuda")
        if not network.to_gpu():
            if device == "cuda":
                raise InputError(
                    "perception.device: PyTorch finds no GPU; check its build, or set cpu"
                )
            return run, "cpu"
        on_gpu, on_cpu = (
            median(repeat(partial(each, *example), number=1, repeat=20))
            for each in (network.on_arrays, run)
        )
        return (network.on_arrays, "cuda") if device == "cuda" or on_gpu < on_cpu else (run, "cpu")

    def _in_torch(self, path: Path | None, subject: str) -> Any:
        if not find_spec("torch"):
            raise InputError(f"{subject} needs PyTorch; install gaprl's `torch` extra")
        module, name = self.source.split(":")
        return getattr(import_module(module), name).load(path)


_NVIDIA = Path("/dev/nvidiactl")
"""Without it there is no GPU, and PyTorch takes seconds and half a gigabyte to find that out."""


class _Session:
    def __init__(self, graph: Path, tensors: dict[str, Array]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        model = graph.read_bytes()
        # The graph gives <name> as the place of each weight that it uses.
        self._weights = {
            name: onnxruntime.OrtValue.ortvalue_from_numpy(tensor.astype(np.float32))
            for name, tensor in tensors.items()
            if f"<{name}>".encode() in model
        }
        options.add_external_initializers(list(self._weights), list(self._weights.values()))
        self._session = onnxruntime.InferenceSession(model, options)
        self._inputs = [each.name for each in self._session.get_inputs()]

    def __call__(self, *arrays: Array) -> Sequence[Array]:
        return list(self._session.run(None, dict(zip(self._inputs, arrays, strict=True))))
