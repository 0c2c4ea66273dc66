"""Where the camera was, by whatever a bag has: joint states, transforms, or nothing."""

from itertools import islice
from typing import Any

import numpy as np

from gaprl_bringup.bags.depth import choose
from gaprl_bringup.bags.frames import Frames
from gaprl_bringup.bags.reader import Bag
from gaprl_core.errors import InputError
from gaprl_core.joints import JointHistory
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import JointSample
from gaprl_core.poses import Array
from gaprl_core.profile import Profile
from gaprl_core.profile.calibration import on_tool
from gaprl_core.ros.joints import JointAssembler

_GLANCE = 200
"""Messages of a topic in which all its joints appear."""
_TF_GLANCE = 3000
"""Likewise its frames: several seconds, as some are published only once a second."""
_SPAN = 10.0
"""s of joint states that are kept."""


class Still:
    """Each is given the messages of its `topics`, in order."""

    topics: tuple[str, ...] = ()
    remark = "It has no camera pose, so results are in the camera's own frame."

    def __init__(self, frame: str) -> None:
        self.frame = frame

    def add(self, topic: str, message: Any) -> None:
        pass

    def at(self, stamp: float) -> tuple[Array | None, JointSample | None]:
        """The camera's pose in `frame`, if the messages so far cover `stamp`, and any joints."""
        return np.eye(4), None


class ByTransforms(Still):
    def __init__(self, bag: Bag, camera: str, depth: str) -> None:
        self.frames, self._camera = Frames(), camera
        # Robots in namespaces have trees of their own, with the same frames.
        spaces = {t: t.rpartition("/")[0] + "/" for t in bag.of_type("TFMessage", "tfMessage")}
        around = [space for space in spaces.values() if f"/{depth.lstrip('/')}".startswith(space)]
        named = [topic for topic in spaces if spaces[topic] == max(around, key=len, default="")]
        self.topics = tuple(topic for topic in named if not topic.endswith("_static"))
        for topic in named:
            for _, message in islice(bag.messages([topic]), _TF_GLANCE):
                self.frames.add(message, fixed=topic not in self.topics)
        self.frames.rewind()
        chain = self.frames.ancestors(camera)
        self.frame = "base_link" if "base_link" in chain else chain[-1]
        self.remark = f"The camera's pose comes from TF, and results are in {self.frame}."
        self.useful = len(chain) > 1 and "camera" not in self.frame
        """A camera's driver publishes its own frames, which say nothing of where it is."""

    def add(self, topic: str, message: Any) -> None:
        self.frames.add(message, fixed=False)

    def at(self, stamp: float) -> tuple[Array | None, None]:
        return self.frames.pose(self._camera, self.frame, stamp), None


class ByJoints(Still):
    def __init__(
        self, bag: Bag, profile: Profile, urdf: str, given: str | None, tf: Frames
    ) -> None:
        arm, self.frame = profile.arm, profile.arm.base_frame
        names = {
            topic: {
                name for _, state in islice(bag.messages([topic]), _GLANCE) for name in state.name
            }
            for topic in bag.of_type("JointState")
        }
        arms = [topic for topic in names if names[topic] >= set(arm.joints)]
        given = given or (arm.states_topic if arm.states_topic in arms else None)
        lack = "has no joint states of arm.joints; give the --profile of the arm that it is from"
        topic = choose("--joint-topic", given, arms, lack)
        fingers = [each for each in (topic, *names) if profile.gripper.joint in names[each]]
        if not fingers:
            raise InputError(f"has no states of {profile.gripper.joint}; correct gripper.joint")
        self.topics = (topic, fingers[0])
        self.remark = f"The camera's pose comes from {topic}, and results are in {self.frame}."
        if (calibration := profile.calibration).tf:
            if (pose := tf.pose(str(calibration.frame), arm.flange_frame, np.inf)) is None:
                raise InputError("has no calibration on /tf_static; type it into the profile")
            profile = profile.changed(calibration=on_tool(pose, str(calibration.frame), arm))
        self.profile, self.kinematics = profile, Kinematics(urdf, arm)
        self._assembler, self._history = JointAssembler(profile), JointHistory(_SPAN)

    def add(self, topic: str, message: Any) -> None:
        if (sample := self._assembler.add(message)) is not None:
            self._history.add(sample)

    def at(self, stamp: float) -> tuple[Array | None, JointSample | None]:
        joints = self._history.at(stamp)
        return (None, None) if joints is None else (self.camera_for(joints), joints)

    def camera_for(self, joints: JointSample) -> Array:
        return np.asarray(
            self.kinematics.base_from_tool(joints.arm) @ self.profile.calibration.pose
        )
