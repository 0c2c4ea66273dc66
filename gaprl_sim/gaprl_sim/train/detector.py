"""Train the grasp detector on simulated depth. Run it again to resume."""

import math
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.console import progress, report
from gaprl_core.poses import Array
from gaprl_core.profile import Profile, load_profile
from gaprl_perception.log import calibration, training
from gaprl_perception.log.dataset import Regions
from gaprl_sim.item import Item
from gaprl_sim.train.lifts import EACH, lifts
from gaprl_sim.train.run import RunOptions
from gaprl_sim.train.views import labelled_views

_SHARD = 250
"""Views in each file. The first file is held out."""
_CHUNK = 10
"""Objects lifted for each file."""


@dataclass(frozen=True)
class Options(RunOptions):
    out: Path = Path("runs/detector")
    """The folder for the data, the training state and the weights."""
    views: int = 20_000
    """Scenes to render and label."""
    steps: int = 60_000
    """Gradient steps."""
    lifts: int = 1500
    """Grasps to try in physics, to calibrate the scores."""
    bf16: bool = False
    """Train in bfloat16: faster on a processor that has it, and far slower on others."""


def run(options: Options) -> None:
    scans = options.prepare()
    count = 1 + math.ceil(options.views / _SHARD)
    made = options.make_files("Labelling", "regions", count, partial(_label, scans))
    held_out, *shards = (Regions(**tensors) for tensors in made)
    bar = partial(progress, description="Training")
    network = training.train(Regions.join(shards), options.out, options.steps, options.bf16, bar)
    result = training.evaluate(network, held_out)

    network.save(raw := options.out / "uncalibrated.safetensors")
    profile = load_profile(SIM_PROFILE).changed(perception={"weights": raw})
    count = math.ceil(options.lifts / EACH / _CHUNK)
    made = options.make_files("Lifting", "lifts", count, partial(_lift, profile, scans), here=True)
    tried = np.vstack([tensors["rows"] for tensors in made])
    network.config["calibration"] = weights = calibration.fit(tried[:, :-1], tried[:, -1])
    curve = calibration.curve(tried[:, :-1] @ weights, tried[:, -1])
    network.save(path := options.out / "detector.safetensors")
    text = f"Wrote {path}. Its loss on held-out simulated scenes is {result['loss']:.3f}."
    report({"weights": str(path), **result, "calibration": curve}, options.json, text)


def _label(scans: list[Item], seed: int) -> dict[str, Array]:
    regions = labelled_views(_SHARD, scans, np.random.default_rng(seed), piled=seed % 7 == 6)
    return asdict(regions)


def _lift(profile: Profile, scans: list[Item], index: int) -> dict[str, Array]:
    rows = lifts(profile, scans, range(index * _CHUNK, (index + 1) * _CHUNK))
    return {"rows": rows}
