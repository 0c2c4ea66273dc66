"""The SAC stage: rounds of whole picks, each followed by updates from all that has been seen."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from torch.utils.tensorboard import SummaryWriter

from gaprl_policy.imitation import draw, imitation_loss
from gaprl_policy.learner import Learner
from gaprl_policy.network import PolicyNet
from gaprl_policy.rollouts import Rollouts, Samples, join

_DECAY = 0.98**100
"""Of the auxiliary losses over a run. GAP-RL takes 2% off them a hundred times."""
_LESSON = 48
"""Decisions in the batch of each step's imitation."""


@dataclass(frozen=True)
class Schedule:
    rounds: int
    steps: int
    """In each round."""
    stride: int
    """Decisions whose rewards are summed before the critic is asked."""
    first: int = 0
    """The number of the first round of episodes, which must not have been used for imitation."""
    rate: float = 6e-5
    """The actor's, in the middle of the run."""
    imitation: float = 1.0
    """The weight of the teacher's advice. At zero, the teacher neither advises nor drives."""


def train(
    network: PolicyNet,
    rollouts: Rollouts,
    schedule: Schedule,
    lessons: Samples,
    log: SummaryWriter,
    progress: Callable[[range], Iterable[int]] = iter,
) -> None:
    """Goes on from the saved state. `lessons` are what imitation has shown the network so far.

    The first round is the teacher's demonstrations, and trains only the critics.
    """

    def episodes(index: int) -> Samples:
        taught = bool(schedule.imitation) and index == 0
        return rollouts.round(schedule.first + index, network, taught, whole=True)

    learner = Learner(network, episodes(0), schedule.stride)
    done = learner.load(path) if (path := rollouts.folder / "sac.safetensors").exists() else 0
    for samples in map(episodes, range(done)):
        learner.remember(samples)
        lessons = join([lessons, samples])
    rng = np.random.default_rng()
    if schedule.imitation:
        learner.actor_term = lambda: (
            schedule.imitation
            * imitation_loss(network, draw(lessons, rng, _LESSON, learner.device))
        )
    for index in progress(range(done, schedule.rounds)):
        learner.remember(samples := episodes(index))
        lessons, rng = join([lessons, samples]), np.random.default_rng(index)
        share = index / schedule.rounds
        learner.auxiliary = _DECAY**share
        figures = learner.learn(schedule.steps, schedule.rate * min(index, 1, 2 - 2 * share), index)
        figures["return"] = samples["reward"].sum() / samples["last"].sum()
        figures["success"] = samples["stage"][samples["last"] > 0, -1].mean()
        for name, value in figures.items():
            log.add_scalar(f"sac/{name}", value, (index + 1) * schedule.steps)
        learner.save(path, index + 1)
