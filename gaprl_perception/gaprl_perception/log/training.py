"""Trains LoG on labelled regions."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gaprl_core.optimiser import Optimiser
from gaprl_perception.log.anchors import SCORE, SHIFT
from gaprl_perception.log.dataset import SYMMETRIES, Regions
from gaprl_perception.log.network import LocalGraspNet

_BATCH = 192
_RATE = 1.2e-3
_SAVE_EVERY = 1000
_WEIGHTS = (2.0, 1.0, 3.0, 0.2)
"""Of the errors in SHIFT, DEPTH, WIDTH and TURN."""


def detection_loss(outputs: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy on every score. The rest is regressed only where there is a grasp."""
    scores = labels[:, SCORE]
    errors = functional.smooth_l1_loss(
        outputs[:, SHIFT:], labels[:, SHIFT:], reduction="none", beta=0.03
    )
    regression = (errors * errors.new_tensor(_WEIGHTS)[:, None]).sum(1) * scores
    return (
        functional.binary_cross_entropy_with_logits(outputs[:, SCORE], scores) + regression.mean()
    )


def train(
    regions: Regions,
    folder: Path,
    steps: int,
    bf16: bool = False,
    progress: Callable[[range], Iterable[int]] = iter,
) -> LocalGraspNet:
    """Trains up to `steps` steps, going on from the state in `folder`."""
    torch.manual_seed(0)
    network = LocalGraspNet()
    optimiser = Optimiser(network, folder / "state.safetensors", steps, _RATE)
    for step in progress(range(optimiser.done, steps)):
        rng = np.random.default_rng(step)
        rows, symmetries = rng.integers([[len(regions)], [len(SYMMETRIES)]], size=(2, _BATCH))
        pillars, context, labels = (
            torch.from_numpy(part).to(optimiser.device) for part in regions.batch(rows, symmetries)
        )
        with torch.autocast(optimiser.device.type, torch.bfloat16, enabled=bf16):
            outputs = network(pillars, context)
        optimiser.step(detection_loss(outputs.float(), labels))
        if optimiser.done % _SAVE_EVERY == 0 or optimiser.done == steps:
            optimiser.save()
    return network.cpu().eval()


@torch.inference_mode()
def evaluate(network: LocalGraspNet, regions: Regions) -> dict[str, float]:
    """The loss, and the true quality of each region's best-scored orientation beside the best."""
    rows = np.arange(len(regions))
    pillars, context, labels = map(torch.from_numpy, regions.batch(rows, 0 * rows))
    outputs = network(pillars, context)
    return {
        "loss": float(detection_loss(outputs, labels)),
        "chosen_quality": float(labels[rows, SCORE, outputs[:, SCORE].argmax(1)].mean()),
        "best_quality": float(labels[:, SCORE].amax(1).mean()),
    }
