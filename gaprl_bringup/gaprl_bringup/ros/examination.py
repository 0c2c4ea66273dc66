"""Listens to a live cell for the doctor. It publishes nothing that the cell acts on."""

import math
from pathlib import Path

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from rosgraph_msgs.msg import Clock

from gaprl_bringup import SIM_PROFILE, checks
from gaprl_bringup.checks import Check
from gaprl_bringup.ros.client import joined
from gaprl_bringup.ros.survey import running_profile, statuses
from gaprl_control.controller import Controller
from gaprl_control.reasons import EXPLANATIONS, Reason
from gaprl_control.ros.arm import ARM_MESSAGES, rival_message
from gaprl_control.ros.gripper import gripper_output, missing_gripper
from gaprl_control.ros.robot import RobotStatus
from gaprl_core.camera import DepthFrame
from gaprl_core.errors import GaprlError
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import JointSample
from gaprl_core.poses import Array
from gaprl_core.profile import load_profile
from gaprl_core.ros import topics
from gaprl_core.ros.camera_source import CameraSource
from gaprl_core.ros.conversions import time_from_msg, vector_from_msg
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import CellNode
from gaprl_core.ros.stage import JointInbox, await_urdf, complete_calibration

_DISCOVERY = 10.0
"""s that DDS may take to find the description on a busy host."""
_LISTEN = 2.0
"""s."""
_OVERTRAVEL = 0.1
"""The share of the gripper's stroke by which its joint may read outside it."""


def examine(path: Path | None, namespace: str) -> tuple[Path, list[Check]]:
    with joined(namespace) as name:
        nodes = statuses(name)
        path = path or running_profile(nodes) or SIM_PROFILE
        return path, Examination(CellNode(name, load_profile(path)), nodes).run()


