"""The detector's training data: random scenes, seen through the sensor model and labelled."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter, zoom
from scipy.spatial import cKDTree

from gaprl_core.camera import DepthFrame, Intrinsics
from gaprl_core.poses import Array, exp_rotation, frame_along, invert, make_pose, transform
from gaprl_core.profile.gripper import Gripper
from gaprl_perception.cloud import NO_PLANE, deproject, farthest_points, voxelise
from gaprl_perception.log.anchors import ORIENTATIONS, UNITS
from gaprl_perception.log.dataset import LEVELS, Regions
from gaprl_perception.log.regions import region_context
from gaprl_sim import sensor
from gaprl_sim.item import Item, Mesh
from gaprl_sim.labels import Surface, label_region, sample_item, sample_mesh
from gaprl_sim.render import Canvas
from gaprl_sim.shapes import procedural_item
from gaprl_sim.solids import box, hull_mesh

_TABLE = hull_mesh([box((6, 6, 0.1)) - (0, 0, 0.05)])
_BOUNDS = np.array([[-0.25, -0.25, -1.0], [0.25, 0.25, 1.0]])
_GRIPPER = Gripper()
_REGIONS = 12
"""In each view."""

Placed = tuple[Mesh, Surface]


def labelled_views(
    count: int, scans: Sequence[Item], rng: Generator, piled: bool = False
) -> Regions:
    """Regions from `count` scenes. One object in seven is from `scans`, if there are any.

    `piled` scenes are crowded as in a tote, and the detector is not told where their support is.
    """
    views = (_view(scans, piled, rng) for _ in range(count))
    return Regions.join([view for view in views if view is not None])


def _place(mesh: Mesh, surface: Surface, pose: Array) -> Placed:
    return Mesh(transform(pose, mesh.vertices), mesh.faces), surface.transformed(pose)


def _objects(scans: Sequence[Item], floating: bool, piled: bool, rng: Generator) -> list[Placed]:
    """One object, several side by side, or a heap."""
    count = 1 if floating or rng.random() < 0.65 else rng.integers(2, 7)
    heaped = floating or (count > 1 and rng.random() < 0.4)
    if piled:
        count, heaped = rng.integers(1, 12), False
    placed: list[Placed] = []
    for _ in range(count):
        scanned = len(scans) > 0 and rng.random() < 1 / 7
        item = scans[int(rng.integers(len(scans)))] if scanned else procedural_item(rng)
        surface = sample_item(item, rng)
        rotation = exp_rotation(rng.normal(0, 0.3 * heaped, 3)) @ exp_rotation(
            (0, 0, rng.uniform(0, 2 * np.pi))
        )
        pose = make_pose((0, 0, 0.2 * floating - (surface.points @ rotation[2]).min()), rotation)
        if placed:
            others = cKDTree(np.vstack([s.points[::4] for _, s in placed]))
            heading = rng.uniform(0, 2 * np.pi)
            outwards = np.array([np.cos(heading), np.sin(heading), 0])
            pose[:3, 3] += outwards * rng.uniform(0.04, 0.13)
            # In a pile, an object climbs on to those under it about as readily as it slides off.
            step = (0, 0, 0.008) if heaped else 0.012 * outwards
            step = 0.007 * outwards + (0, 0, rng.uniform(0, 0.004)) if piled else step
            while others.query(transform(pose, surface.points[::8]))[0].min() < 0.005:
                pose[:3, 3] += step
        placed.append(_place(item.visual, surface, pose))
    return placed


def _wall(objects: list[Placed], rng: Generator) -> Placed:
    """A bin's wall or a rail, just beside the objects. It offers no grasp."""
    height, thickness = rng.uniform(0.04, 0.22), rng.choice((0.004, 0.012, 0.03))
    mesh = hull_mesh([box((thickness, 0.5, height)) + np.array([thickness / 2, 0, height / 2])])
    turn = exp_rotation((0, 0, rng.uniform(0, 2 * np.pi)))
    beside = max((s.points @ turn[:, 0]).max() for _, s in objects) + rng.uniform(0, 0.06)
    pose = make_pose(turn[:, 0] * beside, turn @ exp_rotation((0, rng.uniform(0, 0.5), 0)))
    return _place(mesh, sample_mesh(mesh, rng, 0.005), pose)


def _camera(aim: Array, rng: Generator) -> Array:
    """`world_from_camera`: most often as a wrist camera sees a grasp from above."""
    wrist = rng.random() < 0.7
    tilt = np.radians(rng.uniform(5, 50) if wrist else rng.uniform(0, 72))
    distance = rng.uniform(0.2, 0.6) if wrist else rng.uniform(0.25, 1.0)
    ray = np.array([np.sin(tilt), 0, -np.cos(tilt)])
    rotation = frame_along(ray + rng.normal(0, 0.15, 3)) @ exp_rotation((0, 0, rng.uniform(0, 7)))
    return make_pose(aim - distance * ray, rotation)


