"""The arm, the camera and where they work."""

from functools import lru_cache
from typing import Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, field_validator, model_validator

from gaprl_core.poses import Array, pose_from_quaternion
from gaprl_core.profile.section import Extent, Offset, Section, Topic

_REACH = 5.0
"""m. A longer length in a cell was typed in another unit."""
_MOST_BOXES = 12
"""Each adds to the control tick."""

_cached_pose = lru_cache(pose_from_quaternion)
"""Kept outside the models, where an array would break `==` and outlive `model_copy`."""


class Placement(Section):
    position: tuple[Offset, Offset, Offset]
    """m."""
    quaternion: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    """x, y, z, w."""

    @field_validator("quaternion")
    @classmethod
    def _check_unit(cls, quaternion: tuple[float, ...]) -> tuple[float, ...]:
        if abs((norm := float(np.linalg.norm(quaternion))) - 1) > 0.01:
            raise ValueError(f"has length {norm:.3f}; give a unit quaternion as x, y, z, w")
        return quaternion

    @property
    def pose(self) -> Array:
        return _cached_pose(tuple(self.position), tuple(self.quaternion)).copy()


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
    place: tuple[float, ...] | None = None
    """Likewise, where it lets go of them."""
    waypoints: tuple[tuple[float, ...], ...] = ()
    """Likewise, on the way from the view to the place."""
    interface: Literal["position", "trajectory"] = "position"
    """A forward position controller, or a joint trajectory controller."""
    topic: Topic = "/forward_position_controller/commands"
    """Where that controller takes its commands."""
    controller: str | None = None
    """Its name, if enabling is to activate it and to check the order of its joints."""
    manager: Topic = "/controller_manager"
    states_topic: Topic = "/joint_states"
    description_topic: Topic = "/robot_description"
    wrench_topic: Topic | None = "/force_torque_sensor_broadcaster/wrench"
    program_topic: Topic | None = "/io_and_status_controller/robot_program_running"
    scaling_topic: Topic | None = "/speed_scaling_state_broadcaster/speed_scaling"
    safety_topic: Topic | None = None

    @model_validator(mode="after")
    def _check_joints(self) -> Self:
        if len(set(self.joints)) != len(self.joints):
            raise ValueError("names a joint twice in joints; list each once")
        poses = {f"waypoints[{row}]": pose for row, pose in enumerate(self.waypoints)}
        for name, pose in ({"view": self.view, "place": self.place} | poses).items():
            if pose is not None and len(pose) != len(self.joints):
                raise ValueError(
                    f"has {len(pose)} values in {name}; give one for each of its joints"
                )
            if pose and max(map(abs, pose)) > 2 * np.pi:
                raise ValueError(f"has a {name} over a full turn; give radians")
        if self.topic.endswith("/joint_trajectory") != (self.interface == "trajectory"):
            raise ValueError(
                f"has a topic that does not suit interface: {self.interface}; a trajectory "
                "controller takes /NAME/joint_trajectory, and a position one /NAME/commands"
            )
        if self.controller and self.topic.split("/")[-2:-1] != [self.controller]:
            raise ValueError(f"has a topic that is not {self.controller}'s; correct one of them")
        return self


class Camera(Section):
    depth_topic: Topic = "/camera/camera/depth/image_rect_raw"
    info_topic: Topic = "/camera/camera/depth/camera_info"
    cloud_topic: Topic | None = None
    """A PointCloud2 to take in place of `depth_topic`."""
    size: tuple[Extent, Extent, Extent] = (0.09, 0.025, 0.025)
    """m along the optical frame's axes: the housing, which lies behind that frame."""
    serial: str | None = Field(None, coerce_numbers_to_str=True)
    """Of the RealSense that the camera node opens. Needed only if there are several."""
    stream: tuple[PositiveInt, PositiveInt, PositiveInt] = (848, 480, 30)
    """The width and height in pixels, and the rate in Hz, that the camera node asks for."""


class Box(Section):
    """m along the base's axes, each low then high."""

    x: tuple[float, float]
    y: tuple[float, float]
    z: tuple[float, float]

    @model_validator(mode="after")
    def _check_box(self) -> Self:
        _check_sides(dict(self))
        return self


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
    keep_out: tuple[Box, ...] = Field((), max_length=_MOST_BOXES)
    """Rails and the like, which the arm, gripper and camera stay out of."""
    travel: Box | None = None
    """Further room for the tool, on its way to the place and back. Nothing there is picked."""

    @model_validator(mode="after")
    def _check_box(self) -> Self:
        _check_sides({"x": self.x, "y": self.y, "support to ceiling": (self.support, self.ceiling)})
        return self

    @property
    def bounds(self) -> Array:
        """The low and high corners (2, 3), in m."""
        return np.array([self.x, self.y, (self.support, self.ceiling)]).T.copy()

    @property
    def travel_bounds(self) -> Array:
        """Those corners of a box round this one and `travel`."""
        sides = np.transpose([side for _, side in self.travel]) if self.travel else self.bounds
        return np.array(
            [np.minimum(self.bounds[0], sides[0]), np.maximum(self.bounds[1], sides[1])]
        )

    @property
    def keep_out_bounds(self) -> Array:
        """Those corners (K, 2, 3) of each keep-out box."""
        sides = np.reshape([(box.x, box.y, box.z) for box in self.keep_out], (-1, 3, 2))
        return sides.transpose(0, 2, 1).copy()


def _check_sides(sides: dict[str, tuple[float, float]]) -> None:
    for name, (low, high) in sides.items():
        if max(abs(low), abs(high)) > _REACH:
            raise ValueError(f"has {name} over {_REACH:g} m; give metres")
        if low >= high:
            raise ValueError(f"is empty; {name} must go from low to high")
