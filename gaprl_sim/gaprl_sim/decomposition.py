"""Convex parts for a mesh that came without any. CoACD is slow, so its results are cached."""

import hashlib
import os
import sys
from pathlib import Path

import numpy as np
import trimesh

from gaprl_core.poses import Array

_SEARCH = {"mcts_nodes": 8, "mcts_iterations": 30, "mcts_max_depth": 2}


def convex_parts(visual: trimesh.Trimesh, source: Path) -> list[Array]:
    """The vertices (V, 3) of each part. `source` is named in a notice to the user."""
    mesh = trimesh.Trimesh(visual.vertices, visual.faces)
    if mesh.is_convex or np.linalg.matrix_rank(mesh.vertices - mesh.vertices[0], 1e-6) < 3:
        return [mesh.vertices]
    digest = hashlib.sha256(mesh.triangles.tobytes() + repr(_SEARCH).encode()).hexdigest()
    cached = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", f"gaprl/{digest}.npz")
    if not cached.exists():
        import coacd  # Slow to load, and seldom needed.

        print(f"{source}: computing its convex parts, once", file=sys.stderr)
        coacd.set_log_level("error")
        parts = coacd.run_coacd(coacd.Mesh(mesh.vertices, mesh.faces), **_SEARCH)
        cached.parent.mkdir(parents=True, exist_ok=True)
        draft = cached.with_suffix(f".{os.getpid()}.npz")
        np.savez(draft, *(vertices for vertices, _ in parts))
        draft.replace(cached)
    with np.load(cached) as arrays:
        return list(arrays.values())
