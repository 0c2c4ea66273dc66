"""Perception on a recording's images: in its cell if it has one, and otherwise unmounted."""

from dataclasses import replace

import numpy as np

from gaprl_bringup.replay.options import Options
from gaprl_bringup.replay.recording import Recording, Shot
from gaprl_core.grasps import GraspSet
from gaprl_core.messages import Detection
from gaprl_core.profile import Gripper, Perception
from gaprl_perception.log import DETECTOR
from gaprl_perception.stage import PerceptionStage
from gaprl_perception.unmounted import Unmounted

_SAME = 1e-5
"""m, and the like of a rotation matrix and a score. Processors round differently."""


class Perceiver:
    def __init__(self, recording: Recording, options: Options) -> None:
        self._recording, self._pixel, profile = recording, options.target_pixel, recording.profile
        self.gripper = profile.gripper if profile else Gripper()
        settings = profile.perception if profile else Perception()
        settings = settings.model_copy(update={"weights": options.weights or settings.weights})
        self.stage: PerceptionStage | Unmounted
        if profile and recording.kinematics:
            profile = profile.model_copy(update={"perception": settings})
            self.stage = PerceptionStage(profile, recording.kinematics)
            if self._pixel:
                self.stage.choose_pixel(*self._pixel)
        else:
            DETECTOR.load(settings.weights)  # So that a bad file is refused at once.
            self.stage = Unmounted(self.gripper, settings, self._pixel, options.top)
        self._changed = recording.weights not in (None, DETECTOR.identity(settings.weights))
        self._unposed = self._compared = self._same = self._disordered = 0
        self._newest = -np.inf

    def process(self, shot: Shot) -> Detection:
        stage, kinematics = self.stage, self._recording.kinematics
        if shot.world_from_camera is None:
            self._unposed += 1
            return Detection(shot.frame.stamp, GraspSet.empty(), None)
        # Going back would drop the chosen object, and a repeat would get the last image's grasps.
        if self._pixel and shot.frame.stamp <= self._newest:
            self._disordered += 1
            return Detection(shot.frame.stamp, GraspSet.empty(), None)
        self._newest = shot.frame.stamp
        if isinstance(stage, Unmounted):
            return stage.process(shot.frame, shot.world_from_camera)
        if shot.look:
            return self._compare(stage.repeat(shot.frame, shot.look), shot.live)
        if shot.pick:
            # A recorded pick would otherwise drop the object that was asked for.
            stage.on_pick(replace(shot.pick, pick=0) if self._pixel else shot.pick)
        assert shot.joints and kinematics
        gap = self.gripper.gap_at(shot.joints.gripper)
        return stage.process_at(shot.frame, kinematics.base_from_tool(shot.joints.arm), gap)

    @property
    def remarks(self) -> list[str]:
        """What the user should know of the images so far."""
        unsupported = isinstance(self.stage, Unmounted) and not self.stage.supported
        said = (
            (self._changed, "The detector's weights are not those of the live run."),
            (self._unposed, f"{self._unposed} images have no camera pose, and so no grasps."),
            (self._disordered, f"{self._disordered} images are out of order, and have no grasps."),
            (unsupported, "No table or belt was seen, so no object could be followed."),
            (self._compared, f"{self._same} of {self._compared} images give the live grasps."),
        )
        return [text for applies, text in said if applies]

    def _compare(self, found: Detection, live: Detection | None) -> Detection:
        if live is not None:
            ours, theirs = found.grasps, live.grasps
            self._compared += 1
            self._same += np.array_equal(ours.ids, theirs.ids) and all(
                np.allclose(getattr(ours, name), getattr(theirs, name), rtol=0, atol=_SAME)
                for name in ("poses", "widths", "scores")
            )
        return found
