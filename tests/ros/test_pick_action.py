"""The `Pick` action, over DDS."""

import numpy as np
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point, PointStamped, PoseStamped

from gaprl_core.poses import quaternion_of
from gaprl_core.ros.conversions import make_header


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
        ({"place_pose": [PoseStamped()]}, "bad_place"),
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


def test_a_pick_can_end_at_a_given_pose(cell):
    cell.sees, place = True, PoseStamped(header=make_header(0, "base_link"))
    place.pose.position = Point(x=0.5, y=0.1, z=0.45)
    q = place.pose.orientation
    q.x, q.y, q.z, q.w = quaternion_of(cell.grasp.pose).tolist()
    call = cell.pick(place_pose=[place])
    cell.run_until(lambda: cell.states[-1].phase == "release")
    tool = cell.controller.kinematics.base_from_tool(cell.arm)[:3, 3]
    np.testing.assert_allclose(tool, (0.5, 0.1, 0.45), atol=0.003)
    assert cell.ending(call) == (GoalStatus.STATUS_SUCCEEDED, "placed")