def _image(
    meshes: list[Mesh], world_from_camera: Array, smoothed: bool, rng: Generator
) -> DepthFrame:
    """The sensor model, and at times the faults of other cameras and of shiny or dark things."""
    fx, fy, cx, cy = sensor.d435_intrinsics()
    magnification = 1 if rng.random() < 0.6 else rng.uniform(1, 1.8)
    intrinsics = Intrinsics(fx * magnification, fy * magnification, cx, cy)
    canvas = Canvas(intrinsics, sensor.SHAPE)
    for mesh in (*meshes, _TABLE):
        canvas.draw(mesh, invert(world_from_camera))
    depth = np.minimum(canvas.depth, np.float32(2 * sensor.FARTHEST))
    if rng.random() < 0.25 or smoothed:
        smooth = gaussian_filter(depth, rng.uniform(0.6, 2.0))
        depth = np.where(np.abs(smooth - depth) < 0.015, smooth, depth)
    image = sensor.measure(depth, depth, intrinsics, rng)
    if rng.random() < 0.3:
        holes = zoom(rng.normal(size=(30, 53)), 8, order=1)
        image[holes > rng.uniform(0.3, 1.2)] = 0
    if rng.random() < 0.3:
        # A finger, or the image's edge, hides part of the scene.
        row, column = rng.integers((60, 110), (180, 310))
        image[: row if rng.random() < 0.7 else None, column : column + rng.integers(15, 70)] = 0
    return DepthFrame(0.0, image, sensor.SCALE, intrinsics)


def _view(scans: Sequence[Item], piled: bool, rng: Generator) -> Regions | None:
    floating = rng.random() < 0.06 and not piled
    objects = _objects(scans, floating, piled, rng)
    scene = objects + ([_wall(objects, rng)] if rng.random() < 0.12 else [])
    surfaces = [surface for _, surface in scene]
    camera = _camera(surfaces[0].centre_of_mass, rng)
    plane = np.array([0.0, 0.0, 1.0, 0.0])
    fitted = plane + np.array([0, 0, 0, rng.normal(0, 0.0007)])
    if floating and rng.random() < 0.4:
        seen = surfaces[0].points + rng.normal(0, 0.0005, surfaces[0].points.shape)
    else:
        image = _image([mesh for mesh, _ in scene], camera, piled and rng.random() < 0.6, rng)
        seen = deproject(image, camera, _BOUNDS, NO_PLANE if piled else fitted)
    seen, _ = voxelise(seen)
    if len(seen) < 2 * _REGIONS:
        return None

    approach = rng.normal(0, 0.02, 3) - plane[:3]
    if floating or rng.random() < (0.7 if piled else 0.18):
        approach += (camera[:3, 2] - approach) * min(1, rng.uniform(0.3, 1.6))
    axes = make_pose(rotation=frame_along(approach).T)
    seen, eye = transform(axes, seen), transform(axes, camera[:3, 3])
    surfaces = [surface.transformed(axes) for surface in surfaces]
    plane, fitted = axes @ plane, axes @ fitted

    # Half the centres are spread out, and half lie on the front, where most grasps are.
    front = np.argsort(seen[:, 2] + rng.exponential(0.04, len(seen)))[: len(seen) // 3]
    if piled:
        raised = np.flatnonzero(seen @ plane[:3] > 0.006)
        front = raised if len(raised) else front
    spread = farthest_points(seen, 4 * _REGIONS, rng.integers(len(seen), size=1))
    kinds = (front, front, front, spread) if piled else (front, spread)
    centres = seen[np.concatenate([rng.choice(rows, _REGIONS // 2) for rows in kinds])]
    labels = np.zeros((len(centres), len(UNITS), len(ORIENTATIONS)))
    for label, centre in zip(labels, centres, strict=True):
        gaps = [((s.points - centre) ** 2).sum(1).min() for s in surfaces]
        owner = int(np.argmin(gaps))
        if owner < len(objects) and not (piled and min(gaps) > 0.012**2):
            others = [np.empty((0, 3))] + [s.points for s in surfaces if s is not surfaces[owner]]
            label[:] = label_region(centre, surfaces[owner], np.vstack(others), plane, _GRIPPER)
    return Regions(
        seen.astype(np.float32),
        centres.astype(np.float32),
        np.tile([0, len(seen)], (len(centres), 1)),
        region_context(centres, eye, NO_PLANE if piled else fitted),
        np.round(np.clip(labels, -1, 1) * LEVELS).astype(np.int8),
    )
