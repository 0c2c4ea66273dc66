import motmetrics
import numpy as np
import pytest

from gaprl_core.poses import HALF_TURN, exp_rotation, make_pose
from gaprl_sim.mgta import GATES, Tally, mgta, turned_towards


def grasps(*xs):
    return make_pose(np.outer(xs, (1, 0, 0)))


def turn(degrees, axis=(0, 0, 1)):
    return make_pose(rotation=exp_rotation(np.radians(degrees) * np.array(axis)))


def tally(truths, *frames, gate="mgta"):
    result = Tally()
    for poses in frames:
        result.add(GATES[gate].costs(truths, poses))
    return result.counts


@pytest.mark.parametrize(
    ("frames", "misses", "false_positives", "switches", "expected"),
    [
        ([(0, 1), (0, 1)], 0, 0, 0, 1),
        ([(0, 1), (0, 2)], 1, 1, 0, 1 - 2 / 4),  # A stray track is a miss and a false positive.
        ([(5, 6), (5, 6)], 4, 4, 0, -1),
        ([(0, 1), (0,)], 1, 0, 0, 1 - 1 / 4),
        ([(0, 1), (0, 1, 0.01)], 0, 1, 0, 1 - 1 / 4),
        ([(0, 1), (1, 0), (1, 0)], 0, 0, 2, 1 - 2 / 6),  # A swap counts once for each grasp.
        ([(0, 1), (5, 6), (1, 0)], 2, 2, 2, 0),  # It counts across a gap too.
    ],
)
def test_cases_worked_out_on_paper(frames, misses, false_positives, switches, expected):
    counts = tally(grasps(0, 1), *(grasps(*xs) for xs in frames))
    errors = counts["misses"], counts["false_positives"], counts["switches"]
    assert errors == (misses, false_positives, switches)
    assert mgta(counts) == pytest.approx(expected)


def test_a_pair_holds_while_it_is_inside_the_gate_though_another_is_closer():
    assert mgta(tally(grasps(0, 0.05), grasps(0, 0.05), grasps(0.05, 0))) == 1


@pytest.mark.parametrize(
    ("error", "loose", "strict"),
    [
        (grasps(0.019) @ turn(14), 1, 1),
        (grasps(0.021), 1, -1),
        (grasps(0) @ turn(16), 1, -1),
        (grasps(0.099) @ turn(29, (1, 0, 0)), 1, -1),
        (grasps(0.101), -1, -1),
        (grasps(0) @ turn(31), -1, -1),
        (grasps(0) @ HALF_TURN, 1, 1),
    ],
)
def test_the_gates(error, loose, strict):
    assert [mgta(tally(grasps(0), error, gate=gate)) for gate in GATES] == [loose, strict]


@pytest.mark.parametrize("seed", range(5))
def test_counts_agree_with_motmetrics(seed):
    rng = np.random.default_rng(seed)
    ours, theirs, xs = Tally(), motmetrics.MOTAccumulator(auto_id=True), rng.random(8)
    for _ in range(60):
        truths = make_pose(np.column_stack([xs, xs**2, 0 * xs]))
        poses = truths[: rng.integers(6, 9)] @ make_pose(rng.normal(0, 0.05, 3))
        poses[:, :3, 3] += rng.normal(0, 0.03, (len(poses), 3))
        ours.add(costs := GATES["mgta"].costs(truths, poses))
        theirs.update(range(8), range(len(poses)), np.where(np.isinf(costs), np.nan, costs))
    names = ["num_objects", "num_misses", "num_false_positives", "num_switches", "mota"]
    expected = motmetrics.metrics.create().compute(theirs, metrics=names, return_dataframe=False)
    assert min(ours.counts.values()) > 0
    assert [*ours.counts.values(), mgta(ours.counts)] == pytest.approx([expected[n] for n in names])


def test_only_one_turn_about_the_axis_is_forgiven_for_all_of_an_objects_grasps():
    axis, truths = np.array([0.3, 0.1, 0]), grasps(0.34, 0.26, 0.3)
    spun = make_pose(axis) @ turn(70) @ make_pose(-axis) @ truths
    assert turned_towards(truths, spun, axis) == pytest.approx(spun)
    spun[0] = truths[0]
    assert tally(turned_towards(truths, spun, axis), spun)["misses"] == 1
    rolled = truths @ turn(40, (1, 0, 0))
    assert mgta(tally(turned_towards(truths, rolled, axis), rolled)) == -1
