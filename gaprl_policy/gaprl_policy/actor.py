"""The trained policy, as it is deployed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gaprl_core.errors import InputError
from gaprl_core.inference import Model, Run
from gaprl_core.poses import Array
from gaprl_policy.observation import Action

POLICY = Model(
    "policy",
    Path(__file__).parent / "weights" / "policy.safetensors",
    "gaprl_policy.network:PolicyNet",
    ("encoder", "points", "width", "chooses", "informed", "widest"),
)
INPUTS = ("poses", "traits", "mask", "state", "cloud")


def units(config: Mapping[str, Any]) -> Array:
    """(7,): what an output of 1 stands for."""
    return np.array([config["speed"]] * 3 + [config["turn_rate"]] * 3 + [1], np.float32)


def act(
    config: Mapping[str, Any], run: Run, observation: dict[str, Array], noise: Array | None = None
) -> Action:
    """`noise` (7,), in standard deviations, explores."""
    if config["encoder"] == "points" and not observation["cloud"].any():
        raise InputError("policy.weights: these need the object's points; use `gaprl bench`")
    logits, means, spreads = run(*(observation[key][None].astype(np.float32) for key in INPUTS))
    row = int(logits.argmax())
    motion = means[row] if noise is None else means[row] + noise * spreads[row]
    return {"grasp": row, "motion": np.tanh(motion) * units(config)}
