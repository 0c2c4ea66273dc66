"""Where the arm stands, read from its driver."""

from pathlib import Path

import numpy as np

from gaprl_bringup.ros.client import PATIENCE, joined
from gaprl_bringup.ros.survey import running_profile, statuses
from gaprl_core.errors import GaprlError, InputError
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import JointSample
from gaprl_core.profile import Profile, load_profile
from gaprl_core.ros.stage import StageNode

_WATCH = 0.4
"""s for which it must stand."""
_STILL = 0.002
"""rad."""


def read_pose(path: Path | None, namespace: str) -> tuple[Path, Profile, Kinematics, JointSample]:
    with joined(namespace) as name:
        if (path := path or running_profile(statuses(name))) is None:
            raise InputError("no running node names a profile on this host; give --profile")
        node = StageNode(name, load_profile(path), PATIENCE)
        if not node.wait_for(node.joints.take, PATIENCE):
            raise GaprlError(node.joints.lack)
        node.pause(_WATCH)
        samples = node.joints.take()
    if not samples or np.ptp([sample.arm for sample in samples], axis=0).max() > _STILL:
        raise GaprlError("the arm is moving, or its joint states are; let it stand, and try again")
    return path, node.profile, node.kinematics, samples[-1]
