"""The options of `gaprl replay`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

Topic = Annotated[str | None, arg(metavar="TOPIC")]


@dataclass(frozen=True)
class Options:
    source: Annotated[Positional[Path], arg(metavar="SOURCE")]
    """A rosbag2 or one of its files, a ROS 1 bag, a RealSense recording, or a folder of images."""
    out: Annotated[Path | None, arg(metavar="BAG")] = None
    """Write the grasps and markers to this new folder, as a rosbag2."""
    report: Annotated[Path | None, arg(metavar="OUT.html")] = None
    """Write a page that shows what happened."""
    as_recorded: bool = False
    """Take only the images that the live run took, knowing what it knew, and compare the grasps."""
    target_pixel: Annotated[tuple[float, float] | None, arg(metavar="U V")] = None
    """Follow the object at this column and row of the first image."""
    profile: Annotated[Path | None, arg(metavar="FILE")] = None
    """Settings to use instead of the recorded ones."""
    weights: Annotated[Path | None, arg(metavar="FILE")] = None
    """A detector checkpoint to use instead of the profile's."""
    top: Annotated[int, arg(metavar="N")] = 10
    """How many of a whole scene's grasps to give, where there is no cell and no --target-pixel."""
    intrinsics: Annotated[tuple[float, float, float, float] | None, arg(metavar="FX FY CX CY")] = (
        None
    )
    """In pixels. Images need them, and so does a bag with no camera info."""
    depth_scale: Annotated[float | None, arg(metavar="S")] = None
    """Metres per unit of depth. Left out, 0.001 for integers and 1 for floats."""
    fps: Annotated[float, arg(metavar="F")] = 30.0
    """Of a folder of images, or of a bag whose stamps are all zero."""
    depth_topic: Topic = None
    """Needed only where a bag has several."""
    info_topic: Topic = None
    """Likewise."""
    joint_topic: Topic = None
    """Likewise."""
    json: bool = False
    """Print a line of JSON for each image."""
