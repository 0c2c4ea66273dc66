"""Named changes to a profile."""

from typing import Literal

from gaprl_core.profile import Profile
from gaprl_policy.actor import POLICY

Preset = Literal["default", "paper"]


def with_preset(profile: Profile, preset: Preset) -> Profile:
    """`paper` is GAP-RL's. Its grasps keep no ids and have no velocity, so its finish is blind."""
    if preset == "default":
        return profile
    return profile.changed(
        perception={"tracking": False, "grasps": 40},
        policy={
            "weights": POLICY.shipped.with_stem("paper"),
            "rate": 5,
            "eager": False,
            "velocity": False,
            "axis_speed": 0.05,
            "axis_turn_rate": 0.25,
        },
    )
