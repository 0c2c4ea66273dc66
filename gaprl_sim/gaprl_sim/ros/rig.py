"""The simulated cell as the other nodes meet it: drivers, a clock, and an operator."""

from dataclasses import replace

import numpy as np
from geometry_msgs.msg import Point, PointStamped
from rclpy.action import ActionClient
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from gaprl_core.camera import DepthFrame
from gaprl_core.errors import GaprlError
from gaprl_core.messages import JointSample
from gaprl_core.poses import Array
from gaprl_core.ros import topics
from gaprl_core.ros.process import CellNode
from gaprl_msgs.action import Pick
from gaprl_sim.episodes import Episode
from gaprl_sim.motions import PERIOD
from gaprl_sim.ros.drivers import Drivers
from gaprl_sim.ros.lockstep import Lockstep
from gaprl_sim.ros.pick_call import PickCall
from gaprl_sim.sensor import SCALE, SHAPE, d435_intrinsics
from gaprl_sim.simulation import URDF, Simulation

_LEAD_IN = 6
"""Ticks for which a new episode stands frozen, so that the nodes see the arm at rest in it."""
_RUN_OUT = 20.0
"""s that a pick is given to end by itself, and then to stop once cancelled."""
_PROMPT = 25 * PERIOD
"""s between the ticks of the start-up: long enough for every node's timer."""
_TRIES = 400
"""Ticks within which the controller must have found the drivers, and accept being enabled."""


class Rig:
    def __init__(self, node: CellNode, steps: Lockstep) -> None:
        self._node, self._profile, self.steps = node, node.profile, steps
        self.drivers = Drivers(node, URDF)
        self._picks = ActionClient(node, Pick, topics.PICK)
        self._services = {n: node.create_client(Trigger, n) for n in (topics.RESET, topics.ENABLE)}
        self.simulation: Simulation

    def await_nodes(self) -> None:
        self.steps.await_nodes(self._prompt)

    def lay_out(self, episode: Episode, arm: Array | None = None) -> Simulation:
        """Start an episode, with the arm at its view or at the joint positions `arm` (J,)."""
        profile = self._profile
        if arm is not None:
            profile = profile.changed(arm={"view": arm.tolist()})
        self.simulation = Simulation(profile, episode, self.steps.time + _LEAD_IN * PERIOD)
        for _ in range(_LEAD_IN):
            self._stand()
        self.drivers.take_setpoint()
        self.drivers.hold(self.simulation.joints.arm)
        return self.simulation

    def enable(self) -> None:
        """Clear any fault and allow motion, with the arm standing at its view."""
        for name, client in self._services.items():
            self.steps.wait(self.steps.controller, client.service_is_ready)
            for _ in range(_TRIES):
                for _ in range(_LEAD_IN):
                    self._tick(self._at_view(self.steps.time + PERIOD), None)
                answer = client.call_async(Trigger.Request())
                self.steps.wait(self.steps.controller, answer.done)
                if answer.result().success:
                    break
            else:
                raise GaprlError(f"{name} was refused: {answer.result().message}")

    def pick(self, place: bool) -> PickCall:
        goal = Pick.Goal(place=place)
        if (point := self.simulation.target_point) is not None:
            header = Header(frame_id=self._profile.arm.base_frame)
            x, y, z = point.tolist()
            goal.target_point = [PointStamped(header=header, point=Point(x=x, y=y, z=z))]
        self.steps.wait(self.steps.controller, self._picks.server_is_ready)
        call = PickCall(self._picks, goal)
        self.steps.wait(self.steps.controller, lambda: call.begun)
        return call

    def end(self, pick: PickCall, let_finish: bool) -> None:
        """Leave the controller idle."""
        if let_finish:
            self._run_out(pick)
        if not pick.response:
            self.steps.wait(self.steps.controller, pick.cancel().done)
            self._run_out(pick)
        if not pick.response:
            raise GaprlError(f"the controller node did not stop within {_RUN_OUT:g} s of a cancel")

    def advance(self) -> DepthFrame | None:
        """`loop.advance`, by way of the other nodes."""
        frame = self.simulation.advance()
        self._tick(self.simulation.joints, frame)
        self.simulation.command(self.drivers.take_setpoint())
        return frame

    def _run_out(self, pick: PickCall) -> None:
        deadline = self.simulation.time + _RUN_OUT
        while not pick.response and self.simulation.time < deadline:
            self.advance()

    def _at_view(self, stamp: float) -> JointSample:
        gripper = self._profile.gripper
        view = np.array(self._profile.arm.view)
        return JointSample(stamp, view, gripper.position_for(gripper.opening))

    def _prompt(self) -> None:
        """Show the arm at rest, and a blank image."""
        now = self.steps.time + _PROMPT
        blank = DepthFrame(now, np.zeros(SHAPE, np.uint16), SCALE, d435_intrinsics())
        self.drivers.publish(self._at_view(now), blank)
        self.steps.set_time(now)

    def _stand(self) -> None:
        self._tick(replace(self.simulation.joints, stamp=self.steps.time + PERIOD), None)

    def _tick(self, joints: JointSample, frame: DepthFrame | None) -> None:
        self.drivers.publish(joints, frame)
        if frame is not None:
            self.steps.await_detection(frame.stamp)
        self.steps.advance(joints.stamp)
