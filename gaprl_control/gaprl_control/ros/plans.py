"""Asks the planner node for the paths that a transit waits for."""

import numpy as np
from rclpy.task import Future

from gaprl_control.transit import Request, Transit
from gaprl_core.ros import topics
from gaprl_core.ros.process import CellNode
from gaprl_msgs.srv import Plan


class Plans:
    def __init__(self, node: CellNode, transit: Transit) -> None:
        self._client, self._transit = node.create_client(Plan, topics.PLAN), transit
        self._asked: Request | None = None

    def ask(self) -> None:
        request = self._transit.request
        if request is None or request is self._asked or not self._client.service_is_ready():
            return
        self._asked = request

        def receive(future: Future) -> None:
            path, joints = np.array(future.result().path), len(request.start)
            self._transit.on_plan(request, path[: len(path) // joints * joints].reshape(-1, joints))

        message = Plan.Request(start=request.start.tolist(), goal=request.goal.tolist())
        self._client.call_async(message).add_done_callback(receive)
