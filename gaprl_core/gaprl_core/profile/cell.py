"""The arm, the camera and where they work."""

from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from gaprl_core.poses import Array, pose_from_quaternion
from gaprl_core.profile.section import Section, Vector

_REACH = 5.0
"""m. A longer length in a cell was typed in another unit."""


def _in_metres(vector: Vector) -> Vector:
    if max(map(abs, vector)) > _REACH:
        raise ValueError(f"is over {_REACH:g} m; give metres")
    return vector


class Placement(Section):
    position: Vector
    """m."""
    quaternion: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    """x, y, z, w."""

    _check_position = field_validator("position")(_in_metres)

    @field_validator("quaternion")
    @classmethod
    def _check_unit(cls, quaternion: tuple[float, ...]) -> tuple[float, ...]:
        if abs((norm := float(np.linalg.norm(quaternion))) - 1) > 0.01:
            raise ValueError(f"has length {norm:.3f}; give a unit quaternion as x, y, z, w")
        return quaternion

    @cached_property
    def pose(self) -> Array:
        return pose_from_quaternion(self.position, self.quaternion)


class Arm(Section):
    joints: tuple[str, ...] = Field(min_length=1)
    """In the order of the position controller's `joints` parameter."""
    base_frame: str = "base_link"
    """The URDF link, with z up, in which the workspace and all grasps are given."""
    flange_frame: str = "tool0"
    """The URDF link that carries the gripper."""
    tool: Placement
    """The tool frame in the flange's: z approaches and x closes."""
    view: tuple[float, ...]
    """Joint positions, in rad, from which the camera watches for objects."""
    topic: str = "/forward_position_controller/commands"
    """Where joint positions are streamed."""

    @model_validator(mode="after")
    def _check_joints(self) -> Self:
        if len(set(self.joints)) != len(self.joints):
            raise ValueError("joints names a joint twice")
        if len(self.view) != len(self.joints):
            raise ValueError(f"view needs {len(self.joints)} positions, one for each of joints")
        if max(map(abs, self.view)) > 2 * np.pi:
            raise ValueError("view is over a full turn; give radians")
        return self


class Camera(Section):
    depth_topic: str = "/camera/camera/depth/image_rect_raw"
    info_topic: str = "/camera/camera/depth/camera_info"
    size: Vector = (0.09, 0.025, 0.025)
    """m along the optical frame's axes: the housing, which lies behind that frame."""

    _check_size = field_validator("size")(_in_metres)


class Workspace(Section):
    """A box in the base frame that stands on the support. Objects and the tool stay inside."""

    x: tuple[float, float]
    """m, low then high."""
    y: tuple[float, float]
    """m, low then high."""
    support: float
    """m: the height of the table or belt."""
    ceiling: float
    """m: the height of the box's top."""

    @model_validator(mode="after")
    def _check_box(self) -> Self:
        for name, low, high in zip(("x", "y", "support to ceiling"), *self.bounds, strict=True):
            if low >= high:
                raise ValueError(f"is empty: {name} must go from low to high")
            if max(abs(low), abs(high)) > _REACH:
                raise ValueError(f"{name} is over {_REACH:g} m; give metres")
        return self

    @cached_property
    def bounds(self) -> Array:
        """The low and high corners (2, 3), in m."""
        return np.array([self.x, self.y, (self.support, self.ceiling)]).T.copy()
