"""The policy stage: detections in, Cartesian commands out."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gaprl_core.grasps import GraspSet, nearest_turn
from gaprl_core.joints import JointHistory
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import (
    COMMITTED,
    CartesianCommand,
    Detection,
    JointSample,
    Phase,
    PickState,
)
from gaprl_core.poses import transform
from gaprl_core.prediction import Target
from gaprl_core.profile import Profile
from gaprl_policy.actor import POLICY, act
from gaprl_policy.baselines import heuristic, predictive
from gaprl_policy.observation import Action, Situation, observe
from gaprl_policy.reach import Reach

Actor = Callable[[Situation], Action | None]
"""One that returns None will call `PolicyStage.command` later."""

_FINISHING = (Phase.MOVE_FORWARD, *COMMITTED)


class PolicyStage:
    def __init__(
        self, profile: Profile, kinematics: Kinematics, actor: Actor | None = None
    ) -> None:
        self.name = profile.policy.name
        self._actor, self._kinematics = actor or _named_actor(profile), kinematics
        self._profile = profile
        self._reset()

    def _reset(self) -> None:
        self._reach = Reach(self._profile, self._kinematics)
        self._joints = JointHistory()
        self._pick = PickState(0.0, 0, Phase.IDLE)
        self._detection: Detection | None = None
        self._chosen: int | None = None
        self._hurried = -math.inf

    def warm_up(self) -> None:
        """Compile the kernels, by approaching a made-up grasp."""
        view = np.array(self._profile.arm.view)
        pose = self._kinematics.base_from_tool(view)
        grasps = GraspSet(pose[None], np.array([0.05]), np.ones(1), np.zeros(1, int))
        self.on_joints(JointSample(0.0, view, 0.0))
        self.on_detection(Detection(0.0, grasps, Target(0, pose[:3, 3], np.zeros(6))))
        self.step(0.0)
        self._reset()

    def on_joints(self, sample: JointSample) -> None:
        self._joints.add(sample)

    def on_pick(self, state: PickState) -> None:
        if state.pick != self._pick.pick and self._detection:
            # The last pick's target may not be this one's.
            self._detection = replace(self._detection, target=None)
        self._pick = state

    def on_detection(self, detection: Detection) -> None:
        if detection.target and not self._profile.policy.velocity:
            still = Target(detection.target.id, detection.target.position, np.zeros(6))
            detection = replace(detection, target=still)
        self._detection = detection

    def is_due(self, now: float) -> bool:
        """Whether to act at once on grasps that have just come, unless others have only just."""
        policy = self._profile.policy
        if due := policy.eager and abs(now - self._hurried) >= 0.25 / policy.rate:
            self._hurried = now
        return due

    def step(self, now: float) -> CartesianCommand | None:
        """None until joint states have come."""
        if (joints := self._joints.latest) is None:
            return None
        seen = self._detection
        if seen is None or seen.target is None:
            return CartesianCommand(now, seen.stamp if seen else -math.inf, np.zeros(6))
        base_from_tool = self._kinematics.base_from_tool(joints.arm)
        motion = seen.target.motion(now - seen.stamp)
        grasps = seen.grasps.take(slice(self._profile.perception.grasps)).transformed(motion)
        grasps = replace(grasps, poses=nearest_turn(grasps.poses, base_from_tool))
        target = seen.target.after(now - seen.stamp)
        if self._pick.phase in _FINISHING or not len(grasps):
            # The sequence is steering, and wants only news of the target and of its own grasp.
            rows = np.flatnonzero(grasps.ids == self._chosen)
            grasp = grasps[rows[0]] if len(rows) else None
            return CartesianCommand(now, seen.stamp, np.zeros(6), grasp, target, grasp is not None)
        situation = Situation(
            now,
            seen.stamp,
            base_from_tool,
            base_from_tool[2, 3] - self._profile.workspace.support,
            self._reach.prefer(now, grasps, joints.arm),
            target,
            self._chosen,
            1 / self._profile.policy.rate,
            transform(motion, seen.points),
        )
        action = self._actor(situation)
        return None if action is None else self.command(situation, action)

    def command(self, situation: Situation, action: Action) -> CartesianCommand:
        grasp, motion = situation.grasps[action["grasp"]], action["motion"]
        self._chosen = grasp.id
        bounds = self._profile.policy.bounds
        twist = motion[:6].clip(-bounds, bounds).reshape(2, 3) @ situation.base_from_tool[:3, :3].T
        stamps = situation.stamp, situation.depth_stamp
        return CartesianCommand(
            *stamps, twist.ravel(), grasp, situation.target, bool(motion[6] > 0)
        )


def _named_actor(profile: Profile) -> Actor:
    if profile.policy.name != "ggn":
        return {"heuristic": heuristic, "predictive": predictive}[profile.policy.name]
    config, run = POLICY.load(profile.policy.weights)
    return lambda situation: act(config, run, observe(situation, len(situation.grasps)))
