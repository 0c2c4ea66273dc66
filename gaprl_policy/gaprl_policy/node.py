"""The policy node: grasps in, Cartesian commands out."""

from gaprl_core.ros import topics
from gaprl_core.ros.conversions import command_to_msg, detection_from_msg, state_from_msg
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import run_node
from gaprl_core.ros.stage import StageNode
from gaprl_msgs.msg import CartesianCommand, GraspArray, PickState
from gaprl_policy.actor import POLICY
from gaprl_policy.stage import PolicyStage


class PolicyNode(StageNode):
    def __init__(self) -> None:
        super().__init__("gaprl_policy")
        self._stage = PolicyStage(self.profile, self.kinematics)
        self._stage.warm_up()
        learned = self._stage.name == "ggn"
        weights = POLICY.identity(self.profile.policy.weights) if learned else None
        self.note(policy=self._stage.name, weights=weights)

        self._commands = self.publisher(CartesianCommand, topics.COMMAND)
        self._picks = Inbox(self, PickState, topics.PICK_STATE, topics.NEWEST)
        self.create_subscription(GraspArray, topics.GRASPS, self._on_grasps, topics.NEWEST)
        self._timer = self.every(1 / self.profile.policy.rate, self._step, wall=False)

    def _on_grasps(self, grasps: GraspArray) -> None:
        if (frame := grasps.header.frame_id) != self.profile.arm.base_frame:
            return self.warn(f"ignoring grasps in '{frame}'; give every node the same profile")
        self._stage.on_detection(detection_from_msg(grasps))
        if self._stage.is_due(self.now()):
            self._timer.reset()
            self._step()

    def _step(self) -> None:
        stage, frame = self._stage, self.profile.arm.base_frame
        for sample in self.joints.take():
            stage.on_joints(sample)
        for state in self._picks.take():
            stage.on_pick(state_from_msg(state))
        if (command := stage.step(self.now())) is not None:
            self._commands.publish(command_to_msg(command, frame, stage.name))
            self.health.counts["commands"] += 1


def main() -> None:
    run_node(PolicyNode)


if __name__ == "__main__":
    main()
