"""What the training commands have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from joblib import cpu_count

from gaprl_core.errors import InputError
from gaprl_sim.episodes import Episode, Scenario
from gaprl_sim.folder import load_items
from gaprl_sim.item import Item
from gaprl_sim.options import check_counts

SPLIT = "seen"
"""The only split that is trained on."""


@dataclass(frozen=True)
class RunOptions:
    out: Path
    objects: Path | None = None
    """A folder of meshes, whose `seen` split is trained on beside procedural objects."""
    jobs: int = cpu_count()
    """Cores to use."""
    json: bool = False
    """Print JSON."""

    def prepare(self) -> list[Item]:
        """Checks the options and makes the folder. Returns the scanned objects."""
        check_counts(**{name: value for name, value in vars(self).items() if type(value) is int})
        scans = load_items(self.objects, SPLIT) if self.objects else []
        try:
            self.out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"--out {self.out}: {error.strerror}; give a folder") from error
        torch.set_num_threads(self.jobs)
        return scans


def training_episode(scans: Sequence[Item], index: int) -> Episode:
    """Half are on the conveyor. One object in five is from `scans`, if there are any."""
    rng = np.random.default_rng(index)
    if rng.random() < 0.5:
        scenario = Scenario(motion="conveyor", speed=rng.uniform(0.04, 0.26), training=True)
    else:
        scenario = Scenario(training=True)
    episode = scenario.episode(index)
    if scans and rng.random() < 0.2:
        return replace(episode, item=scans[int(rng.integers(len(scans)))])
    return episode
