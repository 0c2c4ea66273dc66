import numpy as np
import pytest
import torch

from gaprl_core.camera import DepthFrame
from gaprl_core.errors import InputError
from gaprl_core.grasps import grasp_distances
from gaprl_core.poses import exp_rotation, invert, make_pose, transform
from gaprl_perception.belief import TWIST, Belief
from gaprl_perception.tracking.geometric import GeometricTracker
from gaprl_perception.tracking.referenced import group
from gaprl_perception.tracking.snapshot import Snapshot
from gaprl_perception.tracking.training import contrastive_loss
from gaprl_sim import sensor
from gaprl_sim.render import Canvas
from gaprl_sim.solids import box, ellipsoid, hull_mesh, lathe

TABLE = hull_mesh([box((3, 3, 0.1)) - (0, 0, 0.05)])
BLOCK = hull_mesh([box((0.04, 0.11, 0.05)) + np.array([0, 0, 0.025])])
CAN = hull_mesh([lathe([(0.03, 0), (0.03, 0.08)], 32)])
TOWER = hull_mesh([box((0.1, 0.03, 0.16)) + np.array([0, 0, 0.08])])
BALL = hull_mesh([ellipsoid((0.06, 0.06, 0.06)) + np.array([0, 0, 0.03])])
GRASP = make_pose((0, 0, 0.035), np.diag([1, -1, -1]))
CAMERA = make_pose((0, -0.27, 0.38), exp_rotation((np.pi + 0.62, 0, 0)))


def at(x, y=0, yaw=0):
    return make_pose((x, y, 0), exp_rotation((0, 0, yaw)))


def follow(stamps, *things):
    """Each thing is a mesh and its pose in time. Yields errors in m and degrees, and targets."""
    rng, tracker = np.random.default_rng(0), None
    for stamp in stamps:
        canvas = Canvas(sensor.d435_intrinsics(), sensor.SHAPE)
        for mesh, path in (*things, (TABLE, lambda t: at(0))):
            canvas.draw(mesh, invert(CAMERA) @ path(stamp))
        depth = sensor.measure(canvas.depth, canvas.depth, canvas.intrinsics, rng)
        snapshot = Snapshot.of(DepthFrame(stamp, depth, sensor.SCALE, canvas.intrinsics), CAMERA)
        truths = np.array([path(stamp) @ GRASP for _, path in things])
        if tracker is None:
            tracker = GeometricTracker(truths, snapshot)
            continue
        distances, angles = map(np.diag, grasp_distances(truths, tracker.update(snapshot)))
        yield distances, np.degrees(angles), tracker.targets


def test_a_grasp_stays_on_a_block_through_a_full_turn():
    for distances, angles, _ in follow(np.arange(240) / 30, (BLOCK, lambda t: at(0, 0, 0.8 * t))):
        assert distances < 0.006 and angles < 8


def test_a_still_object_does_not_drift():
    *_, (distances, angles, _) = follow(np.arange(150) / 30, (BLOCK, lambda t: at(0.02)))
    assert distances < 0.001 and angles < 1


@pytest.mark.parametrize("mesh", [BLOCK, CAN])
@pytest.mark.parametrize("way", [(1, 0), (0, -1), (0.6, 0.8)])
def test_a_jump_of_4_cm_is_followed_at_once_and_is_not_taken_for_speed(mesh, way):
    def path(t):
        return at(*(0.04 * (t > 0.49) * np.array(way)))

    for distances, _, targets in list(follow(np.arange(24) / 30, (mesh, path)))[5:]:
        assert distances < 0.005 and np.linalg.norm(targets[0].twist[:3]) < 0.05


def test_4_cm_in_every_frame_is_a_speed():
    steps = list(follow(np.arange(8) / 10, (BLOCK, lambda t: at(0.4 * t - 0.15))))
    assert max(distances for distances, _, _ in steps) < 0.006
    assert steps[-1][2][0].twist[:3] == pytest.approx([0.4, 0, 0], abs=0.01)


def test_three_frames_in_four_may_be_dropped():
    def path(t):
        return at(0.16 * t - 0.15, 0, 0.7 * t)

    *_, (distances, angles, targets) = follow(np.arange(0, 60, 4) / 30, (BLOCK, path))
    assert distances < 0.005 and angles < 5
    assert targets[0].twist_at(path(56 / 30)[:3, 3])[:3] == pytest.approx([0.16, 0, 0], abs=0.01)


