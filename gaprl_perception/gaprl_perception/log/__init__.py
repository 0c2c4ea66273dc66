"""LoG, the local grasp detector."""

from pathlib import Path

from gaprl_core.inference import Model

DETECTOR = Model(
    "detector",
    Path(__file__).parents[1] / "weights" / "detector.safetensors",
    "gaprl_perception.log.network:LocalGraspNet",
    ("channels", "hidden"),
)
