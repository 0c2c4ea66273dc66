"""Where the camera is on the tool: as typed, or as easy_handeye2 saved it."""

from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, FiniteFloat, model_validator

from gaprl_core.camera import DEPTH_FRAME
from gaprl_core.errors import InputError
from gaprl_core.poses import Array, invert, make_pose, pose_from_quaternion, quaternion_of
from gaprl_core.profile.cell import Arm, Placement
from gaprl_core.profile.reading import read

_LINK_FROM_OPTICAL = make_pose(rotation=[[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
"""realsense-ros puts a camera's link at its depth sensor, with x ahead and z up."""
_UNKNOWN = (0.0, 0.0, 0.0)


class Calibration(Placement):
    frame: str | None = None
    """The optical frame that is placed. If it is given, depth in any other is ignored."""
    tf: bool = False
    """Whether the placement is yet to be read from TF."""

    @model_validator(mode="before")
    @classmethod
    def _await_tf(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and given.get("tf") is True):
            return given
        if given.get("position", _UNKNOWN) not in (_UNKNOWN, list(_UNKNOWN)):
            raise ValueError("has both tf and a position; keep one")
        return {"frame": DEPTH_FRAME, "position": _UNKNOWN} | given

    @property
    def pose(self) -> Array:
        if self.tf:
            raise InputError("calibration: tf needs a running cell; type the placement instead")
        return super().pose


class _Vector(BaseModel):
    x: FiniteFloat
    y: FiniteFloat
    z: FiniteFloat


class _Quaternion(_Vector):
    w: FiniteFloat


class _Transform(BaseModel):
    translation: _Vector
    rotation: _Quaternion


class _Parameters(BaseModel):
    calibration_type: str
    robot_effector_frame: str
    tracking_base_frame: str


class _Saved(BaseModel):
    parameters: _Parameters
    transform: _Transform


def from_easy_handeye(path: Path, arm: Arm) -> dict[str, Any]:
    """The fields of a `Calibration`."""
    saved = read(path, _Saved, "calibration from easy_handeye2")
    position, quaternion = (list(dict(part).values()) for _, part in saved.transform)
    kind, parent, frame = dict(saved.parameters).values()
    if kind != "eye_in_hand":
        raise InputError(f"{path}: is {kind}; calibrate the wrist camera as eye_in_hand")
    if parent != arm.flange_frame:
        raise InputError(
            f"{path}: is relative to '{parent}'; calibrate with robot_effector_frame "
            f"'{arm.flange_frame}', or give arm.flange_frame and arm.tool in that frame"
        )
    if abs(np.linalg.norm(quaternion) - 1) > 0.01 or not any(position):
        raise InputError(f"{path}: holds no solved transform; compute and save the calibration")
    flange_from_camera = pose_from_quaternion(position, quaternion)
    if frame.endswith("_link"):
        frame = f"{frame.removesuffix('link')}depth_optical_frame"
        flange_from_camera = flange_from_camera @ _LINK_FROM_OPTICAL
    elif "optical" not in frame:
        raise InputError(
            f"{path}: places '{frame}', whose axes are unknown; calibrate with "
            "tracking_base_frame set to the camera's link or to an optical frame"
        )
    return on_tool(flange_from_camera, frame, arm)


def on_tool(flange_from_camera: Array, frame: str, arm: Arm) -> dict[str, Any]:
    """The fields of a `Calibration`, from the optical frame's pose in the flange's."""
    pose = invert(arm.tool.pose) @ flange_from_camera
    position, quaternion = pose[:3, 3].tolist(), quaternion_of(pose).tolist()
    return {"position": position, "quaternion": quaternion, "frame": frame, "tf": False}
