"""An object to pick."""

from dataclasses import dataclass
from typing import NamedTuple

from gaprl_core.poses import Array


class Mesh(NamedTuple):
    vertices: Array
    """(V, 3) float64, m."""
    faces: Array
    """(F, 3) int32, anticlockwise from outside."""


@dataclass(frozen=True, eq=False)
class Item:
    """In its own frame it is centred over the origin and rests on z = 0."""

    name: str
    visual: Mesh
    parts: tuple[Array, ...]
    """The vertices (V, 3), in m, of each convex part that it collides with."""
    mass: float
    """kg."""
