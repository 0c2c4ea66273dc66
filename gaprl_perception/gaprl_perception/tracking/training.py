"""Trains the target-referenced tracker by letting it follow grasps through short clips."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from gaprl_core.grasps import grasp_distances
from gaprl_core.optimiser import Optimiser
from gaprl_core.poses import Array, exp_rotation, make_pose
from gaprl_perception.tracking.network import ReferenceNet
from gaprl_perception.tracking.referenced import References

CLIP = 6
"""Frames."""
_TARGETS, _OFFERED = 24, 48
"""Grasps followed in a clip, and detections kept in each of its frames."""
_RATE = 2e-3
_SAVE_EVERY = 250
_POSITIVE = (0.03, np.radians(45))
"""m and rad from a target, within which a detection on its object is a match."""
_ASTRAY = (0.012, 0.3)
"""m and rad: the largest sigma of the error that a clip starts with."""


class Clips(NamedTuple):
    """F frames of one scene, in runs of `CLIP`, with M detections in each and K objects."""

    points: Array
    """(P, 3) m: those of every frame."""
    ends: Array
    """(F,): where each frame's points end."""
    eyes: Array
    """(F, 3) m."""
    grasps: Array
    """(F, M, 4, 4)."""
    owners: Array
    """(F, M): each grasp's object."""
    objects: Array
    """(F, K, 4, 4): their true poses."""

    def seen(self, frame: int) -> tuple[Array, Array]:
        return np.split(self.points, self.ends)[frame], self.eyes[frame]


def contrastive_loss(logits: Tensor, positives: Tensor) -> Tensor:
    """The mean negative log-softmax over each row's positives. A row with none adds nothing."""
    return -((logits.log_softmax(1) * positives).sum(1) / positives.sum(1).clamp(min=1)).mean()


def clip_loss(network: ReferenceNet, clips: Clips, rng: Generator) -> Tensor:
    """Follows detections of any one frame through one clip, from a start that is a little off."""
    first, start = int(rng.integers(len(clips.ends))), rng.choice(range(0, len(clips.ends), CLIP))
    rows = rng.choice(clips.grasps.shape[1], _TARGETS, replace=False)
    owners, poses = clips.owners[first, rows], clips.grasps[first, rows]
    truths = clips.objects[:, owners] @ np.linalg.inv(clips.objects[first, owners]) @ poses
    references = References(network, poses, *clips.seen(first))
    shifts, turns = (rng.normal(0, sigma, (_TARGETS, 3)) for sigma in _ASTRAY)
    sizes = rng.random((_TARGETS, 1))
    references.poses = truths[start] @ make_pose(sizes * shifts, exp_rotation(sizes * turns))
    losses = []
    for frame in range(start, start + CLIP):
        rows = rng.choice(clips.grasps.shape[1], _OFFERED, replace=False)
        grasps = clips.grasps[frame, rows]
        logits, refined = references.advance(grasps, *clips.seen(frame))
        distances, angles = grasp_distances(truths[frame], grasps)
        positives = (distances < _POSITIVE[0]) & (angles < _POSITIVE[1])
        positives &= owners[:, None] == clips.owners[frame, rows]
        errors = refined - references.tensor(truths[frame])
        losses.append(
            0.2 * contrastive_loss(logits, references.tensor(positives))
            + errors[:, :3, 3].norm(dim=1).mean() / _POSITIVE[0]
            + errors[:, :3, :3].norm(dim=(1, 2)).mean()
        )
    return torch.stack(losses).mean()


def train(
    scenes: Sequence[Clips],
    folder: Path,
    steps: int,
    progress: Callable[[range], Iterable[int]] = iter,
) -> ReferenceNet:
    """Trains up to `steps` steps, going on from the state in `folder`."""
    torch.manual_seed(0)
    network = ReferenceNet()
    optimiser = Optimiser(network, folder / "state.safetensors", steps, _RATE)
    for step in progress(range(optimiser.done, steps)):
        rng = np.random.default_rng(step)
        optimiser.step(clip_loss(network, scenes[int(rng.integers(len(scenes)))], rng))
        if optimiser.done % _SAVE_EVERY == 0 or optimiser.done == steps:
            optimiser.save()
    return network.cpu().eval()
