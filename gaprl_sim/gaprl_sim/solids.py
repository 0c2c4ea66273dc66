"""Convex solids, each as its vertices (V, 3) in m, and items put together from them."""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np
from scipy.spatial import ConvexHull

from gaprl_core.poses import Array, frame_along
from gaprl_sim.item import Item, Mesh


def box(size: Sequence[float] | Array) -> Array:
    """Centred on the origin."""
    return np.array(list(product((-0.5, 0.5), repeat=3))) * size


def lathe(outline: Sequence[tuple[float, float]], sides: int = 20, squareness: float = 2) -> Array:
    """Rings at each (radius, height) about z. Above 2, `squareness` squares their corners."""
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    ring /= np.linalg.norm(ring, squareness, axis=1, keepdims=True)
    return np.concatenate([np.column_stack([ring * r, np.full(sides, z)]) for r, z in outline])


def ellipsoid(size: Sequence[float] | Array) -> Array:
    """Centred on the origin."""
    latitudes = np.linspace(-1.4, 1.4, 11)
    return lathe([(np.cos(a) / 2, np.sin(a) / 2) for a in latitudes], 20) * size


def rod(start: Array, end: Array, radius: float, end_radius: float | None = None) -> Array:
    length = float(np.linalg.norm(end - start))
    upright = lathe([(radius, 0), (end_radius or radius, length)], 12)
    return np.asarray(upright @ frame_along(end - start).T + start)


def shell(outline: Sequence[tuple[float, float]], wall: float, sides: int = 14) -> list[Array]:
    """A vessel whose outside passes through each (radius, height): a floor and wall panels."""
    (radius, z) = outline[0]
    parts = [lathe([(radius, z), (radius, z + wall)], sides)]
    for (r0, z0), (r1, z1) in pairwise(outline):
        rings = lathe([(r0, z0), (r1, z1), (r0 - wall, z0 + wall), (r1 - wall, z1 + wall)], sides)
        rings = rings.reshape(4, sides, 3)
        parts += [rings[:, [side - 1, side]].reshape(-1, 3) for side in range(sides)]
    return parts


def hull_mesh(parts: Sequence[Array]) -> Mesh:
    """The surfaces of all the parts, with the faces that lie inside another part left in."""
    faces, offset = [], 0
    for part in parts:
        hull = ConvexHull(part)
        a, b, c = part[hull.simplices.T]
        inward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(1) < 0
        faces.append(np.where(inward[:, None], hull.simplices[:, ::-1], hull.simplices) + offset)
        offset += len(part)
    return Mesh(np.concatenate(parts), np.concatenate(faces).astype(np.int32))


def volume_and_centre(mesh: Mesh) -> tuple[float, Array]:
    """In m^3 and m. Where parts overlap they count twice, as they do in the physics."""
    a, b, c = mesh.vertices[mesh.faces.T]
    volumes = (np.cross(a, b) * c).sum(1) / 6
    return float(volumes.sum()), volumes @ (a + b + c) / 4 / volumes.sum()


def resting_rotation(points: Array, centre: Array, down: Array) -> Array:
    """Turns a body onto the stable face of its hull that points most nearly along `down`."""
    hull = ConvexHull(points)
    normals, heights = hull.equations[:, :3], -(hull.equations @ [*centre, 1])
    # A face is stable when the centre of mass drops onto it without leaving the hull.
    feet = centre + normals * heights[:, None]
    overhang = (feet @ normals.T + hull.equations[:, 3]).max(1)
    stable = np.flatnonzero(overhang < overhang.min() + 1e-9)
    return frame_along(-normals[stable[np.argmax(normals[stable] @ down)]]).T


def assemble(name: str, parts: Sequence[Array], down: Array, density: float) -> Item:
    """An item resting on the face nearest to `down`. It weighs from 20 to 600 g."""
    mesh = hull_mesh(parts)
    volume, centre = volume_and_centre(mesh)
    rotation = resting_rotation(mesh.vertices, centre, down)
    vertices = mesh.vertices @ rotation.T
    origin = [*(vertices.min(0) + vertices.max(0))[:2] / 2, vertices[:, 2].min()]
    return Item(
        name,
        Mesh(vertices - origin, mesh.faces),
        tuple(part @ rotation.T - origin for part in parts),
        float(np.clip(volume * density, 0.02, 0.6)),
    )
