"""The actor, on top of an encoder of grasps."""

import numpy as np
import torch
from torch import Tensor, nn

from gaprl_core.networks import Network
from gaprl_core.poses import Array
from gaprl_policy.actor import INPUTS, POLICY, act, units
from gaprl_policy.encoders import Batch, Encoder, Kind, mlp
from gaprl_policy.observation import POSTURE, Action

SPREAD = 0.05
"""The standard deviation of an action, before it is squashed, that SAC starts from."""


class PolicyNet(Network):
    """For every grasp: how much it is preferred, and the action that would go to it.

    Unless it `chooses`, it acts on the pooled set and finishes on the nearest grasp. Unless it is
    `informed`, it sees only poses. An action of 1 is `speed` m/s or `turn_rate` rad/s.
    It explores with a spread of at most `widest`.
    """

    kind, shipped = POLICY.kind, POLICY.shipped

    def __init__(
        self,
        encoder: Kind = "ggn",
        points: int = 20,
        width: int = 128,
        chooses: bool = True,
        informed: bool = True,
        speed: float = 0.6,
        turn_rate: float = 1.5,
        widest: float = 0.07,
    ) -> None:
        super().__init__()
        self.config = {"encoder": encoder, "points": points, "width": width, "chooses": chooses}
        self.config |= {"informed": informed, "speed": speed, "turn_rate": turn_rate}
        self.config["widest"] = widest
        self.units = units(self.config)
        self.encoder = Encoder(encoder, points, width)
        if chooses:
            self.rivals = nn.Linear(width, width)
            self.chooser = nn.Sequential(mlp(width, width // 2), nn.Linear(width // 2, 1))
        self.trunk = mlp(width, width, width)
        self.mean, self.log_spread = nn.Linear(width, 7), nn.Linear(width, 7)
        # The spread can grow faster than the entropy's weight falls, and picks then fail.
        self.cap = nn.Hardtanh(-6, float(np.log(widest)))
        nn.init.zeros_(self.log_spread.weight)
        nn.init.constant_(self.log_spread.bias, np.log(SPREAD))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Logits (B, N) of choosing each grasp, and the `trunk`'s input (B, N, width) for each."""
        if not self.config["informed"]:
            own = torch.arange(batch["state"].shape[1], device=batch["state"].device) < POSTURE
            batch = batch | {"traits": 0 * batch["traits"], "state": batch["state"] * own}
        each, every = self.encoder(batch)
        if self.config["chooses"]:
            logits = self.chooser(each + self.rivals(every)[:, None])[..., 0]
        else:
            logits = -distance_from_tool(batch["poses"])
            each = every[:, None].expand(-1, logits.shape[1], -1)
        return logits.masked_fill(batch["mask"] == 0, -1e4), each

    def infer(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        """For each grasp of one observation: its logit, and its action's mean and spread."""
        logits, each = self(dict(zip(INPUTS, inputs, strict=True)))
        latent = self.trunk(each[0])
        return logits[0], self.mean(latent), self.cap(self.log_spread(latent)).exp()

    def act(self, observation: dict[str, Array], noise: Array | None = None) -> Action:
        return act(self.config, self.on_arrays, observation, noise)


def distance_from_tool(poses: Tensor) -> Tensor:
    """GAP-RL's Equation 1, for `poses` (..., 3, 4) in the tool frame."""
    trace = poses.diagonal(dim1=-2, dim2=-1).sum(-1)
    return poses[..., 3].norm(dim=-1) + 1 - (1 + trace).clamp(min=0).sqrt() / 2
