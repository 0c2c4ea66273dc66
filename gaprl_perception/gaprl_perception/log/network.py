"""LoG's network."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gaprl_core.networks import Network
from gaprl_perception.log import DETECTOR
from gaprl_perception.log.anchors import ORIENTATIONS, UNITS
from gaprl_perception.log.calibration import IDENTITY
from gaprl_perception.log.regions import CHANNELS, CONTEXT, GRID


class LocalGraspNet(Network):
    kind, shipped = DETECTOR.kind, DETECTOR.shipped

    def __init__(
        self, channels: int = 24, hidden: int = 384, calibration: Sequence[float] = IDENTITY
    ) -> None:
        super().__init__()
        self.config = {"channels": channels, "hidden": hidden, "calibration": tuple(calibration)}
        self.backbone = nn.Sequential(
            nn.Conv2d(CHANNELS, channels, 4, 2, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(channels, 2 * channels, 3, 2, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(2 * channels, 4 * channels, 3, 2, 1),
            nn.ReLU(inplace=True),
        )
        self.shape = nn.Linear(4 * channels * (GRID // 8) ** 2, hidden)
        self.context = nn.Linear(CONTEXT, hidden)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(hidden),
                nn.Linear(hidden, hidden),
                nn.ReLU(),
                nn.Linear(hidden, hidden),
            )
            for _ in range(2)
        )
        self.heads = nn.Sequential(
            nn.LayerNorm(hidden), nn.ReLU(), nn.Linear(hidden, len(UNITS) * len(ORIENTATIONS))
        )
        for layer in (*list(self.backbone)[::2], self.shape):
            nn.init.kaiming_normal_(layer.get_parameter("weight"))
        self.to(memory_format=torch.channels_last)

    def forward(self, pillars: Tensor, context: Tensor) -> Tensor:
        """Outputs (K, 5, orientations) as `anchors` lays them out, with the score as a logit."""
        maps = self.backbone(pillars.permute(0, 3, 1, 2))
        features = self.shape(maps.permute(0, 2, 3, 1).flatten(1)) + self.context(context)
        for block in self.blocks:
            features = features + block(features)
        outputs: Tensor = self.heads(features)
        return outputs.view(-1, len(UNITS), len(ORIENTATIONS))
