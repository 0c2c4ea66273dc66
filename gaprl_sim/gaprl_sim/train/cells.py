"""The cells and episodes that the policy is trained in, each drawn at random."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from gaprl_core.body import Body
from gaprl_core.kinematics import Kinematics
from gaprl_core.poses import exp_rotation, make_pose, quaternion_of
from gaprl_core.profile import Profile
from gaprl_sim.episodes import Episode, Scenario
from gaprl_sim.item import Item
from gaprl_sim.simulation import URDF

_MOTIONS = {
    # The share of episodes, and the range of speeds in m/s.
    "conveyor": (0.36, (0.04, 0.28)),
    None: (0.3, None),
    "turntable": (0.05, None),
    "conveyor_turntable": (0.05, (0.02, 0.08)),
    "path": (0.14, (0.04, 0.14)),
    "handover": (0.1, None),
}
_SCANNED, _CLUTTERED = 0.2, 0.1
"""Shares of the episodes."""
_TRIES = 20


def training_trial(scans: Sequence[Item], profile: Profile, index: int) -> tuple[Profile, Episode]:
    rng = np.random.default_rng(index)
    motion = list(_MOTIONS)[rng.choice(len(_MOTIONS), p=[row[0] for row in _MOTIONS.values()])]
    speeds, by_hand = _MOTIONS[motion][1], motion == "handover"
    speed = rng.uniform(*speeds) if speeds else None
    clutter = 2 * (rng.random() < _CLUTTERED and not by_hand)
    episode = Scenario(motion=motion, speed=speed, training=True, clutter=clutter).episode(index)
    if scans and rng.random() < _SCANNED and not by_hand:
        item = scans[int(rng.integers(len(scans)))]
        episode = replace(episode, item=replace(item, mass=item.mass * rng.uniform(0.5, 1.5)))
    cells = (_cell(profile, 1.5 * (speed or 0), rng) for _ in range(_TRIES))
    cell = next(filter(_has_room, cells), profile).changed(perception={"handover": by_hand})
    return cell, replace(
        episode, latency=rng.uniform(0.03, 0.1), command_delay=rng.uniform(0.004, 0.02)
    )


def _cell(profile: Profile, slowest: float, rng: Generator) -> Profile:
    """With another camera mount, support height, bearing of the view, and speed limit."""
    mount = profile.calibration.pose @ make_pose(
        rng.uniform(-0.02, 0.02, 3), exp_rotation(rng.uniform(-0.07, 0.07, 3))
    )
    view = np.array(profile.arm.view)
    view[[0, -1]] += rng.uniform(-1, 1, 2) * (0.2, 0.5)
    speed = max(rng.uniform(0.2, 0.9), slowest)
    return profile.changed(
        arm={"view": view.tolist()},
        calibration={
            "position": mount[:3, 3].tolist(),
            "quaternion": quaternion_of(mount).tolist(),
        },
        workspace={"support": profile.workspace.support + rng.uniform(-0.05, 0.04)},
        limits={"speed": min(speed, profile.limits.speed)},
    )


def _has_room(profile: Profile) -> bool:
    """Some mounts put the camera too close to the wrist."""
    kinematics = Kinematics(URDF, profile.arm)
    return Body(profile, kinematics).room(kinematics.posture(np.array(profile.arm.view))) > 0.003
