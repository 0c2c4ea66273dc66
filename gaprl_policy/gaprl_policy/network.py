"""GraspGroupNet, which encodes grasps as Gaussian points, and the actor on top of it."""

from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn

from gaprl_core.networks import Network
from gaprl_core.poses import Array
from gaprl_policy.observation import STATE, TRAITS, Action

_POINT_FEATURES = 32
_SCALES = (0.02, 0.08, 0.4)
"""m. A group's centre is given at each, so that both millimetres and half a metre show."""


def _mlp(*sizes: int) -> nn.Sequential:
    layers = ((nn.Linear(a, b), nn.LayerNorm(b), nn.SiLU()) for a, b in pairwise(sizes))
    return nn.Sequential(*(part for layer in layers for part in layer))


class GraspGroupNet(nn.Module):
    """Each grasp moves one stored set of Gaussian points, and its points are pooled as a group."""

    gaussian: Tensor

    def __init__(self, points: int, width: int) -> None:
        super().__init__()
        self.register_buffer("gaussian", torch.randn(points, 3))
        self.points = nn.Sequential(nn.Linear(3, 16), nn.ReLU(), nn.Linear(16, _POINT_FEATURES))
        self.group = _mlp(_POINT_FEATURES + 3 * len(_SCALES) + TRAITS + STATE, width, width)

    def forward(
        self, poses: Tensor, traits: Tensor, mask: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Features of each grasp (B, N, width), and of the set (B, width) without its padding."""
        # Points are taken relative to their group's centre, in standard deviations.
        shapes = self.points(self.gaussian @ poses[..., :3].mT).max(2).values
        centres = [torch.tanh(poses[..., 3] / scale) for scale in _SCALES]
        states = state[:, None].expand(-1, poses.shape[1], -1)
        each = self.group(torch.cat([shapes, *centres, traits, states], -1))
        return each, each.masked_fill(mask[..., None] == 0, -1.0).max(1).values


class PolicyNet(Network):
    """For every grasp: how much it is preferred, and the action that would go to it."""

    kind = "policy"
    shipped = Path(__file__).parent / "weights" / "policy.safetensors"

    def __init__(self, points: int = 20, width: int = 128) -> None:
        super().__init__()
        self.config = {"points": points, "width": width}
        self.encoder = GraspGroupNet(points, width)
        self.rivals = nn.Linear(width, width)
        self.chooser = nn.Sequential(_mlp(width, width // 2), nn.Linear(width // 2, 1))
        self.actor = nn.Sequential(_mlp(width, width, width), nn.Linear(width, 7))

    def forward(
        self, poses: Tensor, traits: Tensor, mask: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits (B, N) of choosing each grasp, and the motion (B, N, 7) for each."""
        each, every = self.encoder(poses, traits, mask, state)
        logits = self.chooser(each + self.rivals(every)[:, None])[..., 0]
        return logits.masked_fill(mask == 0, -1e4), self.actor(each)

    @torch.inference_mode()
    def act(self, observation: dict[str, Array]) -> Action:
        logits, motions = self(**{k: torch.from_numpy(v)[None] for k, v in observation.items()})
        row = int(logits.argmax())
        return {"grasp": row, "motion": motions[0, row].clamp(-1, 1).numpy()}
