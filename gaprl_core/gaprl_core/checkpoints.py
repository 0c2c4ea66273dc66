"""Network weights as safetensors, with a format version and their configuration."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from gaprl_core.errors import InputError
from gaprl_core.poses import Array

FORMAT_VERSION = "1"


def save_checkpoint(
    path: Path, kind: str, config: Mapping[str, Any], tensors: Mapping[str, Array]
) -> None:
    """Replace `path` in one step, so that a killed trainer leaves the last checkpoint whole."""
    metadata = {"format_version": FORMAT_VERSION, "kind": kind, "config": json.dumps(dict(config))}
    partial = path.with_name(path.name + ".partial")
    # safetensors writes an array's memory as it lies, which would scramble a transposed one.
    arrays = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    partial.write_bytes(save(arrays, metadata))
    partial.replace(path)


def load_checkpoint(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, Array]]:
    """The configuration and tensors of a checkpoint of this `kind`."""
    remedy = f"give a {kind} checkpoint from `gaprl train`"
    if not path.is_file():
        raise InputError(f"{path}: is not a file; {remedy}")
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if metadata.get("kind") != kind:
                raise InputError(f"{path}: is another kind of checkpoint; {remedy}")
            if (version := metadata.get("format_version")) != FORMAT_VERSION:
                raise InputError(f"{path}: checkpoint format {version} is unknown; upgrade gaprl")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            return json.loads(metadata["config"]), tensors
    except OSError as error:
        raise InputError(f"{path}: cannot be read; check its permissions") from error
    except (SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{path}: is truncated or not in safetensors format; {remedy}") from error
