"""Trains the policy by DAgger: it drives, and a teacher says what it should have done."""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.tensorboard import SummaryWriter

from gaprl_core.optimiser import Optimiser
from gaprl_policy.encoders import Batch
from gaprl_policy.network import PolicyNet
from gaprl_policy.rollouts import Rollouts, Samples, join

_TAUGHT_ROUNDS = 2
"""Rounds in which the teacher drives."""
_BATCH = 96
_RATE = 2e-3


def train(
    network: PolicyNet,
    rollouts: Rollouts,
    rounds: int,
    steps: int,
    log: SummaryWriter,
    progress: Callable[[range], Iterable[int]] = iter,
) -> Samples:
    """Takes `steps` in each of `rounds`, from the saved state on. Returns all it was shown."""
    optimiser = Optimiser(network, rollouts.folder / "imitation.safetensors", rounds * steps, _RATE)

    def episodes(index: int) -> Samples:
        return rollouts.round(index, network, taught=index < _TAUGHT_ROUNDS, whole=False)

    samples = join([episodes(index) for index in range(optimiser.done // steps)])
    for index in progress(range(optimiser.done // steps, rounds)):
        samples, rng, total = join([samples, episodes(index)]), np.random.default_rng(index), 0.0
        for _ in range(steps):
            loss = imitation_loss(network, draw(samples, rng, _BATCH, optimiser.device))
            optimiser.step(loss)
            total += loss.item()
        log.add_scalar("imitation/loss", total / steps, optimiser.done)
        optimiser.save()
    return samples


def draw(samples: Samples, rng: np.random.Generator, size: int, device: torch.device) -> Batch:
    rows = rng.integers(len(samples["mask"]), size=size)
    return {key: torch.from_numpy(column[rows]).to(device) for key, column in samples.items()}


def imitation_loss(network: PolicyNet, batch: Batch) -> Tensor:
    """One that chooses is taught every grasp's motion, and the teacher's choice most of all."""
    logits, each = network(batch)
    taught = batch["teacher_motions"] / logits.new_tensor(network.units)
    if network.config["chooses"]:
        chosen = batch["teacher_grasp"].long()
        weights = batch["mask"] * (1 + 4 * functional.one_hot(chosen, logits.shape[1]))
        choice = 0.1 * functional.cross_entropy(logits, chosen)
    else:
        taught = taught.take_along_dim(logits.argmax(1)[:, None, None], 1)
        each, weights, choice = each[:, :1], torch.ones_like(logits[:, :1]), logits.new_zeros(())
    raw = network.mean(network.trunk(each))
    twist = functional.smooth_l1_loss(
        raw[..., :6].tanh(), taught[..., :6].clamp(-0.98, 0.98), reduction="none", beta=0.01
    )
    engage = functional.binary_cross_entropy_with_logits(
        8 * raw[..., 6], (taught[..., 6] > 0).float(), reduction="none"
    )
    return ((twist.sum(-1) + 0.5 * engage) * weights).sum() / weights.sum() + choice