class Examination:
    def __init__(self, node: CellNode, nodes: dict[str, DiagnosticStatus]) -> None:
        self._node, self._nodes, self._arm = node, nodes, node.profile.arm
        self._clock = Inbox(node, Clock, topics.CLOCK, topics.SENSED)
        self._inbox, self._robot = JointInbox(node), RobotStatus(node)
        self._camera, self._gripper = CameraSource(node, self._on_frame), gripper_output(node)
        self._joints: list[JointSample] = []
        self._frame: DepthFrame
        self._stamps: list[float] = []
        self._joint_ages: list[float] = []
        self._depth_ages: list[float] = []
        self._kinematics: Kinematics

    def run(self) -> list[Check]:
        """A check is left out if one that it builds on has failed."""
        seen = "description", "calibration", "joint states", "depth"
        plan = (
            ("description", self._description, ()),
            ("calibration", self._calibration, ()),
            ("poses", self._poses, seen[:2]),
            ("joint states", self._joint_states, ()),
            ("depth", self._depth, ()),
            ("clocks", self._clocks, seen[2:]),
            ("depth scale", lambda: checks.depth_scale(*self._view(), self._node.profile), seen),
            (
                "support",
                lambda: checks.support_plane(*self._view(), self._node.profile),
                ("depth scale",),
            ),
            ("controller", self._controller, ()),
            ("gripper", self._fingers, ()),
            ("robot", self._status, ()),
            ("wrist force", self._force, ()),
            ("nodes", self._running, ()),
        )
        done: dict[str, Check] = {}
        for name, judge, needs in plan:
            if all(need in done and done[need].ok for need in needs):
                done[name] = Check.of(name, judge)
        return list(done.values())

    def _now(self) -> float:
        """Simulated time, if there is any."""
        return time_from_msg(tick.clock) if (tick := self._clock.newest) else self._node.now()

    def _on_frame(self, frame: DepthFrame) -> None:
        self._frame = frame
        self._stamps.append(frame.stamp)
        self._depth_ages.append(self._now() - frame.stamp)

    def _listen(self) -> None:
        if samples := self._inbox.take():
            self._joints += samples
            self._joint_ages.append(self._now() - samples[-1].stamp)

    def _view(self) -> tuple[DepthFrame, Array]:
        nearest = min(self._joints, key=lambda sample: abs(sample.stamp - self._frame.stamp))
        tool = self._kinematics.base_from_tool(nearest.arm)
        return self._frame, tool @ self._node.profile.calibration.pose

    def _description(self) -> str:
        self._kinematics = Kinematics(await_urdf(self._node, _DISCOVERY), self._arm)
        return f"{len(self._arm.joints)} joints lead to {self._arm.flange_frame}"

    def _calibration(self) -> str:
        complete_calibration(self._node, _LISTEN)
        distance = math.hypot(*self._node.profile.calibration.position)
        return f"the camera is {distance * 1000:.0f} mm from the fingers"

    def _poses(self) -> str:
        controller = Controller(self._node.profile, self._kinematics)
        if self._arm.place is None:
            return "the view is within the limits; no place is taught"
        controller.transit.chain_to(None)
        return "the view, the waypoints and the place are within the limits"

    def _joint_states(self) -> str:
        self._stamps, self._depth_ages = [], []
        self._node.wait_for(self._listen, _LISTEN)
        if not self._joints and (lack := self._inbox.lack):
            raise GaprlError(lack)
        stamps, least = (
            [s.stamp for s in self._joints],
            4 / self._node.profile.control.joint_timeout,
        )
        return checks.rate(self._arm.states_topic, stamps, least, "raise its broadcaster's rate")

    def _depth(self) -> str:
        if self._camera.fault:
            raise GaprlError(self._camera.fault)
        quality = str(self._camera.reliability and self._camera.reliability.name).lower()
        remedy = "check the camera's driver, its USB 3 link and the profile's camera topics"
        if quality == "best_effort":
            remedy = "best effort loses large images, so set the driver's depth_qos to DEFAULT"
        return f"{checks.rate(self._camera.topic, self._stamps, 14, remedy)}, {quality}"

    def _clocks(self) -> str:
        return checks.clocks(self._joint_ages, self._depth_ages, self._node.profile)

    def _controller(self) -> str:
        node, arm, kind = self._node, self._arm, ARM_MESSAGES[self._arm.interface].__name__
        listeners = node.get_subscriptions_info_by_topic(arm.topic)
        if not any(info.topic_type.endswith(kind) for info in listeners):
            raise GaprlError(f"nothing takes a {kind} on {arm.topic}; load that controller")
        senders = [info.node_name for info in node.get_publishers_info_by_topic(arm.topic)]
        if senders not in ([], ["gaprl_controller"]):
            raise GaprlError(rival_message(node))
        if not arm.controller:
            return f"{arm.topic} is served; set arm.controller to have its joints' order checked"
        from gaprl_control.ros.manager import Manager

        manager = Manager(node)
        manager.lister.wait_for_service(_LISTEN)
        assert node.executor is not None
        task = node.executor.create_task(manager.inspect)
        node.wait_for(task.done, math.inf)
        return f"{arm.controller} " + ("is active" if task.result()[0] else "will be activated")

    def _fingers(self) -> str:
        gripper = self._node.profile.gripper
        if not self._gripper.connected:
            raise GaprlError(missing_gripper(self._node))
        low, high = sorted(row[0] for row in (gripper.stroke[0], gripper.stroke[-1]))
        slack = _OVERTRAVEL * (high - low)
        for sample in self._joints[-1:]:
            if not low - slack <= sample.gripper <= high + slack:
                raise GaprlError(
                    f"{gripper.joint} reads {sample.gripper:.3f}, outside gripper.stroke; give "
                    "that table in the joint's own unit"
                )
            gap = gripper.gap_at(sample.gripper)
            return f"{gripper.topic} answers; the gap is {gap * 1000:.0f} mm"
        return f"{gripper.topic} answers"

    def _status(self) -> str:
        halt, scaling = self._robot.read()
        if fault := self._robot.hindrance or (halt and EXPLANATIONS[halt]):
            raise GaprlError(fault)
        return f"no stop is reported, and the speed scaling is {scaling:.0%}"

    def _force(self) -> str:
        if self._arm.wrench_topic is None:
            return "the profile has no sensor, so no force is limited"
        if (message := self._robot.newest("wrench")) is None:
            raise GaprlError(EXPLANATIONS[Reason.STALE_FORCE])
        force = float(np.linalg.norm(vector_from_msg(message.wrench.force)))
        if not force < self._node.profile.limits.wrist_force / 2:
            raise GaprlError(f"it reads {force:.0f} N; set the arm's payload, and zero its sensor")
        return f"it reads {force:.0f} N"

    def _running(self) -> str:
        needed = ["perception", "policy", "controller"]
        needed += ["planner"] * bool(self._node.profile.moveit.package)
        if absent := [name for name in needed if name not in self._nodes]:
            raise GaprlError(f"{', '.join(absent)} not running; launch robot.launch.yaml")
        for name, status in self._nodes.items():
            if status.level != DiagnosticStatus.OK:
                raise GaprlError(f"{name}: {status.message}")
        return f"{', '.join(sorted(self._nodes))} are running"
