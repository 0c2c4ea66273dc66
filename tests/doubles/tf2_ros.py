import numpy as np
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3

from gaprl_core.poses import invert, quaternion_of
from gaprl_core.ros.conversions import pose_from_msg


class Buffer:
    """Of fixed transforms. As in tf2, a frame's newest parent replaces any other."""

    def __init__(self):
        self._parents = {}

    def set_transform_static(self, transform, authority):
        pose = pose_from_msg(transform.transform.translation, transform.transform.rotation)
        self._parents[transform.child_frame_id] = transform.header.frame_id, pose

    def can_transform(self, target_frame, source_frame, time):
        return self._root(target_frame)[0] == self._root(source_frame)[0]

    def lookup_transform(self, target_frame, source_frame, time):
        pose = invert(self._root(target_frame)[1]) @ self._root(source_frame)[1]
        translation = Vector3(**dict(zip("xyz", pose[:3, 3].tolist(), strict=True)))
        rotation = Quaternion(**dict(zip("xyzw", quaternion_of(pose).tolist(), strict=True)))
        return TransformStamped(transform=Transform(translation=translation, rotation=rotation))

    def _root(self, frame):
        pose = np.eye(4)
        while frame in self._parents:
            frame, step = self._parents[frame]
            pose = step @ pose
        return frame, pose
