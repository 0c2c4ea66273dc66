"""The robot's shape: capsules round the arm, gripper and camera, and the gripper's corners."""

from functools import lru_cache
from itertools import combinations, pairwise, product

import numpy as np
from numba import njit

from gaprl_core.keep_out import Capsule, KeepOut
from gaprl_core.kinematics import Kinematics, Posture
from gaprl_core.poses import Array, invert, transform
from gaprl_core.profile import Profile
from gaprl_core.profile.gripper import Gripper

_NEIGHBOURS = 2
"""Links within this many joints of each other touch by design, and are not checked."""
_CLEARANCE = 0.005
"""m kept round every capsule."""
_HOUSING = 0.02
"""m by which a joint's housing may stand out past the arm's capsules, away from the other links."""
_CORNERS = np.array(list(product((0, 1), repeat=3)))


class Body:
    """Needs no meshes. Each link is taken to run along its joint's axis to the level of its centre
    of mass, and from there across to the next joint's axis.
    """

    def __init__(self, profile: Profile, kinematics: Kinematics) -> None:
        self._gripper = profile.gripper
        self._support = profile.workspace.support
        self._floor = self._support + profile.limits.support_clearance
        view = kinematics.posture(np.array(profile.arm.view))
        arm = _arm_capsules(view, kinematics, profile.limits.link_radii)
        camera, gripper = _tool_capsules(view, profile, len(kinematics.joints))
        capsules = [*arm, camera, gripper]
        self._links = links = np.array([link for link, _, _ in capsules])
        self._radii = radii = np.array([radius for _, _, radius in capsules])
        self._ends = np.array(
            [transform(invert(view.base_from_links[link]), ends) for link, ends, _ in capsules]
        )
        outer = radii + _HOUSING * (np.arange(len(links)) < len(arm))
        carried = list(zip(links, self._ends, outer, strict=True))
        self.keep_out = KeepOut(profile, kinematics, carried[:-1])

        pairs = list(combinations(range(len(links)), 2))
        # The camera stands out to one side, where the wrist can fold on to it.
        apart = [links[b] - links[a] + (b == len(arm)) > _NEIGHBOURS for a, b in pairs]
        self._pairs = np.array(pairs)[apart]
        self._apart = radii[self._pairs].sum(1) + _CLEARANCE
        moves = kinematics.ranks < links[:, None]
        self._between = moves[self._pairs[:, 1]] & ~moves[self._pairs[:, 0]]
        # The base may stand below the support, and the gripper's corners are checked instead.
        self._above = np.flatnonzero(links > _NEIGHBOURS)[:-1]
        self._heights = np.repeat(self._support + outer[self._above] + _CLEARANCE, 2)
        self._lifts = np.repeat(moves[self._above], 2, axis=0)

    def headroom(self, base_from_tool: Array, gaps: tuple[float, float]) -> float:
        """How far, in m, the tool may descend from a pose, with the fingers at either gap."""
        heights = self._corners(gaps) @ base_from_tool[2, :3] + base_from_tool[2, 3]
        return float(heights.min() - self._floor)

    def margins(self, posture: Posture, gaps: tuple[float, float]) -> tuple[Array, Array]:
        """Room (N,) in m to the support and between capsules, and its gradients (N, J)."""
        tool, jacobian = posture.base_from_tool, posture.jacobian
        ends = self._placed(posture)
        distances, wrenches = _separations(ends, self._pairs)
        corners = self._corners(gaps) @ tool[:3, :3].T
        points = np.concatenate([ends[self._above].reshape(-1, 3), corners])
        rises = jacobian[2] + points[:, 1:2] * jacobian[3] - points[:, :1] * jacobian[4]
        heights = points[:, 2] + tool[2, 3]
        count = len(self._heights)
        rises[:count] *= self._lifts
        heights[:count] -= self._heights
        heights[count:] -= self._floor
        return (
            np.concatenate([heights, distances - self._apart]),
            np.concatenate([rises, (wrenches @ jacobian) * self._between]),
        )

    def room(self, posture: Posture) -> float:
        """The least room, in m, between capsules, and under those of the arm and the camera."""
        ends = self._placed(posture)
        heights = ends[self._above, :, 2].ravel() + posture.base_from_tool[2, 3] - self._heights
        return float(min((_separations(ends, self._pairs)[0] - self._apart).min(), heights.min()))

    def capsules(self, posture: Posture) -> tuple[Array, Array]:
        """The ends (C, 2, 3) and radii (C,), in m, of the arm's and the camera's."""
        return self._placed(posture)[:-1] + posture.base_from_tool[:3, 3], self._radii[:-1]

    def _placed(self, posture: Posture) -> Array:
        """The capsules' ends (C, 2, 3), in m from the tool along the base's axes."""
        frames = posture.base_from_links[self._links]
        origins = frames[:, None, :3, 3] - posture.base_from_tool[:3, 3]
        return np.asarray(self._ends @ frames[:, :3, :3].transpose(0, 2, 1) + origins)

    def _corners(self, gaps: tuple[float, float]) -> Array:
        return np.concatenate([_corners(self._gripper, round(gap, 4)) for gap in gaps])


