"""Find grasps in one depth image or point cloud, in its own frame, best first."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from tyro.conf import Positional, arg

from gaprl_bringup.console import report
from gaprl_core.camera import DepthFrame
from gaprl_core.checkpoints import load_checkpoint
from gaprl_core.errors import InputError
from gaprl_core.grasps import GraspSet
from gaprl_core.poses import quaternion_of
from gaprl_core.profile import Gripper, load_profile
from gaprl_perception.files import Cloud, load_scan

_PICTURES = (".png", ".jpg", ".jpeg")


@dataclass(frozen=True)
class Options:
    file: Annotated[Positional[Path], arg(metavar="FILE")]
    """A 16-bit PNG, a TIFF, or an NPY, PCD or PLY file."""
    intrinsics: Annotated[tuple[float, float, float, float] | None, arg(metavar="FX FY CX CY")] = (
        None
    )
    """The depth camera's focal lengths and principal point, in pixels. Clouds need none."""
    depth_scale: Annotated[float | None, arg(metavar="S")] = None
    """Metres per unit of the file. Left out, 0.001 for integer depth, and 1 for the rest."""
    viewpoint: Annotated[tuple[float, float, float] | None, arg(metavar="X Y Z")] = None
    """Where a cloud's sensor was, in the file's unit. Left out, its VIEWPOINT or its origin."""
    image: Annotated[Path | None, arg(metavar="OUT.png")] = None
    """Write a picture of the grasps here."""
    top: Annotated[int, arg(metavar="N")] = 10
    """List and draw at most this many grasps."""
    weights: Annotated[Path | None, arg(metavar="FILE")] = None
    """A detector checkpoint to use instead of the profile's or the shipped one."""
    profile: Annotated[Path | None, arg(metavar="FILE")] = None
    """A cell profile, for its gripper and detector weights. Left out, a Robotiq 2F-85."""
    json: bool = False
    """Print JSON instead of a table."""


def run(options: Options) -> None:
    if options.top < 1:
        raise InputError(f"--top {options.top} would list nothing; give 1 or more")
    gripper, weights = Gripper(), options.weights
    if options.profile:
        profile = load_profile(options.profile)
        gripper, weights = profile.gripper, weights or profile.perception.weights
    if weights:
        load_checkpoint(weights, "detector")  # Refuse a bad one before the slow work.
    scan = load_scan(options.file, options.intrinsics, options.depth_scale, options.viewpoint)
    if options.image:
        _check_picture(options.image, options.file)

    has_readings = (scan.points if isinstance(scan, Cloud) else scan.depth).any()
    found = _detect(scan, weights, gripper) if has_readings else GraspSet.empty()
    grasps = found.take(slice(options.top))
    if options.image:
        _save_picture(options.image, scan, grasps, gripper)
    rows = grasp_rows(grasps)
    nothing = "No grasps found." if has_readings else "No grasps: the file holds no readings."
    text = _table(grasps, len(found)) if rows else nothing
    report({"grasps": rows, "found": len(found)}, options.json, text)


def grasp_rows(grasps: GraspSet) -> list[dict[str, Any]]:
    """As the commands print them in JSON."""
    columns = grasps.positions, quaternion_of(grasps.poses), grasps.widths, grasps.scores
    names = "position", "quaternion", "width", "score"
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _detect(scan: DepthFrame | Cloud, weights: Path | None, gripper: Gripper) -> GraspSet:
    # This is slow to import, so it waits until the input has passed every check.
    from gaprl_perception.scene import detect_in_cloud, detect_in_depth

    if isinstance(scan, Cloud):
        return detect_in_cloud(scan.points, weights, gripper=gripper, viewpoint=scan.viewpoint)
    return detect_in_depth(scan, weights, gripper=gripper)


def _check_picture(path: Path, source: Path) -> None:
    try:
        if path.exists() and path.samefile(source):
            fault = "would overwrite the input; give another name"
        elif path.is_dir():
            fault = "is a folder; give a file's name, such as grasps.png"
        elif path.suffix.lower() not in _PICTURES:
            fault = f"has an unknown extension; give one of {', '.join(_PICTURES)}"
        elif not path.parent.is_dir():
            fault = "is in a folder that does not exist; create it first"
        elif not os.access(path if path.exists() else path.parent, os.W_OK):
            fault = "is not writable; give another path"
        else:
            return
    except OSError as error:
        fault = f"{error.strerror}; give another path"
    raise InputError(f"--image {path}: {fault}")


def _save_picture(path: Path, scan: DepthFrame | Cloud, grasps: GraspSet, gripper: Gripper) -> None:
    from gaprl_perception.overlay import draw_cloud_grasps, draw_grasps

    if isinstance(scan, Cloud):
        picture = draw_cloud_grasps(scan.points, grasps, gripper, scan.viewpoint)
    else:
        picture = draw_grasps(scan.depth * scan.scale, scan.intrinsics, grasps, gripper)
    try:
        picture.save(path)
    except OSError as error:
        raise InputError(f"--image {path}: {error.strerror}; give another path") from error


def _table(grasps: GraspSet, found: int) -> str:
    names = ("score", "width", "x", "y", "z", "qx", "qy", "qz", "qw")
    lines = ["  #" + "".join(f"{name:>8}" for name in names)]
    for row in range(len(grasps)):
        grasp = grasps[row]
        numbers = (grasp.score, grasp.width, *grasp.pose[:3, 3], *quaternion_of(grasp.pose))
        lines.append(f"{row + 1:3}" + "".join(f" {number:z7.3f}" for number in numbers))
    lines.append(f"The best {len(grasps)} of {found}, in metres, in the file's frame.")
    return "\n".join(lines)
