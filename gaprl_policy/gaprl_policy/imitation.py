"""Trains the policy by DAgger: it drives, and a teacher says what it should have done.

The environment's `info` holds `teacher_grasp`, the row that the teacher chooses, and
`teacher_motions` (GRASPS, 7), its motion towards each grasp.
"""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
from gymnasium import Env
from joblib import Parallel, delayed
from torch import Tensor
from torch.nn import functional

from gaprl_core.checkpoints import load_checkpoint, save_checkpoint
from gaprl_core.optimiser import Optimiser
from gaprl_core.poses import Array
from gaprl_policy.network import PolicyNet

EPISODES = 100
"""In each round."""
_CHUNK = 25
_TAUGHT_ROUNDS = 2
"""Rounds in which the teacher drives."""
_STEPS = 2500
"""Gradient steps in each round."""
_BATCH = 96
_RATE = 2e-3
_LONGEST = 90
"""Decisions in an episode."""
_LINGER = 8
"""Decisions kept after the teacher would have finished the pick."""
_LABELS = ("teacher_grasp", "teacher_motions")

Samples = dict[str, Array]


def train(
    make_env: Callable[[], Env],
    folder: Path,
    rounds: int,
    jobs: int = 1,
    progress: Callable[[range], Iterable[int]] = iter,
) -> PolicyNet:
    """Trains up to `rounds` rounds, going on from the state in `folder`."""
    torch.manual_seed(0)
    network = PolicyNet()
    optimiser = Optimiser(network, folder / "state.safetensors", rounds * _STEPS, _RATE)
    for index in progress(range(optimiser.done // _STEPS, rounds)):
        paths = [folder / f"round-{k}.safetensors" for k in range(index + 1)]
        if not paths[-1].exists():
            network.save(driver := folder / "driver.safetensors")
            chunks = Parallel(jobs)(
                delayed(collect)(
                    make_env, driver if index >= _TAUGHT_ROUNDS else None, range(at, at + _CHUNK)
                )
                for at in range(index * EPISODES, (index + 1) * EPISODES, _CHUNK)
            )
            save_checkpoint(paths[-1], "samples", {}, _join(chunks))
        samples = _join([load_checkpoint(path, "samples")[1] for path in paths])
        rng = np.random.default_rng(index)
        for rows in rng.integers(len(samples["mask"]), size=(_STEPS, _BATCH)):
            batch = {k: torch.from_numpy(v[rows]).to(optimiser.device) for k, v in samples.items()}
            optimiser.step(imitation_loss(network, batch))
        optimiser.save()
    return network.cpu().eval()


def collect(make_env: Callable[[], Env], weights: Path | None, seeds: range) -> Samples:
    """Approaches driven by the policy at `weights`, or else by the teacher, with noise added."""
    env, network = make_env(), PolicyNet.load(weights) if weights else None
    steps = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        observation, info = env.reset(seed=seed)
        noise, level, lingered = np.zeros(7), rng.uniform(0, 0.08), 0
        while observation["mask"].any() and lingered < _LINGER and info["decisions"] < _LONGEST:
            steps.append({k: np.array([v]) for k, v in (observation | _labels(info)).items()})
            action = {"grasp": info["teacher_grasp"]}
            action["motion"] = info["teacher_motions"][action["grasp"]]
            lingered += bool(lingered or action["motion"][6] > 0)
            if network:
                action = dict(network.act(observation))
            noise = 0.85 * noise + rng.normal(0, 0.5 * level, 7) * (1, 1, 0.5, 1, 1, 2, 0)
            # The finish is the sequence's, so there is nothing to learn by simulating it.
            action["motion"] = np.append((action["motion"] + noise)[:6].clip(-1, 1), -1)
            observation, _, _, _, info = env.step(action)
    return _join(steps)


def imitation_loss(network: PolicyNet, batch: dict[str, Tensor]) -> Tensor:
    """Every grasp's motion is taught, the chosen one's most of all."""
    chosen, taught = (batch[key] for key in _LABELS)
    logits, motions = network(**{k: v for k, v in batch.items() if k not in _LABELS})
    weights = batch["mask"] * (1 + 4 * functional.one_hot(chosen, logits.shape[1]))
    twist = functional.smooth_l1_loss(
        motions[..., :6], taught[..., :6], reduction="none", beta=0.01
    )
    engage = functional.binary_cross_entropy_with_logits(
        8 * motions[..., 6], (taught[..., 6] > 0).float(), reduction="none"
    )
    motion = ((twist.sum(-1) + 0.5 * engage) * weights).sum() / weights.sum()
    return motion + 0.1 * functional.cross_entropy(logits, chosen)


def _labels(info: Samples) -> Samples:
    return {key: info[key] for key in _LABELS}


def _join(parts: list[Samples]) -> Samples:
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