@lru_cache(maxsize=2048)
def _corners(gripper: Gripper, gap: float) -> Array:
    """(40, 3) m, in the tool frame."""
    corners = gripper.boxes(gap)[:, _CORNERS, np.arange(3)].reshape(-1, 3)
    return np.asarray(corners - (0.0, 0.0, gripper.setback(gap)))


def _arm_capsules(view: Posture, kinematics: Kinematics, radii: tuple[float, ...]) -> list[Capsule]:
    """In the base frame, as are the tool's."""
    frames = view.base_from_links
    centres = [transform(f, c) for f, c in zip(frames, kinematics.mass_centres, strict=True)]
    path = [(0, frames[0, :3, 3])]
    for link, column in enumerate(view.jacobian.T[np.argsort(kinematics.ranks)], start=1):
        axis = column[3:] if column[3:].any() else column[:3]
        origin = frames[link, :3, 3]
        for owner in (link - 1, link):
            path.append((owner, origin + axis * (axis @ (centres[owner] - origin))))
    return [
        (link, np.array([start, end]), radii[min(link, len(radii) - 1)])
        for (_, start), (link, end) in pairwise(path)
    ]


def _tool_capsules(view: Posture, profile: Profile, link: int) -> tuple[Capsule, Capsule]:
    """The camera's and the gripper's."""
    x, y, z = np.array(profile.camera.size) / 2
    base_from_camera = view.base_from_tool @ profile.calibration.pose
    camera = transform(base_from_camera, np.array([[-x, 0, -z], [x, 0, -z]]))
    corners = _corners(profile.gripper, profile.gripper.opening)
    axis = np.outer([corners[:, 2].min(), 0.0], (0, 0, 1))
    radius = float(np.hypot(corners[:, 0], corners[:, 1]).max())
    return (link, camera, float(np.hypot(y, z))), (
        link,
        transform(view.base_from_tool, axis),
        radius,
    )


@njit(cache=True)
def _separations(ends: Array, pairs: Array) -> tuple[Array, Array]:
    """Distances (N,) between pairs (N, 2) of segments (S, 2, 3), and for each the unit wrench
    (N, 6) that pushes the second straight away from the first.
    """
    distances, wrenches = np.empty(len(pairs)), np.empty((len(pairs), 6))
    for row in range(len(pairs)):
        first, second = ends[pairs[row, 0]], ends[pairs[row, 1]]
        uu = vv = 1e-12
        uv = uw = vw = 0.0
        for k in range(3):
            u, v = first[1, k] - first[0, k], second[1, k] - second[0, k]
            w = second[0, k] - first[0, k]
            uu, vv, uv, uw, vw = uu + u * u, vv + v * v, uv + u * v, uw + u * w, vw + v * w
        s = min(max((uw * vv - vw * uv) / max(uu * vv - uv * uv, 1e-18), 0.0), 1.0)
        t = min(max((s * uv - vw) / vv, 0.0), 1.0)
        s = min(max((t * uv + uw) / uu, 0.0), 1.0)
        point, normal, square = np.empty(3), wrenches[row], 1e-18
        for k in range(3):
            point[k] = second[0, k] + t * (second[1, k] - second[0, k])
            normal[k] = point[k] - first[0, k] - s * (first[1, k] - first[0, k])
            square += normal[k] ** 2
        distances[row] = square**0.5
        for k in range(3):
            normal[k] /= distances[row]
        for k in range(3):
            a, b = (k + 1) % 3, (k + 2) % 3
            wrenches[row, 3 + k] = point[a] * normal[b] - point[b] * normal[a]
    return distances, wrenches
