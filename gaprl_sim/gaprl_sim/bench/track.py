"""Measure how well grasps are tracked on moving objects, in simulation."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
from tyro.conf import arg

from gaprl_bringup.console import progress, report
from gaprl_core.errors import InputError
from gaprl_core.poses import Array, transform
from gaprl_perception.tracking.geometric import GeometricTracker
from gaprl_perception.tracking.nearest import NearestTracker
from gaprl_perception.tracking.referenced import ReferencedTracker
from gaprl_perception.tracking.snapshot import Snapshot, Tracker
from gaprl_sim.annotations import best_grasps, hidden_axis
from gaprl_sim.folder import load_items
from gaprl_sim.item import Item
from gaprl_sim.mgta import GATES, Tally, mgta, turned_towards
from gaprl_sim.options import Count, WorkerOptions, check_counts
from gaprl_sim.sequences import FRAMES, Footage
from gaprl_sim.wander import SPEEDS

MakeTracker = Callable[[Array, Snapshot], Tracker]
TRACKERS: dict[str, MakeTracker] = {
    "geometric": GeometricTracker,
    "referenced": ReferencedTracker,
    "nearest": NearestTracker,
}


@dataclass(frozen=True)
class Options(WorkerOptions):
    episodes: Count = 30
    """Scenes, each of 240 frames and three or four objects."""
    objects: Annotated[Path | None, arg(metavar="DIR")] = None
    """A folder of meshes. Left out, the objects are procedural."""
    split: Annotated[str | None, arg(metavar="NAME")] = None
    """Use only this split of the folder's objects.csv."""
    seed: Annotated[int, arg(metavar="S")] = 0
    """Decides every scene."""
    tracker: Literal["geometric", "referenced", "nearest"] = "geometric"
    """The live stack uses the first."""
    json: bool = False
    """Print JSON instead of text."""


class Score(NamedTuple):
    counts: dict[str, Counter[str]]
    """For each of the `GATES`."""
    slips: list[tuple[float, float]]
    """m/s: each object's speed in each frame, and the error in its velocity."""


def run(options: Options) -> None:
    check_counts(episodes=options.episodes)
    workers = options.workers()
    if options.seed < 0:
        raise InputError(f"--seed is {options.seed}; give 0 or more")
    if options.split and not options.objects:
        raise InputError("--split needs a folder of objects; add --objects DIR")
    scans = load_items(options.objects, options.split) if options.objects else []
    # Training's seeds have no spawn key.
    seeds = np.random.SeedSequence(options.seed).spawn(options.episodes)
    running = workers.map(_scene, ((scans, seed, options.tracker) for seed in seeds))
    scores = list(progress(running, "Scenes", len(seeds)))
    counts = {name: Counter[str]() for name in GATES}
    for name, total in counts.items():
        for each in scores:
            total.update(each.counts[name])
    figures = {name: mgta(total) for name, total in counts.items()}
    text = f"{options.tracker}, {len(seeds)} simulated scenes: MGTA {figures['mgta']:.3f}, "
    text += f"strict {figures['mgta_strict']:.3f}."
    errors: dict[str, float | None] = {"velocity_error": None, "velocity_error_at_16": None}
    if pairs := [pair for each in scores for pair in each.slips]:
        speeds, slips = np.array(pairs).T
        overall, at_16 = np.median(slips), np.median(slips[np.isclose(speeds, SPEEDS[1])])
        errors = {"velocity_error": float(overall), "velocity_error_at_16": float(at_16)}
        text += f" Median velocity error {100 * overall:.2f} cm/s; {100 * at_16:.2f} at 16 cm/s."
    size = {"episodes": len(seeds), "frames": len(seeds) * FRAMES, "seed": options.seed}
    result = {"tracker": options.tracker, **size, **figures, **errors, "counts": counts}
    report(result, options.json, text)


def _scene(scans: list[Item], seed: np.random.SeedSequence, tracker: str) -> Score:
    footage = Footage(scans, np.random.default_rng(seed))
    snapshots = (Snapshot.of(footage.image(k), camera) for k, camera in enumerate(footage.cameras))
    return score(footage, snapshots, TRACKERS[tracker])


def score(footage: Footage, snapshots: Iterator[Snapshot], kind: MakeTracker) -> Score:
    """Every frame after the first counts, whether or not an object can be seen in it."""
    grasps = [best_grasps(item) for item in footage.items]
    axes = [hidden_axis(item) for item in footage.items]
    owners = np.repeat(np.arange(len(grasps)), [len(own) for own in grasps])
    objects = footage.believed_from_true[:, None] @ footage.poses
    all_truths = objects[:, owners] @ np.concatenate(grasps)
    tallies, slips = {name: Tally() for name in GATES}, []
    if not len(owners):
        names = ", ".join(sorted({item.name for item in footage.items}))
        raise InputError(f"--objects: the gripper fits none of {names}; leave them out")
    # Their order must not give away which object each is on.
    order = np.random.default_rng(0).permutation(len(owners))
    owners, all_truths = owners[order], all_truths[:, order]
    tracker = kind(all_truths[0].copy(), next(snapshots))
    for frame, snapshot in enumerate(snapshots, 1):
        poses, truths = tracker.update(snapshot), all_truths[frame]
        for k, axis in enumerate(axes):
            if axis is not None and (own := owners == k).any():
                truths[own] = turned_towards(
                    truths[own], poses[own], transform(objects[frame, k], axis)
                )
        for name, tally in tallies.items():
            tally.add(GATES[name].costs(truths, poses))
        if targets := tracker.targets:
            for k, row in zip(*np.unique(owners, return_index=True), strict=True):
                velocity = targets[row].twist_at(objects[frame, k, :3, 3])[:3]
                truth = footage.velocities[frame, k]
                slips.append((math.hypot(*truth), math.dist(velocity, truth)))
    return Score({name: tally.counts for name, tally in tallies.items()}, slips)
