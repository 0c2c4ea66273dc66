"""Network weights as safetensors, with a format version and their configuration."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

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
    partial.write_bytes(save(dict(tensors), metadata))
    partial.replace(path)


def load_checkpoint(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, Array]]:
    """The configuration and tensors of a checkpoint of this `kind`."""
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: {error}; give a {kind} checkpoint from `gaprl train`") from error
    if metadata.get("kind") != kind:
        raise InputError(f"{path}: not a {kind} checkpoint; give one from `gaprl train`")
    if (version := metadata.get("format_version")) != FORMAT_VERSION:
        raise InputError(f"{path}: checkpoint format {version} is unknown here; upgrade gaprl")
    return json.loads(metadata["config"]), tensors
