"""Whole files, real ones among them, with no camera pose."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from gaprl_core.camera import DepthFrame, Intrinsics
from gaprl_core.grasps import grasp_distances
from gaprl_core.poses import exp_rotation, invert, make_pose, transform
from gaprl_core.profile import Gripper
from gaprl_perception.files import load_scan
from gaprl_perception.scene import detect_in_cloud, detect_in_depth
from gaprl_perception.support import find_plane
from gaprl_sim.labels import sample_mesh
from gaprl_sim.solids import box, hull_mesh

DLR, BIN = (425.773, 425.773, 427.202, 237.662), (619.871, 619.871, 314.241, 238.906)
FRAMES = {
    "dlr/depth_200.png": (DLR, 0.001),
    "dlr/depth_201.png": (DLR, 0.001),
    "arc/bin_0.depth.png": (BIN, 0.0001),
    "arc/bin_1.depth.png": ((616.850, 616.850, 310.509, 247.691), 0.0001),
    "arc/tote.depth.png": ((616.522, 616.522, 311.354, 231.087), 0.0001),
}


def dropped(frame, rng):
    return replace(frame, depth=frame.depth * (rng.random(frame.depth.shape) > 0.3))


def flying(frame, rng):
    """At every step in depth a third of the pixels land in between, and a few stray anywhere."""
    depth, beside = frame.depth.copy(), np.roll(frame.depth, 1, 1)
    steps = (
        (np.abs(depth - beside) > 0.02) & (depth * beside > 0) & (rng.random(depth.shape) < 1 / 3)
    )
    depth[steps] += (beside - depth)[steps] * rng.random(steps.sum())
    strays = rng.random(depth.shape) < 0.001
    depth[strays] *= rng.uniform(0.7, 1, strays.sum())
    return replace(frame, depth=depth)


def halved(frame, rng):
    lens = Intrinsics(*np.array(frame.intrinsics) / 2)
    return replace(frame, depth=frame.depth[::2, ::2].copy(), intrinsics=lens)


def assert_five_sound(grasps, points, strays=0):
    assert len(grasps) >= 5 and grasps.scores[4] > 0.5
    grasps = grasps.take(slice(5))
    distances, angles = grasp_distances(grasps.poses, grasps.poses)
    assert ((distances < 0.02) & (angles < 0.5)).sum() == 5
    for pose, width in zip(grasps.poses, grasps.widths, strict=True):
        local, boxes = transform(invert(pose), points), Gripper().boxes(width)
        assert (np.abs(local) < (width / 2, 0.0135, 0.019)).all(1).sum() >= 3
        assert ((boxes[:, None, 0] < local) & (local < boxes[:, None, 1])).all(2).sum() <= strays


@pytest.mark.parametrize("damage", [None, dropped, flying, halved])
@pytest.mark.parametrize("name", FRAMES)
def test_real_frames_give_five_sound_grasps(data, name, damage):
    frame = load_scan(data / "depth" / name, *FRAMES[name])
    damaged = damage(frame, np.random.default_rng(0)) if damage else frame
    left = (
        replace(frame, depth=frame.depth * (frame.depth == damaged.depth))
        if damage is flying
        else damaged
    )
    assert_five_sound(detect_in_depth(damaged), left.points(), strays=3 if damage else 0)


@pytest.mark.parametrize("name", ["krylon.pcd", "table_mug.pcd"])
def test_real_clouds_give_five_sound_grasps(data, name):
    cloud = load_scan(data / "depth" / "gpd" / name)
    assert_five_sound(detect_in_cloud(cloud.points, viewpoint=cloud.viewpoint), cloud.points)


def test_the_best_grasps_in_a_bin_are_on_what_was_put_in_it(data):
    full, empty = (
        load_scan(data / "depth/arc" / f"{n}_0.depth.png", BIN, 1e-4) for n in ("bin", "empty_bin")
    )
    added = replace(full, depth=full.depth * (empty.depth - full.depth > 0.008)).points()
    grasps = detect_in_depth(full)
    for row in range(5):
        local = transform(invert(grasps.poses[row]), added)
        assert (np.abs(local) < (grasps.widths[row] / 2, 0.0135, 0.019)).all(1).sum() >= 3


@pytest.mark.parametrize("damage", [None, dropped, flying, halved])
def test_an_empty_bin_gives_nothing_on_its_floor(data, damage):
    frame = load_scan(data / "depth/arc/empty_bin_0.depth.png", BIN, 0.0001)
    floor = find_plane(frame.points(), np.zeros(3))
    grasps = detect_in_depth(damage(frame, np.random.default_rng(0)) if damage else frame)
    columns, rows = frame.intrinsics.project(grasps.positions).T
    inside = (columns > 160) & (columns < 430) & (rows > 60) & (rows < 460)
    assert not (inside & (grasps.positions @ floor[:3] + floor[3] < 0.04)).any()


@pytest.mark.parametrize("value", [0, np.nan, 0.5])
def test_blank_and_flat_images_give_nothing(value):
    frame = DepthFrame(0, np.full((240, 424), value, np.float32), 1, Intrinsics(220, 220, 212, 120))
    assert not len(detect_in_depth(frame))


@pytest.mark.parametrize(
    "points", [np.zeros((0, 3)), np.ones((500, 3)), np.outer(np.arange(500), (1e-3, 0, 0))]
)
def test_degenerate_clouds_give_only_finite_grasps(points):
    grasps = detect_in_cloud(points)
    assert np.isfinite(grasps.poses).all() and np.isfinite(grasps.scores).all()


@pytest.mark.parametrize(("seed", "scale"), [(0, 1), (1, 1), (2, 1.65), (3, 0.6)])
def test_a_block_is_found_in_any_frame_by_any_size_of_gripper(seed, scale):
    rng, usual = np.random.default_rng(seed), Gripper()
    gripper = Gripper(stroke=((0.8, 0, 0), (0, usual.opening * scale, 0)))
    block = sample_mesh(hull_mesh([box(np.array([0.05, 0.13, 0.1]) * scale)]), rng, 0.002)
    table = rng.uniform(-0.3, 0.3, (40_000, 3)) * (1, 1, 0) - (0, 0, 0.05 * scale)
    pose = make_pose(rng.normal(size=3), exp_rotation(rng.normal(size=3)))
    points = transform(pose, np.vstack([block.points, table]))
    best = detect_in_cloud(
        points, gripper=gripper, viewpoint=transform(pose, np.array([0.1, 0, 0.6]))
    )[0]
    local = invert(pose) @ best.pose
    assert abs(local[0, 0]) > 0.95 and abs(local[0, 3]) < 0.005 and local[2, 2] < -0.5
    assert 0.05 * scale < best.width <= gripper.opening


def on_table(size):
    rng = np.random.default_rng(0)
    block = sample_mesh(hull_mesh([box(size)]), rng, 0.003).points + np.array([0, 0, size[2] / 2])
    return np.vstack([block, rng.uniform(-0.3, 0.3, (40_000, 3)) * (1, 1, 0)])


@pytest.mark.parametrize("origin", [(0, 0, 0), (0.5, 0, 0), (0.5, 0.1, 0.08), (0, 0, 0.75)])
def test_a_cloud_whose_origin_is_in_or_under_the_table_needs_no_viewpoint(origin):
    best = detect_in_cloud(on_table((0.04, 0.12, 0.05)) + origin)[0]
    assert best.pose[2, 2] < -0.5 and np.linalg.norm(best.pose[:3, 3] - origin) < 0.07


def test_a_tall_object_is_also_grasped_from_the_side():
    grasps = detect_in_cloud(on_table((0.05, 0.05, 0.25)), viewpoint=(0.5, 0, 0.35))
    assert ((np.abs(grasps.poses[:, 2, 2]) < 0.4) & (grasps.positions[:, 2] < 0.2)).any()


@pytest.mark.parametrize(("distance", "sigma"), [(0.5, 0.003), (0.5, 0.0045), (0.8, 0.008)])
def test_an_empty_table_gives_nothing_to_a_noisier_camera(distance, sigma):
    noise = gaussian_filter(np.random.default_rng(0).normal(size=(480, 848)), 3)
    depth = (distance + noise * sigma / noise.std()).astype(np.float32)
    assert not len(detect_in_depth(DepthFrame(0, depth, 1, Intrinsics(*DLR))))


def test_an_object_whose_background_was_masked_away_has_grasps():
    depth = np.zeros((480, 848), np.float32)
    depth[170:310, 390:460] = 0.3 - np.sqrt(0.025**2 - np.linspace(-0.024, 0.024, 70) ** 2)
    best = detect_in_depth(DepthFrame(0, depth, 1, Intrinsics(*DLR)))[0]
    assert abs(best.pose[0, 0]) > 0.9 and abs(best.pose[0, 3]) < 0.01
