"""The simulator node: it stands in for the drivers, asks for picks and scores them."""

from dataclasses import asdict, fields, replace
from time import monotonic
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PointStamped
from pydantic import TypeAdapter, ValidationError
from rclpy.action import ActionClient
from std_msgs.msg import Header

from gaprl_bringup.console import report, results_only
from gaprl_control.reasons import Reason
from gaprl_core.camera import DepthFrame
from gaprl_core.errors import GaprlError, InputError
from gaprl_core.messages import JointSample, Setpoint
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import detection_from_msg
from gaprl_core.ros.process import CellNode, run_node
from gaprl_msgs.action import Pick
from gaprl_sim.bench.summary import Result
from gaprl_sim.motions import PERIOD
from gaprl_sim.movie import Movie
from gaprl_sim.referee import SUCCESS
from gaprl_sim.ros.drivers import Drivers
from gaprl_sim.ros.lockstep import Lockstep
from gaprl_sim.ros.pick_call import PickCall
from gaprl_sim.ros.settings import Settings
from gaprl_sim.ros.wall_clock import WallClock
from gaprl_sim.sensor import SCALE, SHAPE, d435_intrinsics
from gaprl_sim.simulation import URDF, Simulation

_LEAD_IN = 5
"""Ticks for which a new episode stands frozen, so that the nodes see the arm at rest in it."""
_RUN_OUT = 5.0
"""s that a pick is given to end by itself after a success, and then to stop once cancelled."""
_PROMPT = 25 * PERIOD
"""s between the ticks of the start-up: long enough for every node's timer."""


class SimulatorNode(CellNode):
    def __init__(self) -> None:
        super().__init__("gaprl_simulator")
        self._settings = self._read_settings()
        self._scenario = self._settings.scenario()
        self._settings.check_against(self.profile)
        self._drivers = Drivers(self, URDF)
        self._steps = (WallClock if self._settings.real_time else Lockstep)(
            self, self._settings.patience
        )
        self._picks = ActionClient(self, Pick, topics.PICK)

    def run(self) -> None:
        """Prints a line of JSON for each episode, and returns after the last."""
        self._steps.await_nodes(self._prompt)
        self._steps.wait(self._steps.controller, self._picks.server_is_ready)
        with results_only():
            for index in range(self._settings.episodes):
                report(self._run_episode(index), as_json=True, text="")

    def _read_settings(self) -> Settings:
        values = {field.name: self.option(field.name) for field in fields(Settings)}
        given = {name: str(value) for name, value in values.items() if value is not None}
        try:
            return TypeAdapter(Settings).validate_python(given)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{fault['loc'][0]} is {fault['input']!r}; {fault['msg']}") from error

    def _prompt(self) -> None:
        """Show the arm at rest, and a blank image."""
        now, gripper = self._steps.time + _PROMPT, self.profile.gripper
        arm = np.array(self.profile.arm.view)
        self._drivers.publish(
            JointSample(now, arm, gripper.position_for(gripper.opening)),
            DepthFrame(now, np.zeros(SHAPE, np.uint16), SCALE, d435_intrinsics()),
        )
        self._steps.set_time(now)

    def _run_episode(self, index: int) -> dict[str, Any]:
        steps, gif = self._steps, self._settings.gif
        episode = self._scenario.episode(self._settings.skip + index)
        simulation = Simulation(self.profile, episode, steps.time + _LEAD_IN * PERIOD)
        movie = Movie(simulation) if gif and index == 0 else None
        for _ in range(_LEAD_IN):
            self._tick(replace(simulation.joints, stamp=steps.time + PERIOD), None)
        pick = PickCall(self._picks, self._goal(simulation))
        steps.wait(steps.controller, lambda: pick.begun)
        began = monotonic(), simulation.time
        while simulation.outcome is None:
            frame = self._advance(simulation)
            if frame is not None:
                simulation.switches.watch(detection_from_msg(steps.perception.message))
            if movie:
                grasps = detection_from_msg(steps.perception.message).grasps
                movie.record(frame, steps.controller.message.phase, grasps)
            if pick.response and pick.response.result.reason != Reason.PICKED:
                simulation.give_up(pick.response.result.reason)
        pace = (simulation.time - began[1]) / (monotonic() - began[0])
        if movie and gif:
            movie.save(gif)
        self._end(pick, simulation)
        return {
            "result": asdict(Result.of(simulation)),
            "reason": pick.response.result.reason,
            "pace": pace,
            "policy": steps.policy.message.policy,
        }

    def _goal(self, simulation: Simulation) -> Pick.Goal:
        if simulation.target_point is None:
            return Pick.Goal()
        x, y, z = simulation.target_point.tolist()
        header = Header(frame_id=self.profile.arm.base_frame)
        return Pick.Goal(target_point=[PointStamped(header=header, point=Point(x=x, y=y, z=z))])

    def _end(self, pick: PickCall, simulation: Simulation) -> None:
        """Leave the controller idle. The referee has decided, so nothing here is scored."""
        if simulation.outcome == SUCCESS:
            self._run_out(pick, simulation)
        if not pick.response:
            self._steps.wait(self._steps.controller, pick.cancel().done)
            self._run_out(pick, simulation)
        if not pick.response:
            raise GaprlError(f"the controller node did not stop within {_RUN_OUT:g} s of a cancel")

    def _run_out(self, pick: PickCall, simulation: Simulation) -> None:
        deadline = simulation.time + _RUN_OUT
        while not pick.response and simulation.time < deadline:
            self._advance(simulation)

    def _advance(self, simulation: Simulation) -> DepthFrame | None:
        frame = simulation.advance()
        if (setpoint := self._tick(simulation.joints, frame)) is not None:
            simulation.command(setpoint)
        return frame

    def _tick(self, joints: JointSample, frame: DepthFrame | None) -> Setpoint | None:
        """`Stack.tick`, by way of the other nodes."""
        self._drivers.publish(joints, frame)
        if frame is not None:
            self._steps.await_detection(frame.stamp)
        self._steps.advance(joints.stamp)
        return self._drivers.take_setpoint()


def main() -> None:
    run_node(SimulatorNode)


if __name__ == "__main__":
    main()
