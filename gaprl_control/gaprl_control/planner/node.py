"""The planner node: it serves the controller's requests for paths."""

import numpy as np

from gaprl_core.ros import topics
from gaprl_core.ros.process import CellNode, run_node
from gaprl_core.ros.stage import await_urdf
from gaprl_msgs.srv import Plan


class PlannerNode(CellNode):
    def __init__(self) -> None:
        super().__init__("gaprl_planner")
        if self.profile.moveit.package:
            from gaprl_control.planner.moveit import MoveItPlanner

            self._planner = MoveItPlanner(self.profile, await_urdf(self))
            self.create_service(Plan, topics.PLAN, self._plan)

    def run(self) -> None:
        """Ends at once if there is nothing to plan with, so that a launch file need not know."""
        if self.profile.moveit.package:
            super().run()

    def _plan(self, request: Plan.Request, response: Plan.Response) -> Plan.Response:
        start, goal = np.array(request.start), np.array(request.goal)
        if len(start) == len(goal) == len(self.profile.arm.joints):
            response.path = self._planner.plan(start, goal).ravel().tolist()
        if not response.path:
            self.warn(f"MoveIt found no path from {start.round(3)} to {goal.round(3)}")
        return response


def main() -> None:
    run_node(PlannerNode)


if __name__ == "__main__":
    main()
