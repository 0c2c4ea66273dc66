"""The arm's, gripper's and camera's drivers, with the habits of the real ones."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import Vector3, Wrench, WrenchStamped
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Bool, Float64, String

from gaprl_core.camera import DEPTH_FRAME, DepthFrame
from gaprl_core.errors import GaprlError
from gaprl_core.messages import JointSample, Setpoint
from gaprl_core.poses import Array
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import make_header
from gaprl_core.ros.depth import frame_to_msgs
from gaprl_core.ros.process import CellNode
from gaprl_sim.ros.controllers import ArmController, gripper_controller

_NORMAL, _PROTECTIVE_STOP = 1, 3
"""UR's safety modes."""


class Drivers:
    def __init__(self, node: CellNode, urdf: str) -> None:
        self._node = node
        self._profile = profile = node.profile
        arm, camera = profile.arm, profile.camera
        self._check_alone(publishers=0)
        sources = {
            "description": (String, arm.description_topic, topics.LATCHED),
            "joints": (JointState, arm.states_topic, topics.SERIES),
            "wrench": (WrenchStamped, arm.wrench_topic, topics.NEWEST),
            "scaling": (Float64, arm.scaling_topic, topics.NEWEST),
            "program": (Bool, arm.program_topic, topics.LATCHED),
            "depth": (Image, camera.depth_topic, topics.NEWEST),
            "info": (CameraInfo, camera.info_topic, topics.NEWEST),
        }
        if profile.gripper.states_topic != arm.states_topic:
            sources["fingers"] = (JointState, profile.gripper.states_topic, topics.SERIES)
        if arm.safety_topic:
            from ur_dashboard_msgs.msg import SafetyMode

            sources["safety"] = (SafetyMode, arm.safety_topic, topics.LATCHED)
        self._publishers: dict[str, Any] = {
            name: node.publisher(kind, topic, qos)
            for name, (kind, topic, qos) in sources.items()
            if topic
        }
        self.arm, self.gripper = ArmController(node), gripper_controller(node)
        self.scaling = 1.0
        """The pendant's speed slider, from 0 to 1."""
        self.tamper: Callable[[str, Any], list[Any]] = lambda _, message: [message]
        """Gives what is sent in place of each message, by the name of its source."""
        self._measured = self._held = np.array(arm.view)
        self._halted: Array | None = None
        self._send("description", String(data=urdf))
        self.resume()

    def publish(self, joints: JointSample, frame: DepthFrame | None) -> None:
        arm, gripper = self._profile.arm, self._profile.gripper
        self._check_alone(publishers=1)
        self._measured, header = joints.arm, make_header(joints.stamp)
        # Robotiq's driver reports apart from the arm's, and with a velocity that is always zero.
        fingers = JointState(
            header=header, name=[gripper.joint], position=[float(joints.gripper)], velocity=[0.0]
        )
        self._send("fingers" if "fingers" in self._publishers else "joints", fingers)
        # Not in the order of the commands.
        names, positions = zip(
            *sorted(zip(arm.joints, joints.arm.tolist(), strict=True)), strict=True
        )
        unknown = [math.nan] * len(names)
        self._send(
            "joints", JointState(header=header, name=names, position=positions, velocity=unknown)
        )
        x, y, z = (0.0,) * 3 if joints.force is None else joints.force.tolist()
        self._send(
            "wrench", WrenchStamped(header=header, wrench=Wrench(force=Vector3(x=x, y=y, z=z)))
        )
        self._send("scaling", Float64(data=100.0 * self.scaling * (self._halted is None)))
        if frame is not None:
            image, info = frame_to_msgs(frame, DEPTH_FRAME)
            self._send("info", info)
            self._send("depth", image)

    def hold(self, positions: Array) -> None:
        """Forget the arm's last command, as the arm has been put at `positions` (J,)."""
        self._held = positions

    def halt(self, protective: bool) -> None:
        """A protective stop, or else a stopped program. The controller keeps its last command."""
        self._halted = self._measured
        self._report(_PROTECTIVE_STOP if protective else _NORMAL, running=protective)

    def resume(self) -> None:
        """The arm then goes to that command, however far away it is."""
        self._halted = None
        self._report(_NORMAL, running=True)

    def take_setpoint(self) -> Setpoint:
        """Where the controllers drive the arm, and any new position for the gripper."""
        if (commanded := self.arm.take()) is not None:
            self._held = commanded
        return Setpoint(self._held if self._halted is None else self._halted, self.gripper.take())

    def _check_alone(self, publishers: int) -> None:
        """Simulated joint states must never steer a real arm."""
        if self._node.count_publishers(topic := self._profile.arm.states_topic) > publishers:
            raise GaprlError(
                f"a robot or another simulator publishes {topic} in this DDS domain; "
                "give the simulator a domain of its own"
            )

    def _report(self, mode: int, running: bool) -> None:
        self._send("program", Bool(data=running))
        if safety := self._publishers.get("safety"):
            self._send("safety", safety.msg_type(mode=mode))

    def _send(self, name: str, message: Any) -> None:
        if name in self._publishers:
            for each in self.tamper(name, message):
                self._publishers[name].publish(each)