def test_grasps_stay_with_objects_that_almost_touch_and_hide_one_another():
    things = (BLOCK, lambda t: at(0.1 * t - 0.11, 0.082)), (TOWER, lambda t: at(-0.01 * t))
    *_, (distances, angles, targets) = follow(np.arange(66) / 30, *things)
    assert (distances < 0.01).all() and (angles < 8).all()
    assert [target.twist[0] for target in targets] == pytest.approx([0.1, -0.01], abs=0.01)


def test_objects_that_touch_in_the_first_image_are_told_apart_as_they_part():
    things = (BLOCK, lambda t: at(-0.021 - 0.05 * t)), (BLOCK, lambda t: at(0.021 + 0.05 * t))
    *_, (distances, angles, _) = follow(np.arange(30) / 30, *things)
    assert (distances < 0.006).all() and (angles < 5).all()


def test_a_grasp_turns_with_an_egg():
    egg = hull_mesh([ellipsoid((0.058, 0.068, 0.058)) + np.array([0, 0, 0.029])])
    *_, (_, angles, _) = follow(np.arange(150) / 30, (egg, lambda t: at(0, 0, 0.5 * t)))
    assert angles < 25  # of 143 degrees


@pytest.mark.parametrize("mesh", [CAN, BALL])
def test_a_round_thing_is_given_no_roll_and_little_spin(mesh):
    for distances, _, targets in follow(np.arange(45) / 30, (mesh, lambda t: at(0.16 * t - 0.1))):
        assert distances < 0.005 and (np.abs(targets[0].twist[3:]) < (0.05, 0.05, 0.1)).all()


def test_a_block_that_really_tips_is_followed():
    def path(t):
        return make_pose((0, 0, 0.05), exp_rotation((0.25 * t, 0, 0)))

    *_, (distances, angles, _) = follow(np.arange(60) / 30, (BLOCK, path))
    assert distances < 0.005 and angles < 4


def test_an_empty_first_image_is_refused():
    frame = DepthFrame(0, np.zeros(sensor.SHAPE, np.uint16), 0.001, sensor.d435_intrinsics())
    with pytest.raises(InputError, match="first image"):
        GeometricTracker(GRASP[None], Snapshot.of(frame, CAMERA))


@pytest.mark.parametrize(("bend", "agile"), [(1e-9, False), (2.0, True)])
def test_the_belief_turns_agile_only_in_a_bend_and_then_does_not_lag(bend, agile):
    belief, place, information = Belief(), np.zeros(6), np.eye(6) / 0.0005**2
    for t in np.arange(1, 60) / 30:
        truth = 0.16 / bend * np.array([np.sin(bend * t), 1 - np.cos(bend * t), 0, 0, 0, 0])
        belief = belief.after(1 / 30).given(information, information @ (truth - place))
        place, belief = place + belief.mean[:6], belief.rebased(np.zeros(3))
    velocity = 0.16 * np.array([np.cos(bend * t), np.sin(bend * t)])
    assert belief.mean[TWIST][:2] == pytest.approx(velocity, abs=0.003)
    assert belief.chances.argmax() == agile


def test_moving_the_pivot_keeps_the_same_rigid_motion():
    spinning = Belief(np.tile(np.eye(15)[11], (3, 1)))
    assert spinning.rebased(np.array([0.1, 0, 0])).mean[TWIST] == pytest.approx(
        [0, 0.1, 0, 0, 0, 1]
    )


def test_a_group_is_the_points_in_the_grasps_cylinder_in_its_frame():
    pose = make_pose((0.3, 0.1, 0.2), exp_rotation((0.3, -1, 2)))
    local = np.array([[0.04, 0.02, -0.025], [0, 0, 0.035], [0.04, 0.035, 0]])
    inside, empty = group(np.array([pose, np.eye(4)]), transform(pose, local))
    assert inside == pytest.approx(np.tile(local[0], (len(inside), 1))) and not empty.any()


def test_the_contrastive_loss_averages_over_each_rows_positives():
    logits = torch.tensor([[0.5, 0.25, 0.25], [0.2, 0.3, 0.5]]).log()
    loss = contrastive_loss(logits, torch.tensor([[1.0, 1, 0], [0, 0, 0]]))
    assert float(loss) == pytest.approx((np.log(2) + np.log(4)) / 2 / 2)
