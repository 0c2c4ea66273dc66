"""Scores, from ground truth, whether perception keeps to the chosen object among others."""

from collections import deque
from functools import cached_property

import numpy as np
import trimesh

from gaprl_core.messages import Detection
from gaprl_core.poses import Array, invert, transform
from gaprl_sim.cell import Cell
from gaprl_sim.episodes import Episode

_SAMPLES = 1500
"""Points on each object's surface."""
_TICKS = 16
"""Of poses kept: more than an image takes to arrive."""


class Switches:
    def __init__(self, cell: Cell, episode: Episode) -> None:
        self.switched = False
        """Whether the target's position or its best grasp has been nearer to another object."""
        self._cell, self._bodies = cell, episode.bodies
        self._history: deque[tuple[float, list[Array]]] = deque(maxlen=_TICKS)

    @cached_property
    def _surfaces(self) -> list[Array]:
        meshes = (trimesh.Trimesh(*item.visual, process=False) for item in self._bodies.values())
        return [trimesh.sample.sample_surface(mesh, _SAMPLES, seed=0)[0] for mesh in meshes]

    def point_on_top(self) -> Array:
        """(3,) m: the point of the chosen object that is nearest to the middle of its top."""
        points = transform(self._cell.pose("item"), self._surfaces[0])
        top = [*points[:, :2].mean(0), points[:, 2].max()]
        return np.asarray(points[np.linalg.norm(points - top, axis=1).argmin()])

    def record(self, now: float) -> None:
        if len(self._bodies) > 1:
            self._history.append((now, [self._cell.pose(name) for name in self._bodies]))

    def watch(self, detection: Detection) -> None:
        """Nothing counts while both fingers hold the chosen object: perception is not looking."""
        if detection.target is None or not self._history or self._cell.forces[-2:].any(1).all():
            return
        _, poses = min(self._history, key=lambda entry: abs(entry[0] - detection.stamp))
        for point in (detection.target.position, *detection.grasps.positions[:1]):
            gaps = [
                np.linalg.norm(surface - transform(invert(pose), point), axis=1).min()
                for pose, surface in zip(poses, self._surfaces, strict=True)
            ]
            self.switched |= bool(np.argmin(gaps))
