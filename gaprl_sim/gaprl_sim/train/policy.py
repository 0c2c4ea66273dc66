"""Train the policy in the simulated cell, by imitation and then SAC. Run it again to resume."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch.utils.tensorboard import SummaryWriter

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.console import progress, report
from gaprl_bringup.presets import Preset, with_preset
from gaprl_core.profile import Profile, load_profile
from gaprl_policy import imitation, sac
from gaprl_policy.encoders import Kind
from gaprl_policy.network import PolicyNet
from gaprl_policy.rollouts import Rollouts
from gaprl_sim import reward
from gaprl_sim.environment import PickEnv
from gaprl_sim.train.cells import training_trial
from gaprl_sim.train.run import RunOptions

_CAMERA_RATE = 15.0
"""Hz. Half the real rate nearly halves the cost, and the policy learns to cope with it."""


@dataclass(frozen=True)
class Options(RunOptions):
    out: Path = Path("runs/policy")
    """The folder for the data, the training state, TensorBoard's logs and the weights."""
    rounds: int = 10
    """Rounds of imitation."""
    sac_rounds: int = 6
    """Rounds of SAC after them."""
    episodes: int = 80
    """Collected in each round."""
    steps: int = 2500
    """Gradient steps in each round of imitation. A round of SAC takes a quarter as many."""
    preset: Preset = "default"
    """`paper` is GAP-RL as published."""
    encoder: Kind | None = None
    """To compare encoders. Given one, the policy acts on the pooled set and chooses no grasp."""
    points: int = 20
    """For each grasp."""
    seed: int = 0
    """Decides the first weights."""
    profile: Path = SIM_PROFILE
    """The simulated cell's profile. Its `perception.weights` is the detector trained through."""


def run(options: Options) -> None:
    profile = with_preset(load_profile(options.profile), options.preset)
    # Rewards are discounted by the decision, so decisions must be evenly spaced.
    profile = profile.changed(policy={"eager": False})
    draw = partial(training_trial, options.prepare())
    make_env = partial(PickEnv, profile, draw, min(_CAMERA_RATE, 2 * profile.policy.rate))
    rollouts = Rollouts(make_env, options.out, options.episodes, options.workers())
    network = _untrained(options, profile)
    with SummaryWriter(options.out / "tensorboard") as log:
        bar = partial(progress, description="Imitation")
        lessons = imitation.train(network, rollouts, options.rounds, options.steps, log, bar)
        network.save(imitated := options.out / "imitated.safetensors")
        if options.sac_rounds:
            stride = round(reward.STEP * profile.policy.rate)
            schedule = sac.Schedule(
                options.sac_rounds, -(-options.steps // 4), stride, options.rounds
            )
            sac.train(
                network, rollouts, schedule, lessons, log, partial(progress, description="SAC")
            )
    network.save(weights := options.out / "policy.safetensors")
    command = f"gaprl bench grasp --preset {options.preset} --policy-weights {weights}"
    text = f"Wrote {weights}. Measure it with `{command}`."
    report({"weights": str(weights), "imitated": str(imitated)}, options.json, text)


def _untrained(options: Options, profile: Profile) -> PolicyNet:
    torch.manual_seed(options.seed)
    ours = options.preset == "default"
    return PolicyNet(
        options.encoder or "ggn",
        options.points,
        chooses=ours and options.encoder is None,
        informed=ours,
        speed=profile.policy.axis_speed,
        turn_rate=profile.policy.axis_turn_rate,
    )
