"""A parallel-jaw gripper's stroke and shape. The defaults are the Robotiq 2F-85's."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gaprl_core.poses import Array
from gaprl_core.profile.section import Extent, Section, Topic


class Gripper(Section):
    """The tool frame is at the centre of the pads when they are closed on nothing."""

    joint: str = "robotiq_85_left_knuckle_joint"
    """The joint that reports the fingers' position."""
    interface: Literal["position", "gripper_command", "parallel_gripper_command"] = "position"
    """A forward position controller's topic, or one of control_msgs' two actions."""
    topic: Topic = "/gripper_position_controller/commands"
    """That topic or action."""
    effort: float = Field(40.0, gt=0, le=500)
    """N: the most that an action's goal asks for."""
    states_topic: Topic = "/joint_states"
    stroke: tuple[tuple[float, float, float], ...] = (
        (0.7929, 0.0, 0.0),
        (0.6, 0.0216, 0.0001),
        (0.4, 0.0446, 0.0023),
        (0.2, 0.0661, 0.0068),
        (0.0, 0.085, 0.0132),
    )
    """From closed to open: joint position, gap in m, and how far the pads draw back in m."""
    speed: float = Field(0.15, gt=0, le=2)
    """m/s at which the gap closes."""
    pad_length: float = Field(0.038, gt=0, le=0.2)
    """m, along the approach."""
    finger_width: float = Field(0.027, gt=0, le=0.2)
    """m, across the approach and the closing direction."""
    finger_thickness: float = Field(0.015, gt=0, le=0.1)
    """m, behind the pad."""
    knuckle_thickness: float = Field(0.036, gt=0, le=0.2)
    """m, between the pad and the palm."""
    palm_depth: float = Field(0.04, gt=0, le=0.3)
    """m from the centre of the pads back to the first thing between the fingers."""
    palm_size: tuple[Extent, Extent, Extent] = (0.149, 0.076, 0.115)
    """m along the tool's x, y and z: a box round all that lies behind `palm_depth`."""

    @model_validator(mode="after")
    def _check_stroke(self) -> Self:
        joints, gaps, setbacks = np.reshape(self.stroke, (-1, 3)).T
        turns = np.sign(np.diff(joints))
        if len(gaps) < 2 or np.any(np.diff(gaps) <= 0) or abs(turns.sum()) != len(turns):
            raise ValueError("needs a stroke of two rows or more, in order from closed to open")
        if gaps[0] < 0 or max(gaps[-1], *abs(setbacks)) > 0.5:
            raise ValueError("has a stroke with lengths outside 0 to 0.5; give metres")
        if max(abs(joints)) > 2 * np.pi:
            raise ValueError("has a stroke whose joint passes a full turn; give radians or metres")
        return self

    @property
    def opening(self) -> float:
        """The widest gap, in m."""
        return self.stroke[-1][1]

    def gap_at(self, position: float) -> float:
        """The gap in m at a joint position."""
        joints, gaps, _ = zip(*sorted(self.stroke), strict=True)
        return float(np.interp(position, joints, gaps))

    def position_for(self, gap: float) -> float:
        """The joint position that gives a gap in m."""
        joints, gaps, _ = zip(*self.stroke, strict=True)
        return float(np.interp(gap, gaps, joints))

    def setback(self, gap: float) -> float:
        """How far, in m, the pads' centre is behind the tool frame at a gap in m."""
        _, gaps, setbacks = zip(*self.stroke, strict=True)
        return float(np.interp(gap, gaps, setbacks))

    def boxes(self, gap: float) -> Array:
        """Low and high corners (5, 2, 3), in m from the pads' centre, of boxes round the gripper.

        The first two are the fingertips, then come the knuckles and the palm.
        """
        inner, side, pad = gap / 2, self.finger_width / 2, self.pad_length / 2
        tip, knuckle = inner + self.finger_thickness, inner + self.knuckle_thickness
        x, y, z = self.palm_size
        back = -self.palm_depth
        return np.array(
            [
                [[inner, -side, -pad], [tip, side, pad]],
                [[-tip, -side, -pad], [-inner, side, pad]],
                [[inner, -side, back], [knuckle, side, -pad]],
                [[-knuckle, -side, back], [-inner, side, -pad]],
                [[-x / 2, -y / 2, back - z], [x / 2, y / 2, back]],
            ]
        )
