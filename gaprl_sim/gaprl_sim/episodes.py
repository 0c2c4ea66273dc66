"""Everything that is drawn at random for an episode."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gaprl_core.errors import InputError
from gaprl_core.poses import Array, exp_rotation, make_pose
from gaprl_sim.clutter import MOST
from gaprl_sim.folder import load_items
from gaprl_sim.giver import SHORTEST, hold
from gaprl_sim.item import Item
from gaprl_sim.motions import PAPER, Motion, check_motion, draw_motion
from gaprl_sim.paths import load_paths
from gaprl_sim.shapes import procedural_item


@dataclass(frozen=True, eq=False)
class Episode:
    item: Item
    motion: Motion
    friction: float
    """Between the object and everything that it touches."""
    calibrated_from_camera: Array
    """(4, 4): the hand-eye error."""
    noise_seed: int
    others: tuple[Item, ...] = ()
    """They ride the same support."""
    latency: float = 0.06
    """s from the middle of an exposure until its image arrives."""
    command_delay: float = 0.01
    """s until a command arrives."""
    clean: bool = False
    """Whether the camera reports the true depth, for comparison with the sensor model."""

    @property
    def bodies(self) -> dict[str, Item]:
        """Every object by the name of its body, with the chosen one first."""
        return {"item": self.item} | {f"other_{k}": item for k, item in enumerate(self.others)}


class Scenario:
    """An endless series of episodes, each decided by the seed and its index alone.

    Without `objects` they are procedural, and without `motion` they take the paper's four in
    turn. `speed` is in m/s and `spin` in degrees/s. No `training` episode is also an evaluation
    episode, whatever the seeds. `clutter` adds that many other objects, and changes nothing else.
    """

    def __init__(
        self,
        objects: Path | None = None,
        split: str | None = None,
        motion: str | None = None,
        speed: float | None = None,
        spin: float | None = None,
        seed: int = 0,
        training: bool = False,
        clutter: int = 0,
        paths: Path | None = None,
    ) -> None:
        motion = motion or ("path" if paths else None)
        if paths and motion != "path":
            raise InputError(f"--paths does not apply to {motion}; set --motion to path")
        if motion == "path" and not (paths or training):
            raise InputError("--motion path needs a folder of CSV files; add --paths DIR")
        self.motions = PAPER if motion is None else (motion,)
        self._paths = load_paths(paths) if paths else []
        for name in self.motions:
            check_motion(name, speed, spin)
        if seed < 0:
            raise InputError(f"--seed is {seed}; give 0 or more")
        if objects is None and split is not None:
            raise InputError("--split does not apply to procedural objects; give --objects too")
        if not 0 <= clutter <= MOST:
            raise InputError(f"--clutter is {clutter}; give 0 to {MOST}")
        if clutter and motion == "handover":
            raise InputError("--clutter does not apply to handover; leave one of them out")
        self.items = [] if objects is None else load_items(objects, split)
        self.items, self._clutter = list(filter(self._suits, self.items)), clutter
        if objects is not None and not self.items:
            raise InputError(f"{objects}: handover needs an object of 10 cm or longer; add one")
        self._speed, self._spin, self._seed, self._training = speed, spin, seed, training

    def episode(self, index: int) -> Episode:
        seeds = np.random.SeedSequence(self._seed, spawn_key=(int(self._training), index))
        shape, path, rng, rest = map(np.random.default_rng, seeds.spawn(4))
        items, motions = len(self.items) or 1, len(self._paths) or len(self.motions)
        # Both advance every episode. Slipping a place at each common multiple meets every pair.
        turn = (index + index // math.lcm(items, motions)) % motions
        name, points = ("path", self._paths[turn]) if self._paths else (self.motions[turn], None)
        return Episode(
            self.items[index % items] if self.items else self._draw(shape),
            draw_motion(name, path, self._speed, self._spin, points),
            rng.uniform(0.5, 1.0),
            make_pose(rng.normal(0, 0.002, 3), exp_rotation(rng.normal(0, np.radians(0.5), 3))),
            int(rng.integers(2**63)),
            tuple(self._draw(rest) for _ in range(self._clutter)),
        )

    def _draw(self, rng: np.random.Generator) -> Item:
        if self.items:
            return self.items[int(rng.integers(len(self.items)))]
        return next(filter(self._suits, iter(lambda: procedural_item(rng), None)))

    def _suits(self, item: Item) -> bool:
        return "handover" not in self.motions or hold(item).length >= SHORTEST
