"""Assembles the stages from a profile, and runs them together without ROS."""

from gaprl_control.controller import Controller
from gaprl_core.camera import DepthFrame
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import Detection, JointSample, Setpoint
from gaprl_core.profile import Profile
from gaprl_perception.stage import PerceptionStage
from gaprl_policy.stage import Actor, PolicyStage


class Stack:
    """The loop that the benchmarks and the environment share. It wires what the nodes wire."""

    def __init__(self, profile: Profile, urdf: str, actor: Actor | None = None) -> None:
        """`actor` stands in for the learned policy."""
        self.kinematics = kinematics = Kinematics(urdf, profile.arm)
        self.perception = PerceptionStage(profile, kinematics)
        self.policy = PolicyStage(profile, kinematics, actor)
        self.controller = Controller(profile, kinematics)
        self.detection: Detection | None = None
        self._policy_period = 1 / profile.policy.rate
        self._policy_due = 0.0

    def tick(self, now: float, joints: JointSample, frame: DepthFrame | None) -> Setpoint | None:
        """One control period, given the newest joint positions and any image that has arrived."""
        for stage in (self.perception, self.policy, self.controller):
            stage.on_joints(joints)
        state = self.controller.state(now)
        self.perception.on_pick(state)
        self.policy.on_pick(state)
        if frame is not None and (detection := self.perceive(frame)) is not None:
            self.detection = detection
            self.policy.on_detection(detection)
            if self.policy.is_due(now):
                self._policy_due = now
        if now >= self._policy_due - 1e-9:
            self._policy_due = now + self._policy_period
            if (command := self.policy.step(now)) is not None:
                self.controller.on_command(command)
        return self.controller.tick(now)

    def perceive(self, frame: DepthFrame) -> Detection | None:
        return self.perception.process(frame)
