"""Train the grasp detector on simulated depth. Run it again to resume."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.console import progress, report
from gaprl_core.checkpoints import load_checkpoint, save_checkpoint
from gaprl_core.profile import Perception, load_profile
from gaprl_perception.log import calibration, training
from gaprl_perception.log.dataset import Regions
from gaprl_sim.item import Item
from gaprl_sim.train.lifts import lifts
from gaprl_sim.train.run import RunOptions
from gaprl_sim.train.views import labelled_views

_SHARD = 250
"""Views in each file. The first file is held out."""
_CHUNK = 50


@dataclass(frozen=True)
class Options(RunOptions):
    out: Path = Path("runs/detector")
    """The folder for the data, the training state and the weights."""
    views: int = 20_000
    """Scenes to render and label."""
    steps: int = 60_000
    """Gradient steps."""
    lifts: int = 2000
    """Grasps to try in physics, to calibrate the scores."""
    bf16: bool = False
    """Train in bfloat16: faster on a processor that has it, and far slower on others."""


def run(options: Options) -> None:
    scans = options.prepare()
    paths = [
        options.out / f"regions-{k}.safetensors" for k in range(2 + (options.views - 1) // _SHARD)
    ]
    missing = [delayed(_label)(path, k, scans) for k, path in enumerate(paths) if not path.exists()]
    parallel = Parallel(options.jobs, return_as="generator")
    for _ in progress(parallel(missing), "Labelling", len(missing)):
        pass
    held_out, *shards = (Regions(**load_checkpoint(path, "regions")[1]) for path in paths)
    bar = partial(progress, description="Training")
    network = training.train(Regions.join(shards), options.out, options.steps, options.bf16, bar)
    result = training.evaluate(network, held_out)

    network.save(raw := options.out / "uncalibrated.safetensors")
    profile = load_profile(SIM_PROFILE).model_copy(update={"perception": Perception(weights=raw)})
    chunks = [range(at, min(at + _CHUNK, options.lifts)) for at in range(0, options.lifts, _CHUNK)]
    lifting = parallel(delayed(lifts)(profile, scans, chunk) for chunk in chunks)
    tried = np.vstack(list(progress(lifting, "Lifting", len(chunks))))
    network.config["calibration"] = weights = calibration.fit(tried[:, :-1], tried[:, -1])
    curve = calibration.curve(tried[:, :-1] @ weights, tried[:, -1])
    network.save(path := options.out / "detector.safetensors")
    text = f"Wrote {path}. Its loss on held-out simulated scenes is {result['loss']:.3f}."
    report({"weights": str(path), **result, "calibration": curve}, options.json, text)


def _label(path: Path, seed: int, scans: list[Item]) -> None:
    regions = labelled_views(_SHARD, scans, np.random.default_rng(seed), piled=seed % 7 == 6)
    save_checkpoint(path, "regions", {}, asdict(regions))
