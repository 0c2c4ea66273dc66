"""Train the grasp detector on simulated depth. Run it again to resume."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from gaprl_bringup.console import progress, report
from gaprl_core.checkpoints import load_checkpoint, save_checkpoint
from gaprl_perception.log import training
from gaprl_perception.log.dataset import Regions
from gaprl_sim.item import Item
from gaprl_sim.train.run import RunOptions
from gaprl_sim.train.views import labelled_views

_SHARD = 250
"""Views in each file. The first file is held out."""


@dataclass(frozen=True)
class Options(RunOptions):
    out: Path = Path("runs/detector")
    """The folder for the data, the training state and the weights."""
    views: int = 20_000
    """Scenes to render and label."""
    steps: int = 60_000
    """Gradient steps."""
    bf16: bool = False
    """Train in bfloat16: faster on a processor that has it, and far slower on others."""


def run(options: Options) -> None:
    scans = options.prepare()
    paths = [
        options.out / f"regions-{k}.safetensors" for k in range(2 + (options.views - 1) // _SHARD)
    ]
    missing = [delayed(_label)(path, k, scans) for k, path in enumerate(paths) if not path.exists()]
    labelling = Parallel(options.jobs, return_as="generator")(missing)
    for _ in progress(labelling, "Labelling", len(missing)):
        pass
    held_out, *shards = (Regions(**load_checkpoint(path, "regions")[1]) for path in paths)
    bar = partial(progress, description="Training")
    network = training.train(Regions.join(shards), options.out, options.steps, options.bf16, bar)
    network.save(weights := options.out / "detector.safetensors")
    result = training.evaluate(network, held_out)
    text = f"Wrote {weights}. Its loss on held-out simulated scenes is {result['loss']:.3f}."
    report({"weights": str(weights), **result}, options.json, text)


def _label(path: Path, seed: int, scans: list[Item]) -> None:
    regions = labelled_views(_SHARD, scans, np.random.default_rng(seed))
    save_checkpoint(path, "regions", {}, asdict(regions))
