"""Train the policy by imitating a teacher in the simulated cell. Run it again to resume."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.console import progress, report
from gaprl_core.profile import load_profile
from gaprl_policy import imitation
from gaprl_sim.environment import PickEnv
from gaprl_sim.train.run import RunOptions, training_episode

_CAMERA_RATE = 15.0
"""Hz. Half the real rate nearly halves the cost, and the policy learns to cope with it."""


@dataclass(frozen=True)
class Options(RunOptions):
    out: Path = Path("runs/policy")
    """The folder for the data, the training state and the weights."""
    rounds: int = 12
    """Rounds of collecting episodes and learning from all so far."""
    profile: Path = SIM_PROFILE
    """The simulated cell's profile. Its `perception.weights` is the detector trained through."""


def run(options: Options) -> None:
    profile = load_profile(options.profile)
    make_env = partial(PickEnv, profile, partial(training_episode, options.prepare()), _CAMERA_RATE)
    bar = partial(progress, description="Rounds")
    network = imitation.train(make_env, options.out, options.rounds, options.jobs, bar)
    network.save(weights := options.out / "policy.safetensors")
    text = f"Wrote {weights}. Measure it with `gaprl bench grasp --policy-weights {weights}`."
    report({"weights": str(weights)}, options.json, text)
