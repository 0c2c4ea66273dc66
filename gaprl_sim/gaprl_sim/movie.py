"""A GIF of an episode: the cell from outside, the wrist's depth image and a caption."""

from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gaprl_core.camera import DepthFrame
from gaprl_core.errors import InputError
from gaprl_core.grasps import GraspSet
from gaprl_core.messages import Phase
from gaprl_core.poses import Array, transform
from gaprl_sim.picture import Picture
from gaprl_sim.simulation import Simulation

_WIDTH, _HEIGHT = 680, 380
_FINE = 2
"""Drawn this many times larger, then reduced, to smooth the edges."""
_INTERVAL = 0.1
"""s."""
_GRASPS = 5
_AIMING = (Phase.SEARCH, Phase.APPROACH, Phase.MOVE_FORWARD)
_INK, _GREEN = (40, 48, 60), (0, 190, 95)
_DEPTHS = np.geomspace(0.17, 1.0, 23)
_RAMP = np.array([(253, 231, 90), (70, 190, 120), (40, 120, 145), (60, 50, 120)])
"""RGB from near to far."""


class _Shot(NamedTuple):
    positions: Array
    depth: DepthFrame | None
    title: str
    elapsed: float
    grasps: GraspSet | None


class Movie:
    """Recording costs next to nothing: the pictures are drawn on saving."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._shots: list[_Shot] = []
        self._depth: DepthFrame | None = None
        self._start = simulation.time

    def record(self, frame: DepthFrame | None, phase: str, grasps: GraspSet | None = None) -> None:
        """Call after every `advance`, with what it returned. `grasps` are in the base frame."""
        self._depth = frame or self._depth
        if self._simulation.time - self._start >= len(self._shots) * _INTERVAL:
            self._shots.append(self._shot(phase, grasps if phase in _AIMING else None))

    def save(self, path: Path) -> None:
        cell = self._simulation.cell
        picture = Picture(cell, self._simulation.episode, (_FINE * _HEIGHT, _FINE * _WIDTH))
        images = []
        for shot in [*self._shots, self._shot(self._simulation.outcome or "unfinished", None)]:
            cell.data.qpos = shot.positions  # The last one puts the simulation back as it was.
            mujoco.mj_kinematics(cell.model, cell.data)
            images.append(_compose(picture, shot))
        # With one palette and no dithering, what stands still costs nothing after the first image.
        samples = np.vstack([np.asarray(image) for image in images[:: len(images) // 6 + 1]])
        palette = Image.fromarray(samples).quantize(63, Image.Quantize.MAXCOVERAGE, kmeans=1)
        first, *rest = (i.quantize(palette=palette, dither=Image.Dither.NONE) for i in images)
        durations = [1000 * _INTERVAL] * len(rest) + [1000]
        try:
            first.save(path, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}; choose another file") from error

    def _shot(self, title: str, grasps: GraspSet | None) -> _Shot:
        positions, now = self._simulation.cell.data.qpos.copy(), self._simulation.time
        return _Shot(positions, self._depth, title, now - self._start, grasps)


def _compose(picture: Picture, shot: _Shot) -> Image.Image:
    fine = Image.fromarray(picture.draw())
    if shot.grasps is not None:
        best = shot.grasps.best_first().take(slice(_GRASPS)).transformed(picture.eye_from_base)
        for pose, width in zip(best.poses, best.widths, strict=True):
            jaws = np.array([(-1, 0, 1), (-1, 0, -2), (1, 0, -2), (1, 0, 1)]) * (
                width / 2,
                0,
                0.018,
            )
            pixels = picture.intrinsics.project(transform(pose, jaws))
            ImageDraw.Draw(fine).line(pixels.ravel().tolist(), _GREEN, 3)
    image = fine.reduce(_FINE)
    pen = ImageDraw.Draw(image)
    heading, detail = shot.title.replace("_", " ").capitalize(), f"{shot.elapsed:.1f} s, simulated"
    pen.text((16, _HEIGHT - 60), heading, _INK, ImageFont.load_default(24))
    pen.text((16, _HEIGHT - 28), detail, _INK, ImageFont.load_default(14))
    if shot.depth is not None:
        inset = Image.fromarray(_colours(shot.depth))
        left = _WIDTH - inset.width - 12
        image.paste(inset, (left, 30))
        pen.text((left, 10), "Wrist depth", _INK, ImageFont.load_default(14))
    return image


def _colours(frame: DepthFrame) -> Array:
    """(H / 2, W / 2, 3) RGB, dark where there is no reading."""
    depth = frame.depth[::2, ::2] * frame.scale
    level = np.digitize(depth, _DEPTHS) / len(_DEPTHS) * (len(_RAMP) - 1)
    rgb = np.stack([np.interp(level, range(len(_RAMP)), channel) for channel in _RAMP.T], -1)
    return np.where(depth[..., None] > 0, rgb, _INK).astype(np.uint8)
