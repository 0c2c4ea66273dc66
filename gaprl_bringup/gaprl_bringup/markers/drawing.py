"""The cell, the grasps and the pick, as markers. Each kind has a namespace of its own."""

from itertools import combinations, product

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from numpy.typing import ArrayLike
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from gaprl_core.body import Body
from gaprl_core.grasps import Grasp
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import Detection, JointSample, Phase, PickState
from gaprl_core.poses import Array, frame_along, make_pose, quaternion_of, transform
from gaprl_core.prediction import Target
from gaprl_core.profile import Gripper, Profile
from gaprl_core.ros.conversions import make_header
from gaprl_perception.overlay import outline, score_colour

Colour = tuple[float, ...]
"""Red, green, blue and opacity, each to 1."""

_WHITE, _GREY, _STEEL = (1, 1, 1, 1), (0.6, 0.6, 0.6, 0.7), (0.6, 0.7, 0.8, 0.35)
_RED, _CYAN, _AMBER = (1, 0.25, 0.2, 1), (0.2, 0.9, 1, 1), (1, 0.75, 0.1, 1)
_LIFETIME = Duration(sec=1)
_AHEAD = np.linspace(0, 2, 11)
"""s for which the target's path is predicted. Its arrow is the first second."""
_CORNERS = np.array(list(product((0, 1), repeat=3)))
_EDGES = [(a, b) for a, b in combinations(range(8), 2) if (a ^ b).bit_count() == 1]


class Drawing:
    """One picture, which replaces the last one whole."""

    def __init__(self, stamp: float, frame: str) -> None:
        self._header = make_header(stamp, frame)
        self.markers = MarkerArray(markers=[Marker(header=self._header, action=Marker.DELETEALL)])

    def add_detection(self, detection: Detection, gripper: Gripper) -> None:
        for row in range(len(detection.grasps)):
            grasp = detection.grasps[row]
            colour = (*np.divide(score_colour(grasp.score), 255), 1)
            self._lines("grasps", outline(grasp, gripper), colour, 0.0015)
        if detection.target:
            self._add_target(detection.target)

    def add_choice(self, grasp: Grasp, gripper: Gripper) -> None:
        self._lines("chosen", outline(grasp, gripper), _WHITE, 0.004)
        for axis in np.eye(3):
            ends = transform(grasp.pose, np.array([0 * axis, 0.05 * axis]))
            self._lines("chosen", ends, (*axis, 1), 0.003)

    def add_cell(self, profile: Profile, state: PickState | None) -> None:
        workspace = profile.workspace
        self._boxes("workspace", workspace.bounds[None], np.eye(4), _GREY)
        self._boxes("keep out", workspace.keep_out_bounds, np.eye(4), _RED)
        above = make_pose((*workspace.bounds.mean(0)[:2], workspace.ceiling + 0.08))
        text, colour = _caption(state)
        self._add("state", Marker.TEXT_VIEW_FACING, colour, (0, 0, 0.045), above).text = text

    def add_robot(
        self, joints: JointSample, kinematics: Kinematics, body: Body, gripper: Gripper
    ) -> None:
        """As the supervisor knows it, which needs neither meshes nor TF."""
        posture, gap = kinematics.posture(joints.arm), gripper.gap_at(joints.gripper)
        for (start, end), radius in zip(*body.capsules(posture), strict=True):
            if (length := np.linalg.norm(end - start)) > 1e-3:
                pose = make_pose((start + end) / 2, frame_along(end - start))
                self._add("robot", Marker.CYLINDER, _STEEL, (2 * radius, 2 * radius, length), pose)
        boxes = gripper.boxes(gap) - (0, 0, gripper.setback(gap))
        self._boxes("robot", boxes, posture.base_from_tool, (*_STEEL[:3], 1))

    def _add_target(self, target: Target) -> None:
        self._add("target", Marker.SPHERE, _CYAN, (0.012,) * 3, make_pose(target.position))
        if np.linalg.norm(target.twist[:3]) > 0.005:
            path = np.array([target.after(seconds).position for seconds in _AHEAD])
            arrow = self._add("velocity", Marker.ARROW, _CYAN, (0.005, 0.014, 0.0))
            arrow.points = _points(path[[0, len(path) // 2]])
            self._add("path", Marker.SPHERE_LIST, _CYAN, (0.006,) * 3).points = _points(path)

    def _boxes(self, name: str, boxes: Array, pose: Array, colour: Colour) -> None:
        if len(boxes):
            corners = boxes[:, _CORNERS, np.arange(3)]
            self._lines(name, transform(pose, corners[:, _EDGES]), colour, 0.002)

    def _lines(self, name: str, ends: Array, colour: Colour, width: float) -> None:
        self._add(name, Marker.LINE_LIST, colour, (width, 0, 0)).points = _points(ends)

    def _add(
        self, name: str, kind: int, colour: Colour, size: ArrayLike, pose: Array | None = None
    ) -> Marker:
        marker = Marker(
            header=self._header,
            ns=name,
            id=len(self.markers.markers),
            type=kind,
            scale=Vector3(**_named("xyz", size)),
            color=ColorRGBA(**_named("rgba", colour)),
            lifetime=_LIFETIME,
        )
        if pose is not None:
            rotation = Quaternion(**_named("xyzw", quaternion_of(pose)))
            marker.pose = Pose(position=_points(pose[:3, 3])[0], orientation=rotation)
        self.markers.markers.append(marker)
        return marker


def _caption(state: PickState | None) -> tuple[str, Colour]:
    # RViz draws a space very wide, so words are joined or go on lines of their own.
    if state is None:
        return "no_controller", _GREY
    if state.fault:
        return f"FAULT\n{state.fault}", _RED
    ended = state.phase in (Phase.IDLE, Phase.STOPPING) and state.reason
    lines = [state.phase, *[state.reason] * bool(ended), *["(dry_run)"] * (not state.enabled)]
    return "\n".join(lines), _WHITE if state.enabled else _AMBER


def _named(names: str, values: ArrayLike) -> dict[str, float]:
    return dict(zip(names, np.asarray(values, float).tolist(), strict=True))


def _points(points: Array) -> list[Point]:
    return [Point(x=x, y=y, z=z) for x, y, z in points.reshape(-1, 3).tolist()]
