"""GraspGroupNet, and the other ways of showing grasps to a policy that GAP-RL compares it with."""

from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn

from gaprl_policy.observation import STATE, TRAITS

Kind = Literal["ggn", "keypoints", "poses", "pointnet", "points"]
Batch = dict[str, Tensor]

_SIGMA = 0.085 / 6
"""m: the spread of the Gaussian points."""
_SHAPE = 32
_SCALES = (0.02, 0.08, 0.4)
"""m. A position is given at each, so that both millimetres and half a metre show."""


def mlp(*sizes: int) -> nn.Sequential:
    layers = ((nn.Linear(a, b), nn.LayerNorm(b), nn.SiLU()) for a, b in pairwise(sizes))
    return nn.Sequential(*(part for layer in layers for part in layer))


class Encoder(nn.Module):
    """Encodes each element of a set, and then pools them. `kind` says what the elements are:

    - `ggn`: grasps. Each moves one stored set of Gaussian `points`, which are pooled as a group.
    - `keypoints`: likewise, with points on the gripper's outline (EARL).
    - `poses`: grasps, as a position and two axes (GAMMA).
    - `pointnet`: the Gaussian points of all grasps, ungrouped.
    - `points`: points on the object, and no grasps (GA-DDPG).
    """

    template: Tensor

    def __init__(self, kind: Kind, points: int, width: int) -> None:
        super().__init__()
        self._kind = kind
        template = _outline(points) / _SIGMA if kind == "keypoints" else torch.randn(points, 3)
        self.register_buffer("template", template)
        shape = {"ggn": _SHAPE, "keypoints": _SHAPE, "poses": 6}.get(kind, 0)
        if shape == _SHAPE:
            self.points = nn.Sequential(nn.Linear(3, 16), nn.ReLU(), nn.Linear(16, _SHAPE))
        self.element = mlp(shape + 3 * len(_SCALES) + TRAITS + STATE, width, width)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Features of each element (B, M, width), and of the set (B, width) without its padding."""
        positions, features, real = self._elements(batch)
        places = [torch.tanh(positions / scale) for scale in _SCALES]
        states = batch["state"][real.nonzero()[:, 0]]
        encoded = self.element(torch.cat([features, *places, states], -1))
        # No feature is this low, so the padding is never pooled.
        each = encoded.new_full((*real.shape, encoded.shape[1]), -1.0).index_put((real,), encoded)
        return each, each.max(1).values

    def _elements(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Their positions (E, 3) in m, what else is known of them, and their mask (B, M).

        Padding is left out, as it is often most of a batch.
        """
        if self._kind == "points":
            cloud, traits = batch["cloud"], batch["traits"][:, 0]
            velocity = traits * (torch.arange(TRAITS, device=traits.device) < 3)
            real = torch.ones_like(cloud[..., 0], dtype=torch.bool)
            return cloud[real], velocity.repeat_interleave(cloud.shape[1], 0), real
        real = batch["mask"] != 0
        poses, traits = batch["poses"][real], batch["traits"][real]
        turns, centres = poses[..., :3], poses[..., 3]
        if self._kind == "poses":
            return centres, torch.cat([turns[..., ::2].flatten(1), traits], -1), real
        # Relative to their group's centre, in standard deviations.
        groups = self.template @ turns.mT
        if self._kind == "pointnet":
            points, count = (groups * _SIGMA + centres[:, None]).flatten(0, 1), len(self.template)
            return points, traits.repeat_interleave(count, 0), real.repeat_interleave(count, 1)
        return centres, torch.cat([self.points(groups).max(1).values, traits], -1), real


def _outline(count: int) -> Tensor:
    """(count, 3) m: round a rectangle between the open fingers."""
    angles = torch.arange(count) * 2 * torch.pi / count
    ring = torch.stack([angles.cos(), 0 * angles, angles.sin()], 1)
    return ring / ring.abs().amax(1, keepdim=True) * torch.tensor([0.0425, 0.0, 0.02125])
