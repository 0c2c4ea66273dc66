"""The policy stage: detections in, Cartesian commands out."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gaprl_core.grasps import nearest_turn
from gaprl_core.joints import JointHistory
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import CartesianCommand, Detection, JointSample, Phase, PickState
from gaprl_core.profile import Profile
from gaprl_policy.network import PolicyNet
from gaprl_policy.observation import GRASPS, TWIST_UNITS, Action, Situation, observe
from gaprl_policy.reach import Reach

Actor = Callable[[Situation], Action | None]
"""One that returns None will call `PolicyStage.command` later."""

_FINISHING = (Phase.MOVE_FORWARD, Phase.GRASP, Phase.RETRACT)


class PolicyStage:
    name = "ggn"

    def __init__(
        self, profile: Profile, kinematics: Kinematics, actor: Actor | None = None
    ) -> None:
        if actor is None:
            network = PolicyNet.load(profile.policy.weights)
            actor = lambda situation: network.act(observe(situation))  # noqa: E731
        self._actor, self._kinematics = actor, kinematics
        self._support = profile.workspace.support
        self._reach = Reach(profile, kinematics)
        self._joints = JointHistory()
        self._pick = PickState(0.0, 0, Phase.IDLE)
        self._detection: Detection | None = None
        self._chosen: int | None = None

    def on_joints(self, sample: JointSample) -> None:
        self._joints.add(sample)

    def on_pick(self, state: PickState) -> None:
        if state.pick != self._pick.pick and self._detection:
            # The last pick's target may not be this one's.
            self._detection = replace(self._detection, target=None)
        self._pick = state

    def on_detection(self, detection: Detection) -> None:
        self._detection = detection

    def step(self, now: float) -> CartesianCommand | None:
        """None until joint states have come."""
        if (joints := self._joints.latest) is None:
            return None
        seen = self._detection
        if seen is None or seen.target is None:
            return CartesianCommand(now, seen.stamp if seen else -math.inf, np.zeros(6))
        base_from_tool = self._kinematics.base_from_tool(joints.arm)
        grasps = seen.grasps.take(slice(GRASPS)).transformed(seen.target.motion(now - seen.stamp))
        grasps = replace(grasps, poses=nearest_turn(grasps.poses, base_from_tool))
        target = seen.target.after(now - seen.stamp)
        if self._pick.phase in _FINISHING or not len(grasps):
            # The sequence is steering, and wants only news of the target and of its own grasp.
            rows = np.flatnonzero(grasps.ids == self._chosen)
            grasp = grasps[rows[0]] if len(rows) else None
            return CartesianCommand(now, seen.stamp, np.zeros(6), grasp, target, grasp is not None)
        grasps = self._reach.prefer(now, grasps, joints.arm)
        height = base_from_tool[2, 3] - self._support
        situation = Situation(now, seen.stamp, base_from_tool, height, grasps, target, self._chosen)
        action = self._actor(situation)
        return None if action is None else self.command(situation, action)

    def command(self, situation: Situation, action: Action) -> CartesianCommand:
        grasp, motion = situation.grasps[action["grasp"]], action["motion"]
        self._chosen = grasp.id
        twist = (motion[:6] * TWIST_UNITS).reshape(2, 3) @ situation.base_from_tool[:3, :3].T
        stamps = situation.stamp, situation.depth_stamp
        return CartesianCommand(
            *stamps, twist.ravel(), grasp, situation.target, bool(motion[6] > 0)
        )
