"""What every kind of source gives."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gaprl_bringup.replay.timeline import Timeline
from gaprl_core.camera import DEPTH_FRAME, DepthFrame
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import Detection, JointSample, Look, PickState
from gaprl_core.poses import Array
from gaprl_core.profile import Profile


@dataclass(frozen=True)
class Shot:
    """An image, and what is known of its moment."""

    frame: DepthFrame
    world_from_camera: Array | None
    """None if the joint states or the transforms do not cover it."""
    joints: JointSample | None = None
    pick: PickState | None = None
    look: Look | None = None
    """With --as-recorded."""
    live: Detection | None = None
    """Likewise: what the live run found."""


@dataclass
class Recording:
    shots: Iterable[Shot]
    """They are read as they are taken."""
    count: int | None = None
    frame: str = DEPTH_FRAME
    """The one that results are in."""
    profile: Profile | None = None
    kinematics: Kinematics | None = None
    """Only if the joint states place the camera."""
    weights: str | None = None
    """The SHA-256 of the live run's detector."""
    remarks: list[str] = field(default_factory=list)
    """For the user, about how it was read."""
    timeline: Timeline = field(default_factory=Timeline)
