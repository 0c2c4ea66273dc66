import numpy as np
import pytest

from gaprl_bringup import SIM_PROFILE
from gaprl_core.camera import DepthFrame
from gaprl_core.messages import Phase, PickState
from gaprl_core.profile import load_profile
from gaprl_sim import sensor
from gaprl_sim.solids import box, lathe

BLOCK = box((0.04, 0.11, 0.05))
CAN = lathe([(0.03, 0), (0.03, 0.08)], 32)
STAMPS = np.arange(24) / 30


def test_the_best_grasp_straddles_a_block_across_its_narrow_side(watch):
    best = watch.see(0, (BLOCK, 0.6, 0.02, 0.5)).grasps[0]
    assert abs(best.pose[:2, 0] @ (np.cos(0.5), np.sin(0.5))) > 0.97
    assert abs((best.pose[:2, 3] - (0.6, 0.02)) @ best.pose[:2, 0]) < 0.004
    assert best.pose[2, 2] < -0.6 and 0.09 < best.pose[2, 3] < 0.13 and best.width > 0.055


def test_an_empty_table_and_things_outside_the_workspace_give_nothing(watch):
    for stamp in STAMPS[:8]:
        seen = watch.see(stamp, (BLOCK, 0.97, 0, 0))
        assert seen.target is None and not len(seen.grasps)


@pytest.mark.parametrize("velocity", [(0, 0), (0.04, -0.03), (0, 0.24)])
@pytest.mark.parametrize("pan_rate", [0, 0.4])
def test_the_twist_is_the_objects_however_the_camera_moves(watch, velocity, pan_rate):
    for t in STAMPS:
        x, y = np.array([0.6, -0.05]) + np.multiply(velocity, t)
        seen = watch.see(t, (BLOCK, x, y, 0.3 * t), pan=pan_rate * t)
    twist = seen.target.twist_at(np.array([x, y, 0.1]))
    assert twist[:3] == pytest.approx([*velocity, 0], abs=0.01)
    assert twist[3:] == pytest.approx([0, 0, 0.3], abs=0.12)


def test_velocity_comes_from_stamps_when_images_are_dropped(watch):
    for t in STAMPS[[0, 4, 5, 9, 14, 15, 19, 23]]:
        seen = watch.see(t, (CAN, 0.6, 0.2 * t - 0.08, 0))
    assert seen.target.twist[:3] == pytest.approx([0, 0.2, 0], abs=0.01)


def test_a_grasp_keeps_its_id_and_its_place_on_the_object(watch):
    seen = [watch.see(t, (BLOCK, 0.6, 0.1 * t, 0)) for t in STAMPS]
    before, after = seen[12], seen[-1]
    kept, old, new = np.intersect1d(before.grasps.ids, after.grasps.ids, return_indices=True)
    assert before.target.id == after.target.id and len(kept) > len(before.grasps) / 2
    shifts = after.grasps.positions[new] - before.grasps.positions[old]
    assert np.median(shifts, 0) == pytest.approx([0, 0.1 * 11 / 30, 0], abs=0.004)


def test_a_hidden_target_coasts_with_growing_doubt_and_is_then_given_up(watch):
    for t in STAMPS:
        last = watch.see(t, (CAN, 0.6, 0.1 * t, 0))
    coasted = watch.see(t + 0.3)
    assert coasted.target.position - last.target.position == pytest.approx([0, 0.03, 0], abs=0.003)
    assert coasted.target.speed_sigma > 2 * last.target.speed_sigma and len(coasted.grasps)
    assert watch.see(t + 0.4, (CAN, 0.6, 0.1 * (t + 0.4), 0)).target.id == last.target.id
    assert watch.see(t + 3).target is None


@pytest.mark.parametrize("y", [-0.1, 0.1])
def test_the_object_asked_for_is_the_target(watch, y):
    things = (BLOCK, 0.6, -0.1, 0), (CAN, 0.6, 0.1, 0)
    watch.see(0, *things)
    watch.stage.on_pick(PickState(0, 1, Phase.SEARCH, target_point=np.array([0.6, y, 0.13])))
    seen = watch.see(0.03, *things)
    assert len(seen.grasps) and np.abs(seen.grasps.positions[:, 1] - y).max() < 0.07


def test_no_other_object_stands_in_for_the_one_asked_for(watch):
    watch.stage.on_pick(PickState(0, 1, Phase.SEARCH, target_point=np.array([0.6, 0.2, 0.13])))
    assert watch.see(0, (BLOCK, 0.6, -0.1, 0)).target is None


def test_an_image_outside_the_joint_history_is_not_answered(watch):
    watch.see(0, (BLOCK, 0.6, 0, 0))
    late = DepthFrame(15.0, np.zeros(sensor.SHAPE, np.uint16), 0.001, sensor.d435_intrinsics())
    assert watch.stage.process(late) is None


def test_warming_up_leaves_nothing_behind(watch):
    watch.stage.warm_up()
    assert watch.see(0).target is None


@pytest.mark.parametrize("tracking", [True, False])
def test_the_number_of_grasps_and_their_tracking_follow_the_profile(watch, tracking):
    profile = load_profile(SIM_PROFILE).changed(perception={"grasps": 3, "tracking": tracking})
    watch = type(watch)(profile)
    first, second = (watch.see(t, (BLOCK, 0.6, 0, 0)) for t in STAMPS[:2])
    assert len(first.grasps) == len(second.grasps) == 3
    assert bool(set(first.grasps.ids) & set(second.grasps.ids)) == tracking
    assert np.ptp(second.points[:, :2], axis=0) == pytest.approx((0.04, 0.11), abs=0.015)


def test_an_upright_grasp_is_not_crowded_out_by_tilted_ones(watch):
    for t in STAMPS[:6]:
        grasps = watch.see(t, (CAN, 0.7, -0.1, 0)).grasps
    assert grasps.poses[0, 2, 2] < -0.98
