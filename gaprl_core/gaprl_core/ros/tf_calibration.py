"""The hand-eye calibration, from TF."""

from rclpy.time import Time
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer

from gaprl_core.errors import InputError
from gaprl_core.profile import Profile
from gaprl_core.profile.calibration import on_tool
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import pose_from_msg
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import CellNode

_SETTLING = 1.0
"""s in which a publisher that contradicts the others can still be heard."""


def calibrated(node: CellNode, seconds: float) -> Profile:
    """The node's profile, with the camera where /tf_static puts it within `seconds`.

    Only fixed transforms are read, so a camera that was hung from the base is not found.
    """
    profile, buffer, parents = node.profile, Buffer(), dict[str, str]()
    flange, camera = profile.arm.flange_frame, str(profile.calibration.frame)
    inbox = Inbox(node, TFMessage, topics.TF_STATIC, topics.ALL_LATCHED)

    def connected() -> bool:
        for placed in (each for message in inbox.take() for each in message.transforms):
            child, parent = placed.child_frame_id, placed.header.frame_id
            if parents.setdefault(child, parent) != parent:
                raise InputError(
                    f"calibration: TF gives '{child}' two parents, '{parents[child]}' and "
                    f"'{parent}'; publish the calibration to the camera's link, its topmost frame"
                )
            buffer.set_transform_static(placed, "gaprl")
        return bool(buffer.can_transform(flange, camera, Time()))

    if not node.wait_for(connected, seconds):
        raise InputError(
            f"calibration: no fixed transforms lead from '{flange}' to '{camera}'; publish an "
            "eye-in-hand calibration on /tf_static, or correct calibration.frame"
        )
    node.wait_for(lambda: not connected(), _SETTLING)
    found = buffer.lookup_transform(flange, camera, Time()).transform
    pose = pose_from_msg(found.translation, found.rotation)
    if pose is None or abs(pose[:3, 3]).max() > 0.5:
        raise InputError(f"calibration: TF does not put '{camera}' on the wrist; give it in metres")
    return profile.changed(calibration=on_tool(pose, camera, profile.arm))
