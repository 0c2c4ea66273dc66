import numpy as np
import pytest

from gaprl_core.errors import InputError
from gaprl_perception.files import load_scan

CAMERA = (30.0, 30.0, 16.0, 12.0)
MILLIMETRES = np.random.default_rng(0).integers(400, 800, (24, 32)).astype(np.uint16)
POINTS = np.random.default_rng(1).uniform(-0.1, 0.1, (200, 3)) + np.array([0, 0, 0.6])


@pytest.fixture
def load(tmp_path):
    def load(values, intrinsics=CAMERA, **options):
        np.save(tmp_path / "scan.npy", values)
        return load_scan(tmp_path / "scan.npy", intrinsics, **options)

    return load


@pytest.mark.parametrize(
    ("values", "scale"), [(MILLIMETRES, None), (MILLIMETRES / 1000, None), (MILLIMETRES * 10, 1e-4)]
)
def test_depth_comes_in_metres(load, values, scale):
    frame = load(values, scale=scale)
    np.testing.assert_allclose(frame.depth * frame.scale, MILLIMETRES / 1000, rtol=1e-6)
    assert frame.intrinsics == CAMERA


@pytest.mark.parametrize("marker", [np.uint16(0), np.uint16(65535), np.nan, np.inf, -np.inf, -1.0])
def test_markers_are_no_reading(load, marker):
    values = MILLIMETRES.astype(type(marker))
    values[:20] = marker
    depth = load(values, scale=0.001).depth
    assert not depth[:20].any() and depth[20:].all()
    assert not load(np.full_like(values, marker)).depth.any()


def test_a_far_background_is_not_taken_for_a_wrong_scale(load):
    values = MILLIMETRES.copy()
    values[:16] = 9000
    assert load(values).depth.max() == 9


@pytest.mark.parametrize(
    ("values", "options", "words"),
    [
        (MILLIMETRES, {"scale": 1}, "--depth-scale 0.001 would"),
        (MILLIMETRES, {"scale": 1e-6}, "--depth-scale 0.001 would"),
        (MILLIMETRES, {"scale": 1e308}, "--depth-scale 0.001 would"),
        (MILLIMETRES * 10, {}, "--depth-scale 0.0001 would"),
        (MILLIMETRES * 1.0, {}, "--depth-scale 0.001 would"),
        (MILLIMETRES, {"scale": 0}, "not a positive"),
        (MILLIMETRES, {"scale": np.nan}, "not a positive"),
        (MILLIMETRES / -1000, {}, "negative"),
        (MILLIMETRES, {"intrinsics": None}, "needs its camera's intrinsics"),
        (MILLIMETRES, {"intrinsics": (0, 30, 16, 12)}, "not both positive"),
        (MILLIMETRES, {"intrinsics": (30, 30, np.nan, 12)}, "not all finite"),
        (MILLIMETRES, {"intrinsics": (0.9, 0.9, 0.5, 0.5)}, "in pixels"),
        (MILLIMETRES, {"intrinsics": (600, 600, 320, 240)}, "outside the image"),
        (MILLIMETRES, {"viewpoint": (0, 0, 1)}, "drop --viewpoint"),
        (POINTS * 1000, {}, "--depth-scale 0.001 would"),
        (POINTS, {"scale": 0.001}, "--depth-scale 1 would"),
        (POINTS, {"scale": 1e308}, "--depth-scale 1 would"),
        (POINTS, {"viewpoint": (0, np.inf, 0)}, "viewpoint is not finite"),
    ],
)
def test_a_mistake_is_named(load, values, options, words):
    with pytest.raises(InputError, match=words):
        load(values, **options)


def test_a_cloud_loses_its_markers_and_is_scaled_with_its_viewpoint(load):
    markers = [(0, 0, 0), (np.nan, 1, 1), (1, 1, np.inf)]
    cloud = load(np.vstack([markers, POINTS * 1000]), None, scale=0.001, viewpoint=(0, 100, 0))
    np.testing.assert_allclose(cloud.points, POINTS)
    np.testing.assert_allclose(cloud.viewpoint, (0, 0.1, 0))


@pytest.mark.parametrize("values", [np.zeros((0, 3)), np.full((4, 5, 3), np.nan)])
def test_a_cloud_may_be_empty(load, values):
    assert load(values).points.shape == (0, 3)


@pytest.mark.parametrize(
    ("name", "scale", "wrong", "median"),
    [
        ("dlr/depth_200.png", 0.001, 0.0001, 0.549),
        ("dlr/depth_201.png", 0.001, 0.01, 0.544),
        ("arc/bin_0.depth.png", 0.0001, None, 0.785),
        ("arc/bin_1.depth.png", 0.0001, None, 0.572),
        ("arc/empty_bin_0.depth.png", 0.0001, None, 0.797),
        ("arc/tote.depth.png", 0.0001, None, 0.650),
    ],
)
def test_real_frames_load_at_their_scale_only(data, name, scale, wrong, median):
    path, camera = data / "depth" / name, (600, 600, 320, 240)
    depth = load_scan(path, camera, scale).depth
    assert np.median(depth[depth > 0]) == pytest.approx(median, abs=0.001)
    with pytest.raises(InputError, match=f"--depth-scale {scale:g} would"):
        load_scan(path, camera, wrong)


@pytest.mark.parametrize(("name", "count"), [("krylon.pcd", 4467), ("table_mug.pcd", 104444)])
def test_real_clouds_load_whole(data, name, count):
    assert load_scan(data / "depth" / "gpd" / name).points.shape == (count, 3)
