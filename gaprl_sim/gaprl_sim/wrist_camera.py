"""The D435 on the wrist: when it exposes, what it sees, and when its images arrive."""

from collections import deque

import numpy as np

from gaprl_core.camera import DepthFrame
from gaprl_core.poses import Array, invert
from gaprl_sim.cell import Cell
from gaprl_sim.episodes import Episode
from gaprl_sim.item import Mesh
from gaprl_sim.motions import PERIOD
from gaprl_sim.render import Canvas
from gaprl_sim.robot import GRIPPER_XML, HAND, Skin, skins
from gaprl_sim.sensor import EXPOSURE, SCALE, SHAPE, d435_intrinsics, flawless, measure

_EPSILON = 1e-6
"""s."""
_LINKAGE = slice(6, 14)
"""The gripper's joints, among the positions."""
_FINGER_STEP = 0.003
"""rad that a joint of the gripper turns before it is drawn again: half a pixel."""


class WristCamera:
    """An exposure lasts from one control tick to the next."""

    def __init__(
        self, cell: Cell, episode: Episode, rate: float, shape: tuple[int, int] = SHAPE
    ) -> None:
        self._shape, self._intrinsics = shape, d435_intrinsics(shape)
        self._cell, self._episode, self._rate = cell, episode, rate
        self._rng = np.random.default_rng(episode.noise_seed)
        self._opening: Array | None = None
        self._on_the_way: deque[DepthFrame] = deque()
        self._tops = {name: _top(cell.model.geom(name).size) for name in ("table", "support")}

        hand = skins(GRIPPER_XML)
        self._fingers = [skin for skin in hand if not skin.body.startswith(HAND + "base")]
        self._palm = self._with([s for s in hand if s.body.startswith(HAND + "base")], np.inf)
        self._gripper, self._drawn_at = self._palm, np.full(8, np.inf)

    def update(self, tick: int, now: float) -> DepthFrame | None:
        """Call at every tick. Returns the image that arrives then, if one does."""
        if self._opening is not None:
            if self._episode.clean:
                depth = flawless(self._opening, self.true_depth())
            else:
                depth = measure(self._opening, self.true_depth(), self._intrinsics, self._rng)
            self._on_the_way.append(DepthFrame(now - EXPOSURE / 2, depth, SCALE, self._intrinsics))
        due = (tick * PERIOD * self._rate + _EPSILON) % 1 < PERIOD * self._rate
        self._opening = self.true_depth() if due else None
        if self._on_the_way and now - self._on_the_way[0].stamp > self._episode.latency - _EPSILON:
            return self._on_the_way.popleft()
        return None

    def true_depth(self) -> Array:
        """(H, W) m, infinite where there is nothing."""
        cell = self._cell
        linkage = cell.data.qpos[_LINKAGE]
        if np.abs(linkage - self._drawn_at).max() > _FINGER_STEP:
            self._gripper, self._drawn_at = self._with(self._fingers, self._palm), linkage.copy()
        canvas, camera_from_base = (
            Canvas(self._intrinsics, self._shape),
            invert(cell.pose("camera")),
        )
        canvas.depth[:] = self._gripper
        for name, mesh in (cell.meshes | self._tops).items():
            canvas.draw(mesh, camera_from_base @ cell.pose(name))
        return canvas.depth

    def _with(self, parts: list[Skin], depth: Array | float) -> Array:
        canvas, camera_from_base = (
            Canvas(self._intrinsics, self._shape),
            invert(self._cell.pose("camera")),
        )
        canvas.depth[:] = depth
        for skin in parts:
            canvas.draw(skin.mesh, camera_from_base @ self._cell.pose(skin.body))
        return canvas.depth


def _top(half_size: Array) -> Mesh:
    corners = np.array([[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]]) * half_size
    return Mesh(corners, np.array([[0, 1, 2], [0, 2, 3]], np.int32))
