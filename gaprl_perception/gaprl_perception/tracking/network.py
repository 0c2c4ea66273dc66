"""The target-referenced tracker's network: it describes grasps, matches them and refines them."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from gaprl_core.networks import Network

MEMORY = 5
"""Frames."""
_TEMPERATURE = 0.1
_REACH = 0.05
"""m: the unit of positions."""


class ReferenceNet(Network):
    kind = "tracker"
    shipped = Path(__file__).parents[1] / "weights" / "tracker.safetensors"

    def __init__(self, channels: int = 64) -> None:
        super().__init__()
        self.config = {"channels": channels}
        self.points = _mlp(3, channels // 2, channels)
        self.shape = _mlp(2 * channels + 6, 2 * channels, channels)
        self.pose = _mlp(9, channels, channels)
        self.within, self.across = _Attention(channels), _Attention(channels)
        self.nearness = nn.Parameter(torch.ones(2))
        self.token = _mlp(3 * channels + 18, 4 * channels, channels)
        self.recall = nn.ModuleList(_Attention(channels) for _ in range(2))
        self.head = _mlp(channels, 2 * channels, 9)
        nn.init.zeros_(self.head[-1].get_parameter("weight"))
        nn.init.zeros_(self.head[-1].get_parameter("bias"))

    def describe(self, groups: Tensor, poses: Tensor, eye: Tensor) -> Tensor:
        """Features (N, C) of the points (N, P, 3) in the cylinders of grasps at `poses`."""
        points = self.points(groups / (_REACH / 2))
        ray = functional.normalize(poses[:, :3, 3] - eye, dim=1)
        ray, up = (ray[:, None] @ poses[:, :3, :3])[:, 0], poses[:, 2, :3]
        features: Tensor = self.shape(torch.cat([points.amax(1), points.mean(1), ray, up], 1))
        return features

    def match(self, first: Tensor, poses: Tensor, features: Tensor, grasps: Tensor) -> Tensor:
        """Logits (N, M) that N targets, last at `poses`, are each of M detected `grasps`."""
        a, b = first + self.pose(_code(poses)), features + self.pose(_code(grasps))
        a, b = self.within(a, a), self.within(b, b)
        a, b = self.across(a, b), self.across(b, a)
        alike = functional.normalize(a, dim=1) @ functional.normalize(b, dim=1).T / _TEMPERATURE
        gaps = torch.cdist(poses[:, :3, 3], grasps[:, :3, 3]) / (_REACH / 4)
        x, y, z = (poses[:, :3, k] @ grasps[:, :3, k].T for k in range(3))
        return alike - self.nearness[0] * gaps + self.nearness[1] * ((x + y).abs() + z)

    def refine(self, first: Tensor, poses: Tensor, features: Tensor, earlier: Tensor) -> Tensor:
        """Better `poses` (N, 4, 4), from a memory of two grasps a frame, oldest frame first.

        Those have `features` (N, MEMORY, 2, C), and were at `earlier` (N, MEMORY, 2, 4, 4).
        """
        codes = _code(torch.linalg.inv(poses)[:, None, None] @ earlier).flatten(2)
        tokens = self.token(
            torch.cat([first[:, None].expand(-1, MEMORY, -1), features.flatten(2), codes], 2)
        )
        ages, rates = (torch.arange(n, device=poses.device) for n in (MEMORY, first.shape[1] // 2))
        phases = ages[:, None] * 0.9**rates
        tokens = tokens + 0.3 * torch.cat([phases.sin(), phases.cos()], 1)
        for layer in self.recall:
            tokens = layer(tokens, tokens)
        shift, x, y = (0.2 * self.head(tokens[:, -1])).split(3, 1)
        step = torch.eye(4, device=poses.device).repeat(len(poses), 1, 1)
        x, y = functional.normalize(x + step[:, :3, 0], dim=1), y + step[:, :3, 1]
        z = functional.normalize(torch.linalg.cross(x, y), dim=1)
        step[:, :3] = torch.stack([x, torch.linalg.cross(z, x), z, _REACH * shift], 2)
        return poses @ step


class _Attention(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(channels)
        self.attention = nn.MultiheadAttention(channels, 4, batch_first=True)
        self.mlp = _mlp(channels, 2 * channels, channels)

    def forward(self, tokens: Tensor, sources: Tensor) -> Tensor:
        sources = self.norm(sources)
        tokens = tokens + self.attention(self.norm(tokens), sources, sources, need_weights=False)[0]
        mixed: Tensor = self.mlp(tokens)
        return tokens + mixed


def _mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, outputs)
    )


def _code(poses: Tensor) -> Tensor:
    """(..., 9): the position, and two axes."""
    return torch.cat([poses[..., :3, 3] / _REACH, poses[..., :3, 0], poses[..., :3, 1]], -1)
