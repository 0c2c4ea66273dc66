"""Objects from a folder that holds `NAME/visual.*`, `NAME/collision.obj` and `objects.csv`."""

from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial import ConvexHull, QhullError

from gaprl_core.errors import InputError
from gaprl_sim.catalogue import HEAVIEST, Entry, read_catalogue
from gaprl_sim.decomposition import convex_parts
from gaprl_sim.item import Item, Mesh

_FORMATS = ("ply", "obj", "stl", "glb", "gltf", "off")
_SMALLEST, _LARGEST = 0.005, 0.5
"""m along an object's longest side."""
_DENSITY = 500.0
"""kg/m^3, where no mass is given."""


def load_items(folder: Path, split: str | None = None) -> list[Item]:
    """The objects of one split, or all of them."""
    try:
        return [_load(folder / entry.name, entry) for entry in _chosen(folder, split)]
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}; check --objects") from error


def _chosen(folder: Path, split: str | None) -> list[Entry]:
    entries = _entries(folder)
    if not entries:
        raise InputError(f"{folder}: no objects; give each a subfolder with a mesh named visual.*")
    if split is not None:
        splits = ", ".join(sorted({entry.split for entry in entries} - {""}))
        entries = [entry for entry in entries if entry.split == split.lower()]
        if not entries:
            remedy = f"choose {splits}" if splits else "name splits in its objects.csv"
            raise InputError(f"--split: {folder} has no split {split!r}; {remedy}")
    return entries


def _entries(folder: Path) -> list[Entry]:
    paths = sorted(folder.iterdir())
    for path in paths:
        if path.name.lower() == "objects.csv":
            return read_catalogue(path)
    return [Entry(path.name) for path in paths if path.is_dir() and path.name[0] not in "._"]


def _load(folder: Path, entry: Entry) -> Item:
    files = {path.name.lower(): path for path in folder.iterdir()}
    path = next((files[name] for kind in _FORMATS if (name := f"visual.{kind}") in files), None)
    if path is None:
        raise InputError(f"{folder}: no mesh; add visual.* as one of {', '.join(_FORMATS)}")
    visual = _read(path, entry.scale)
    if not _SMALLEST <= (size := visual.extents.max()) <= _LARGEST:
        raise InputError(
            f"{path}: {size:.3g} m long, outside {_SMALLEST:g} to {_LARGEST:g} m; give metres, "
            "or a scale in objects.csv (0.001 for millimetres)"
        )
    if "collision.obj" in files:
        collision = _read(path := files["collision.obj"], entry.scale)
        if np.abs(collision.bounds - visual.bounds).max() > 0.25 * size:
            raise InputError(f"{path}: does not fit the visual mesh; use its units and its frame")
        groups = trimesh.graph.connected_components(collision.edges)
        parts = [collision.vertices[group] for group in groups]
    else:
        parts = convex_parts(visual, path)
    try:
        hulls = [ConvexHull(part) for part in parts]
    except QhullError as error:
        raise InputError(f"{path}: has a flat part; give every part some thickness") from error
    origin = np.array([*visual.bounds.mean(0)[:2], visual.bounds[0, 2]])
    return Item(
        entry.name,
        Mesh(np.array(visual.vertices) - origin, np.array(visual.faces, np.int32)),
        tuple(hull.points[hull.vertices] - origin for hull in hulls),
        entry.mass or float(np.clip(_DENSITY * sum(h.volume for h in hulls), 0.02, HEAVIEST)),
    )


def _read(path: Path, scale: float) -> trimesh.Trimesh:
    try:
        # Merging vertices would join convex parts that touch.
        mesh = trimesh.load_mesh(path, process=False, maintain_order=True, skip_materials=True)
        corners = mesh.vertices[mesh.faces]
    except Exception as error:  # Each format's parser raises errors of its own.
        raise InputError(f"{path}: not a readable mesh ({error}); export it again") from error
    if not corners.size or not np.isfinite(corners).all():
        raise InputError(f"{path}: has no valid triangles; export it again as a surface mesh")
    return trimesh.Trimesh(mesh.vertices * scale, mesh.faces, process=False)
