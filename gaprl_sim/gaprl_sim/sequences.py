"""Depth sequences like Moving GraspNet's: several moving objects, seen by a moving camera."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from gaprl_core.camera import DepthFrame
from gaprl_core.poses import Array, exp_rotation, invert, make_pose
from gaprl_sim import sensor
from gaprl_sim.item import Item, Mesh
from gaprl_sim.render import Canvas
from gaprl_sim.shapes import procedural_item
from gaprl_sim.wander import RATE, wander

FRAMES = 240
_HAND_EYE = (0.002, np.radians(0.5))
"""m and rad: one sigma of the calibration's error."""
_MARGIN = 0.04
"""m round the middle of each object's foot that stays in the picture."""
_TABLE = Mesh(
    np.array([[-2.0, -2, 0], [2, -2, 0], [2, 2, 0], [-2, 2, 0]]),
    np.array([[0, 1, 2], [0, 2, 3]], np.int32),
)


class Footage:
    """Three or four of `scans`, or else of procedural objects, on a table at z = 0."""

    def __init__(self, scans: Sequence[Item], rng: Generator, frames: int = FRAMES) -> None:
        count = int(rng.integers(3, 5))
        if scans:
            self.items = [scans[k] for k in rng.choice(len(scans), count, len(scans) < count)]
        else:
            self.items = [procedural_item(rng) for _ in range(count)]
        self.poses, self.velocities = wander(self.items, frames, rng)
        self._true_cameras = _camera_path(self.poses[..., :3, 3], rng)
        error = make_pose(
            rng.normal(0, _HAND_EYE[0], 3), exp_rotation(rng.normal(0, _HAND_EYE[1], 3))
        )
        self.cameras = self._true_cameras @ error
        """(frames, 4, 4): `base_from_camera`, as a calibrated robot believes it to be."""
        self.believed_from_true = self.cameras @ np.linalg.inv(self._true_cameras)
        """(frames, 4, 4): takes a true pose to where a perfect observer would report it."""
        self._seed = int(rng.integers(2**62))

    def image(self, index: int) -> DepthFrame:
        """What the sensor reports at one frame, with motion blur."""
        lens, depths = sensor.d435_intrinsics(), []
        neighbours = [max(index - 1, 0), min(index + 1, len(self.poses) - 1)]
        for other in neighbours:
            # Over so small a step, blending the matrices leaves them rigid.
            camera, poses = (
                part[index] + sensor.EXPOSURE * RATE / 2 * (part[other] - part[index])
                for part in (self._true_cameras, self.poses)
            )
            canvas, camera_from_base = Canvas(lens, sensor.SHAPE), invert(camera)
            for item, pose in zip(self.items, poses, strict=True):
                canvas.draw(item.visual, camera_from_base @ pose)
            canvas.draw(_TABLE, camera_from_base)
            depths.append(canvas.depth)
        rng = np.random.default_rng([self._seed, index])
        image = sensor.measure(depths[0], depths[1], lens, rng)
        return DepthFrame(index / RATE, image, sensor.SCALE, lens)


def _camera_path(places: Array, rng: Generator) -> Array:
    """It swings round the objects at `places` (frames, objects, 3), and rises and falls.

    It stays 25 to 50 degrees off vertical and 0.42 to 0.58 m away, or as much farther as keeps
    every object in the picture.
    """
    phases, periods = rng.uniform((0, 6), (2 * np.pi, 14), (3, 2)).T
    waves = np.sin(phases + 2 * np.pi * np.arange(len(places))[:, None] / RATE / periods)
    swing, tilt, distance = (waves * (0.4, 0.22, 0.08) + (0, np.pi + 0.65, 0.5)).T
    turns = exp_rotation(np.outer(swing, (0, 0, 1))) @ exp_rotation(np.outer(tilt, (1, 0, 0)))
    aims = places.mean(1)
    local = (places - aims[:, None]) @ turns
    fx, fy, cx, cy = sensor.d435_intrinsics()
    needed = ((np.abs(local[..., :2]) + _MARGIN) * (fx / cx, fy / cy)).max(2) - local[..., 2]
    distance += max(0, (needed.max(1) - distance).max())
    return make_pose(aims - distance[:, None] * turns[:, :, 2], turns)
