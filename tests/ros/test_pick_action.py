"""The real controller node over DDS, with an arm that goes exactly where it is told."""

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point, PointStamped, PoseStamped
from rclpy.action import ActionClient
from rosgraph_msgs.msg import Clock

from gaprl_control.node import ControllerNode
from gaprl_core.grasps import Grasp
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import CartesianCommand, JointSample
from gaprl_core.prediction import Target
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import command_to_msg, make_header, time_to_msg
from gaprl_msgs import msg
from gaprl_msgs.action import Pick
from gaprl_sim.ros.drivers import Drivers
from gaprl_sim.ros.pick_call import PickCall
from gaprl_sim.simulation import URDF

OBJECT_WIDTH = 0.04


class Cell:
    """Its policy engages on an object that lies just ahead of the fingers, if it `sees` it."""

    def __init__(self, graph):
        self.graph, node = graph, graph.node
        self.profile = profile = node.profile
        self.drivers = Drivers(node, URDF)
        graph.add(ControllerNode())
        self.clock = node.create_publisher(Clock, topics.CLOCK, 1)
        self.commands = node.create_publisher(msg.CartesianCommand, topics.COMMAND, 1)
        self.states = graph.listen(msg.PickState, topics.PICK_STATE)
        self.client = ActionClient(node, Pick, topics.PICK)
        self.ticks, self.sees, self.frame = 1000, False, profile.arm.base_frame
        self.arm, self.gap, self.setpoints = np.array(profile.arm.view), profile.gripper.opening, 0
        pose = Kinematics(URDF, profile.arm).base_from_tool(self.arm)
        pose[2, 3] -= 0.02
        self.grasp, self.target = Grasp(pose, 0.06, 1.0), Target(1, pose[:3, 3], np.zeros(6))
        graph.until(lambda: self.states and self.client.server_is_ready(), self.publish)

    def publish(self):
        self.ticks += 1
        now = self.ticks * 0.008
        joints = JointSample(now, self.arm, self.profile.gripper.position_for(self.gap))
        self.drivers.publish(joints, None)
        seen = (self.grasp, self.target, True) if self.sees else ()
        command = CartesianCommand(now, now, np.zeros(6), *seen)
        self.commands.publish(command_to_msg(command, self.frame, "test"))
        self.clock.publish(Clock(clock=time_to_msg(now)))
        return time_to_msg(now)

    def run_until(self, done):
        for _ in range(2000):
            if result := done():
                return result
            now = self.publish()
            self.graph.until(lambda now=now: self.states[-1].header.stamp == now)
            if (setpoint := self.drivers.take_setpoint()) is not None:
                self.setpoints += 1
                self.arm = setpoint.arm
                closing = self.profile.gripper.gap_at(setpoint.gripper) - self.gap
                self.gap = max(self.gap + np.clip(closing, -0.0012, 0.0012), OBJECT_WIDTH)
        pytest.fail(f"still in {self.states[-1]}")

    def pick(self, **goal):
        call = PickCall(self.client, Pick.Goal(**goal))
        self.graph.until(lambda: call.begun)
        return call

    def ending(self, call):
        response = self.run_until(lambda: call.response)
        return response.status, response.result.reason


@pytest.fixture
def cell(graph):
    return Cell(graph)


def point(x, y, z, frame="base_link"):
    return [PointStamped(header=make_header(0, frame), point=Point(x=x, y=y, z=z))]


def test_a_pick_reports_its_phases_and_succeeds(cell):
    cell.sees = True
    call = cell.pick(target_point=point(0.55, 0.0, 0.3))
    assert cell.ending(call) == (GoalStatus.STATUS_SUCCEEDED, "picked")
    assert (call.response.result.attempts, call.response.result.holding) == (1, True)
    phases = [feedback.phase for feedback in call.feedback]
    assert phases[0] == "search"
    assert phases.index("move_forward") < phases.index("grasp") < phases.index("retract")
    assert cell.states[-1].target_point[0].x == 0.55


def test_a_cancelled_pick_stops_and_another_can_follow(cell):
    for number in (1, 2):
        call = cell.pick()
        cell.run_until(lambda streamed=cell.setpoints: cell.setpoints > streamed + 5)
        cell.graph.until(call.cancel().done)
        assert cell.ending(call) == (GoalStatus.STATUS_CANCELED, "cancelled")
        assert (cell.states[-1].pick, cell.states[-1].phase) == (number, "idle")


def test_a_second_goal_is_refused_and_the_first_goes_on(cell):
    first = cell.pick()
    assert cell.ending(cell.pick()) == (GoalStatus.STATUS_ABORTED, "busy")
    cell.sees = True
    assert cell.ending(first) == (GoalStatus.STATUS_SUCCEEDED, "picked")


def test_a_goal_that_cannot_be_met_is_refused_with_a_remedy(cell):
    for goal, reason in [
        ({"place_pose": [PoseStamped()]}, "place_unsupported"),
        ({"target_point": point(0.55, 0.0, 0.1, "camera_link")}, "bad_target"),
        ({"target_point": point(550.0, 0.0, 100.0)}, "bad_target"),
        ({"target_point": point(0.55, np.nan, 0.1)}, "bad_target"),
    ]:
        call = cell.pick(**goal)
        assert cell.ending(call) == (GoalStatus.STATUS_ABORTED, reason)
        assert next(iter(goal)) in call.response.result.message
    assert (cell.states[-1].pick, cell.setpoints) == (0, 0)


def test_commands_in_another_frame_move_nothing(cell):
    cell.sees, cell.frame = True, "base"
    cell.run_until(lambda start=cell.ticks: cell.ticks > start + 2)
    assert cell.ending(cell.pick()) == (GoalStatus.STATUS_ABORTED, "stale_commands")
    assert cell.setpoints == 0
