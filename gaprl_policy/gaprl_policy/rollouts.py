"""Episodes to learn from, collected in parallel and kept in files.

The environment's `info` holds `teacher_grasp`, the row that the teacher chooses; `teacher_motions`
(N, 7), its motion towards each grasp; `goal` (3, 4), the nearest good grasp in the tool frame; and
`stage` (4,), the stages that the last step reached.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np
from gymnasium import Env

from gaprl_core.checkpoints import load_checkpoint, save_checkpoint
from gaprl_core.poses import Array
from gaprl_core.workers import Workers
from gaprl_policy.network import SPREAD, PolicyNet

Samples = dict[str, Array]
"""A row for each decision: the observation, the labels, the action and what came of it."""

_LABELS = ("teacher_grasp", "teacher_motions", "goal")
_CHUNK = 5
"""Episodes in each file."""
_LONGEST = 120
"""Decisions in an approach."""
_LINGER = 8
"""Decisions kept after the teacher would have finished the pick."""
_SMOOTH = 0.85
"""The correlation of the noise from one decision to the next."""


@dataclass(frozen=True)
class Rollouts:
    make_env: Callable[[], Env]
    folder: Path
    episodes: int
    """In each round."""
    workers: Workers = field(default_factory=Workers)

    def round(self, index: int, network: PolicyNet, taught: bool, whole: bool) -> Samples:
        """Round `index`, less what is in the folder already. The teacher drives if `taught`.

        Episodes that are not `whole` stop where the finish would start.
        """
        seeds = range(index * self.episodes, (index + 1) * self.episodes)
        chunks = {
            self.folder / f"episodes-{at}.safetensors": range(at, min(at + _CHUNK, seeds.stop))
            for at in seeds[::_CHUNK]
        }
        network.save(driver := self.folder / "driver.safetensors")
        # As it would be stored, so that a run that resumes collects the same.
        driving = PolicyNet.load(driver)
        missing = [path for path in chunks if not path.exists()]
        calls = ((self.make_env, driving, taught, whole, chunks[path]) for path in missing)
        for path, samples in zip(missing, self.workers.map(_collect, calls), strict=True):
            save_checkpoint(path, "samples", {}, samples)
        return join([load_checkpoint(path, "samples")[1] for path in chunks])


def join(parts: list[Samples]) -> Samples:
    parts = [part for part in parts if part]
    return {key: np.concatenate([part[key] for part in parts]) for key in (parts or [{}])[0]}


def _collect(
    make_env: Callable[[], Env], network: PolicyNet, taught: bool, whole: bool, seeds: range
) -> Samples:
    env = make_env()
    return join([step for seed in seeds for step in _episode(env, network, taught, whole, seed)])


def _episode(
    env: Env, network: PolicyNet, taught: bool, whole: bool, seed: int
) -> Iterator[Samples]:
    rng = np.random.default_rng(seed)
    observation, info = env.reset(seed=seed)
    # Imitation needs to see mistakes of every size, and most of all in the turn about the approach.
    level = 1.0 if whole else rng.uniform(0, 2) * np.array([1, 1, 0.5, 1, 1, 2, 0])
    noise, lingered = rng.normal(size=7), 0
    for decision in count(1):
        if not observation["mask"].any():
            return
        noise = _SMOOTH * noise + np.sqrt(1 - _SMOOTH**2) * rng.normal(size=7)
        row, motion = info["teacher_grasp"], info["teacher_motions"][info["teacher_grasp"]]
        lingered += bool(lingered or motion[6] > 0)
        action = {"grasp": row, "motion": motion + level * noise * SPREAD * network.units}
        if not taught:
            action = dict(network.act(observation, level * noise))
        action["motion"] = action["motion"].clip(-network.units, network.units)
        if not whole:
            action["motion"][6] = -1
        step = observation | {key: info[key] for key in _LABELS} | action
        observation, reward, ended, _, info = env.step(action)
        step |= {"reward": reward, "stage": info["stage"], "last": ended}
        yield {key: np.array([value], np.float32) for key, value in step.items()}
        if not whole and (lingered >= _LINGER or decision >= _LONGEST):
            return
