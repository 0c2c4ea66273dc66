"""Train the target-referenced grasp tracker on simulated depth. Run it again to resume."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree

from gaprl_bringup.console import progress, report
from gaprl_core.poses import Array, invert, make_pose, transform
from gaprl_core.profile.gripper import Gripper
from gaprl_perception.log.detector import Detector
from gaprl_perception.tracking import training
from gaprl_perception.tracking.snapshot import Snapshot, candidates
from gaprl_sim.annotations import hidden_axis
from gaprl_sim.item import Item
from gaprl_sim.labels import sample_mesh
from gaprl_sim.sequences import FRAMES, Footage
from gaprl_sim.train.run import RunOptions

_CLIPS = 2
"""In each scene."""
_SCANNED = 5
"""One scene in this many has scanned objects, if there are any."""


@dataclass(frozen=True)
class Options(RunOptions):
    out: Path = Path("runs/tracker")
    """The folder for the data, the training state and the weights."""
    scenes: int = 600
    """Scenes to render."""
    steps: int = 8000
    """Gradient steps."""


def run(options: Options) -> None:
    scans = options.prepare()
    made = options.make_files("Filming", "clips", options.scenes, partial(_film, scans))
    scenes = [training.Clips(**tensors) for tensors in made]
    bar = partial(progress, description="Training")
    network = training.train(scenes, options.out, options.steps, bar)
    network.save(path := options.out / "tracker.safetensors")
    report({"weights": str(path)}, options.json, f"Wrote {path}.")


def _film(scans: list[Item], seed: int) -> dict[str, Array]:
    rng, detector = np.random.default_rng(seed), Detector(None, Gripper())
    footage = Footage([] if seed % _SCANNED else scans, rng)
    starts = rng.integers(FRAMES - training.CLIP, size=(_CLIPS, 1))
    frames = (starts + np.arange(training.CLIP)).ravel()
    poses = footage.poses[frames]
    for k, item in enumerate(footage.items):
        # A turn that cannot be seen cannot be learned.
        if (axis := hidden_axis(item)) is not None:
            poses[:, k] = make_pose(poses[:, k, :3, :3] @ axis + poses[:, k, :3, 3])
    snapshots = [Snapshot.of(footage.image(k), footage.cameras[k]) for k in frames]
    grasps = np.array([candidates(detector, snapshot) for snapshot in snapshots])
    trees = [cKDTree(sample_mesh(item.visual, rng, 0.008).points) for item in footage.items]
    clips = training.Clips(
        points=np.vstack([snapshot.points for snapshot in snapshots]).astype(np.float32),
        ends=np.cumsum([len(snapshot.points) for snapshot in snapshots]),
        eyes=footage.cameras[frames, :3, 3],
        grasps=grasps,
        owners=np.array(list(map(partial(_owners, trees), footage.poses[frames], grasps))),
        objects=footage.believed_from_true[frames, None] @ poses,
    )
    return clips._asdict()


def _owners(trees: list[cKDTree], objects: Array, grasps: Array) -> Array:
    """Which of the surfaces, at the poses `objects`, each of `grasps` (N, 4, 4) is nearest to."""
    gaps = [
        tree.query(transform(invert(pose), grasps[:, :3, 3]))[0]
        for tree, pose in zip(trees, objects, strict=True)
    ]
    return np.asarray(np.argmin(gaps, 0))
