"""A third-person picture of the cell."""

from itertools import pairwise

import numpy as np

from gaprl_core.camera import Intrinsics
from gaprl_core.poses import Array, invert, make_pose
from gaprl_sim.cell import Cell
from gaprl_sim.episodes import Episode
from gaprl_sim.item import Mesh
from gaprl_sim.render import Canvas
from gaprl_sim.robot import ARM_XML, GRIPPER_XML, Skin, skins
from gaprl_sim.solids import box, hull_mesh, lathe, rod

BACKGROUND = (244, 246, 249)
_EYE, _LOOK_AT = np.array([1.85, 0.72, 0.9]), np.array([0.42, 0.06, 0.29])
_COLOURS, _OTHER = {"item": (255, 135, 40), "giver": (215, 165, 135)}, (150, 170, 215)
_STRIPE = 0.05
"""m along the belt."""


class Picture:
    def __init__(self, cell: Cell, episode: Episode, shape: tuple[int, int]) -> None:
        height, width = self._shape = shape
        self.intrinsics = Intrinsics(1.72 * height, 1.72 * height, width / 2, height / 2)
        ahead = (_LOOK_AT - _EYE) / np.linalg.norm(_LOOK_AT - _EYE)
        right = np.cross(ahead, (0, 0, 1)) / np.linalg.norm(ahead[:2])
        axes = np.column_stack([right, np.cross(ahead, right), ahead])
        self.eye_from_base = invert(make_pose(_EYE, axes))

        self._cell, self._on_belt = cell, episode.motion.on_belt
        housing = cell.model.geom("camera")
        palm = (invert(cell.pose("camera")) @ cell.pose("flange"))[:3, 3]
        self._skins = [
            *skins(ARM_XML),
            *skins(GRIPPER_XML),
            Skin("camera", hull_mesh([box(2 * housing.size) + housing.pos]), (190, 195, 205)),
            Skin("camera", hull_mesh([rod(housing.pos, palm, 0.008)]), (70, 70, 75)),
            *(Skin(name, mesh, _COLOURS.get(name, _OTHER)) for name, mesh in cell.meshes.items()),
        ]

    def draw(self) -> Array:
        """(H, W, 3) RGB of the cell as it is now."""
        cell = self._cell
        canvas, shadow = (Canvas(self.intrinsics, self._shape, shaded) for shaded in (True, False))
        canvas.colour[:] = BACKGROUND
        for mesh, pose, rgb in self._scenery():
            canvas.draw(mesh, self.eye_from_base @ pose, rgb)
        scenery = canvas.depth.copy()
        flatten = np.diag([1.0, 1.0, 0.0, 1.0])
        flatten[2, 3] = cell.pose("support")[2, 3] + cell.model.geom("support").size[2]
        for skin in self._skins:
            pose = cell.pose(skin.body)
            canvas.draw(skin.mesh, self.eye_from_base @ pose, skin.rgb)
            shadow.draw(skin.mesh, self.eye_from_base @ flatten @ pose)
        shaded = np.isclose(shadow.depth, scenery, rtol=0.01) & (canvas.depth == scenery)
        shaded &= np.isfinite(scenery)
        canvas.colour[shaded] = canvas.colour[shaded] * 0.8
        return canvas.colour

    def _scenery(self) -> list[tuple[Mesh, Array, tuple[int, int, int]]]:
        cell = self._cell
        table, support = (2 * cell.model.geom(name).size for name in ("table", "support"))
        pose = cell.pose("support")
        pieces = [
            (lathe([(0.09, -0.8), (0.09, 0)], 40), np.eye(4), (150, 155, 165)),
            (box(table), cell.pose("table"), (235, 235, 232)),
        ]
        if self._on_belt:
            # Stripes show that it moves.
            reach = table[1] / 2
            ends = (np.arange(-2, 2, _STRIPE) + pose[1, 3] % (2 * _STRIPE)).clip(-reach, reach)
            for index, (low, high) in enumerate(pairwise(ends)):
                if high - low > 1e-4:
                    stripe = make_pose((pose[0, 3], (low + high) / 2, pose[2, 3]))
                    rgb = (76, 100, 118) if index % 2 else (104, 130, 148)
                    pieces.append((box((support[0], high - low, support[2])), stripe, rgb))
        else:
            pieces.append((box(support), pose, (98, 123, 140)))
        return [(hull_mesh([points]), pose, rgb) for points, pose, rgb in pieces]
