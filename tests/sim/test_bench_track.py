import json
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial import cKDTree

from gaprl_core.errors import InputError
from gaprl_core.poses import invert, log_rotation, transform
from gaprl_perception.tracking.network import ReferenceNet
from gaprl_perception.tracking.snapshot import Snapshot
from gaprl_sim.annotations import best_grasps, hidden_axis
from gaprl_sim.bench import track
from gaprl_sim.labels import sample_item
from gaprl_sim.mgta import mgta
from gaprl_sim.sensor import SHAPE, d435_intrinsics
from gaprl_sim.sequences import Footage
from gaprl_sim.solids import assemble, box, ellipsoid, lathe, rod, shell
from gaprl_sim.train import tracker

CUP = shell([(0.03, 0), (0.035, 0.08)], 0.004)
CAN = lathe([(0.03, 0), (0.03, 0.08)], 32)


def item(*parts, down=(0, 0, -1.0)):
    return assemble("thing", list(parts), np.array(down), 500)


def snapshots(footage):
    return (Snapshot.of(footage.image(k), camera) for k, camera in enumerate(footage.cameras))


@pytest.mark.parametrize("seed", range(4))
def test_objects_keep_their_ranges_stay_in_view_and_pass_close_without_touching(seed):
    footage = Footage([], rng := np.random.default_rng(seed))
    poses, places = footage.poses, footage.poses[..., :3, 3]
    assert 30 * np.diff(places, axis=0) == pytest.approx(footage.velocities[:-1])
    speeds = np.linalg.norm(footage.velocities, axis=2)
    assert speeds[:, 0] == pytest.approx(0.16) and speeds.min() >= 0.02 and speeds.max() < 0.1601
    turns = poses[1:, :, :3, :3] @ poses[:-1, :, :3, :3].swapaxes(2, 3)
    spins = 30 * np.degrees(np.abs(log_rotation(turns.reshape(-1, 3, 3))[:, 2]))
    assert spins.min() > 9.99 and spins.max() < 45.01
    for camera, at in zip(footage.cameras, places, strict=True):
        pixels = d435_intrinsics().project(transform(invert(camera), at))
        assert (pixels > 0).all() and (pixels < SHAPE[::-1]).all()
    surfaces = [sample_item(thing, rng).points[::5] for thing in footage.items]
    gaps = [
        cKDTree(transform(at[a], surfaces[a])).query(transform(at[b], surfaces[b]))[0].min()
        for at in poses[::8]
        for a, b in combinations(range(len(surfaces)), 2)
    ]
    assert 0.002 < min(gaps) < 0.06


@pytest.mark.parametrize(
    ("thing", "hides"),
    [
        (item(CAN), True),
        (item(*CUP), True),
        (item(ellipsoid((0.06, 0.06, 0.06))), True),
        (item(CAN, down=(1.0, 0, 0)), False),
        (item(*CUP, rod(np.array([0.033, 0, 0.05]), np.array([0.065, 0, 0.05]), 0.006)), False),
        (item(box((0.05, 0.05, 0.05))), False),
        (item(CAN * (1, 1.25, 1)), False),
    ],
)
def test_only_a_body_of_revolution_on_end_hides_its_turning(thing, hides):
    assert (hidden_axis(thing) is not None) == hides


def test_a_bars_ten_grasps_close_across_it_from_above():
    poses = best_grasps(item(box((0.04, 0.14, 0.05))))
    assert len(poses) == 10
    assert (np.abs(poses[:, 0, 0]) > 0.85).all() and (poses[:, 2, 2] < -0.5).all()
    assert (np.abs(poses[:, :3, 3] - (0, 0, 0.03)) < (0.005, 0.07, 0.03)).all()


def test_a_tracker_that_never_moves_its_grasps_loses_them():
    class Still:
        targets = ()

        def __init__(self, poses, snapshot):
            self.update = lambda snapshot: poses

    footage = Footage([item(box((0.04, 0.1, 0.05)))], np.random.default_rng(0), 120)
    counts, slips = track.score(footage, iter([None] * 120), Still)
    assert counts["mgta"]["truths"] == 119 * 10 * len(footage.items) and not slips
    assert mgta(counts["mgta_strict"]) < mgta(counts["mgta"]) < 0


@pytest.mark.parametrize("name", track.TRACKERS)
def test_every_tracker_is_scored_and_survives_a_blank_image(name):
    footage = Footage([], np.random.default_rng(1), 4)
    seen = list(snapshots(footage))
    seen[2].frame.depth[:] = 0
    seen[2] = Snapshot.of(seen[2].frame, seen[2].base_from_camera)
    counts = track.score(footage, iter(seen), track.TRACKERS[name]).counts["mgta"]
    assert counts["misses"] == counts["false_positives"] < counts["truths"]


def test_the_command_reports_its_figures(capsys):
    track.run(track.Options(episodes=1, jobs=1, json=True))
    result = json.loads(capsys.readouterr().out)
    assert result["frames"] == 240 and result["velocity_error_at_16"] > 0
    for name in ("mgta", "mgta_strict"):
        assert result[name] == pytest.approx(mgta(result["counts"][name]))


@pytest.mark.parametrize("bad", [{"episodes": 0}, {"jobs": 0}, {"seed": -1}, {"split": "seen"}])
def test_bad_options_are_refused(bad):
    with pytest.raises(InputError, match=f"--{next(iter(bad))}"):
        track.run(track.Options(**bad))


def test_training_again_takes_up_the_saved_state(tmp_path):
    def trained():
        tracker.run(tracker.Options(out=tmp_path, jobs=1, scenes=1, steps=2))
        weights = ReferenceNet.load(tmp_path / "tracker.safetensors").head[-1].weight.numpy()
        return weights, (tmp_path / "state.safetensors").stat().st_mtime_ns

    (first, saved), (second, saved_again) = trained(), trained()
    assert first.any() and (second == first).all() and saved_again == saved
