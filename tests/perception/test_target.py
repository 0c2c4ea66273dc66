from types import SimpleNamespace

import numpy as np
import pytest

from gaprl_bringup import SIM_PROFILE
from gaprl_core.errors import InputError
from gaprl_core.messages import Phase, PickState
from gaprl_core.profile import load_profile
from gaprl_core.profile.learned import Perception
from gaprl_perception.handover import FREE, towards_tip
from gaprl_sim.solids import box, lathe

BLOCK = box((0.04, 0.11, 0.05))
CAN = lathe([(0.03, 0), (0.03, 0.08)], 32)
RAIL, WALL = box((0.02, 1.0, 0.04)), box((0.006, 0.5, 0.12))
STAMPS = np.arange(30) / 30


def test_a_twin_that_comes_to_touch_it_stays_apart_from_it(watch):
    watch.stage.choose_point(np.array([0.56, 0, 0.13]), 0)
    for t in STAMPS:
        seen = watch.see(t, (BLOCK, 0.56, 0, 0), (BLOCK, 0.56, max(0.11, 0.17 - 0.1 * t), 0))
    assert seen.target.position[:2] == pytest.approx([0.56, 0], abs=0.01)
    assert np.linalg.norm(seen.target.twist[:3]) < 0.015
    assert len(seen.grasps) and seen.grasps.positions[:, 1].max() < 0.045


@pytest.mark.parametrize("way", [-1, 1])
def test_a_point_marks_the_object_that_was_there_when_it_was_given(watch, way):
    """By the first image, the twin behind it has moved on to the point."""
    watch.stage.choose_point(np.array([0.58, -0.1 * way, 0.16]), -1.0)
    for t in STAMPS:
        y = 0.1 * t * way
        seen = watch.see(t, (CAN, 0.58, y, 0), (CAN, 0.58, y - 0.1 * way, 0))
        assert seen.target is None or abs(seen.target.position[1] - y) < 0.02
    assert seen.target is not None


@pytest.mark.parametrize(("column", "y"), [(274, 0.12), (150, -0.12)])
def test_a_pixel_chooses_the_object_it_shows(watch, column, y):
    watch.stage.choose_pixel(column, 100)
    seen = watch.see(0, (CAN, 0.6, -0.12, 0), (CAN, 0.6, 0.12, 0))
    assert seen.target.position[1] == pytest.approx(y, abs=0.02)


@pytest.mark.parametrize("pixel", [(424, 0), (0, -1), (np.nan, 0)])
def test_a_pixel_outside_the_image_is_refused(watch, pixel):
    watch.stage.choose_pixel(*pixel)
    with pytest.raises(InputError, match="outside the 424x240 image"):
        watch.see(0)


@pytest.mark.parametrize("asked", [False, True])
def test_a_lost_target_is_found_again_and_nothing_replaces_it(watch, asked):
    if asked:
        watch.stage.choose_point(np.array([0.6, 0, 0.16]), 0)
    for t in STAMPS[:10]:
        first = watch.see(t, (CAN, 0.6, 0, 0))
    assert watch.see(1.2, (BLOCK, 0.6, -0.1, 0)).target is None
    again = watch.see(1.3, (BLOCK, 0.6, -0.1, 0), (CAN, 0.6, 0.12, 0)).target
    assert again.id == first.target.id and again.position[1] == pytest.approx(0.12, abs=0.02)


def test_a_known_twin_is_not_taken_for_the_target(watch):
    watch.stage.choose_point(np.array([0.6, 0, 0.16]), 0)
    for t in STAMPS[:10]:
        watch.see(t, (CAN, 0.6, 0, 0), (CAN, 0.6, 0.1, 0))
    for t in STAMPS[10:] * 2:
        seen = watch.see(t, (CAN, 0.6, 0.1, 0))
    assert seen.target is None


@pytest.mark.parametrize("neighbour", [CAN, BLOCK], ids=["twin", "other"])
def test_after_a_failed_attempt_a_neighbour_that_was_out_of_sight_is_not_taken(watch, neighbour):
    watch.stage.choose_point(np.array([0.6, 0, 0.16]), 0)
    for t in STAMPS[:10]:
        watch.see(t, (CAN, 0.6, 0, 0), (neighbour, 0.6, 0.13, 0))
    watch.stage.on_pick(PickState(0.4, 0, Phase.GRASP))
    watch.see(0.4)
    watch.stage.on_pick(PickState(0.5, 0, Phase.RECOVER))
    watch.see(1.6, (CAN, 0.6, -0.35, 0))
    assert watch.see(1.7, (neighbour, 0.6, 0.13, 0)).target is None


@pytest.mark.parametrize(("lift", "kept"), [(0.06, True), (0.09, False)])
def test_a_target_whose_foot_goes_out_of_sight_is_not_held_until_it_rises(watch, lift, kept):
    cap, stem = box((0.08, 0.08, 0.02)), box((0.08, 0.03, 0.06))
    watch.stage.choose_point(np.array([0.6, 0, 0.16]), 0)
    for t in STAMPS[:10]:
        watch.see(t, (cap, 0.6, 0, 0, 0.06), (stem, 0.6, 0, 0))
    for t in STAMPS[10:] * 3:
        seen = watch.see(t, (cap, 0.6, 0, 0, lift))
    assert (seen.target is not None) == kept


def test_a_point_on_a_held_thing_does_not_choose_what_stands_beside_it(watch):
    watch.stage.choose_point(np.array([0.6, 0, 0.16]), 0)
    for t in STAMPS[:12]:
        things = (box((0.05, 0.05, 0.02)), 0.6, 0, 0, 0.06), (CAN, 0.6, 0.09, 0)
        assert watch.see(t, *things).target is None


@pytest.mark.parametrize("fixture", [RAIL, WALL], ids=["rail", "wall"])
@pytest.mark.parametrize("yaw", [0, 0.4])
def test_rails_and_walls_are_not_objects(watch, fixture, yaw):
    for t in STAMPS[:3]:
        assert watch.see(t, (fixture, 0.5, 0, yaw), (fixture, 0.68, 0, yaw)).target is None


def test_an_object_against_a_rail_is_told_from_it(watch):
    for t in STAMPS[:20]:
        seen = watch.see(t, (RAIL, 0.65, 0, 0), (BLOCK, 0.585, 0.1 * t, np.pi / 2))
    assert seen.target.position[:2] == pytest.approx([0.57, 0.1 * t], abs=0.015)
    assert seen.target.twist[:3] == pytest.approx([0, 0.1, 0], abs=0.015) and len(seen.grasps)


def test_what_stands_in_a_keep_out_box_is_never_the_target(watch):
    post = {"x": (0.55, 0.65), "y": (-0.05, 0.05), "z": (0, 0.2)}
    watch = type(watch)(load_profile(SIM_PROFILE).changed(workspace={"keep_out": [post]}))
    assert watch.see(0, (CAN, 0.6, 0, 0)).target is None
    assert watch.see(0.1, (CAN, 0.6, 0, 0), (CAN, 0.6, 0.2, 0)).target.position[1] > 0.15


@pytest.fixture
def taking(watch):
    profile = load_profile(SIM_PROFILE)
    return type(watch)(profile.model_copy(update={"perception": Perception(handover=True)}))


@pytest.mark.parametrize("asked", [False, True])
def test_by_default_an_arm_that_reaches_in_is_left_alone(watch, asked):
    if asked:
        watch.stage.choose_point(np.array([0.55, 0, 0.24]), 0)
    for t in STAMPS[:8]:
        seen = watch.see(t, (box((0.7, 0.05, 0.04)), 0.87, 0, 0, 0.12))
        assert seen.target is None and not len(seen.grasps)


@pytest.mark.parametrize("yaw", [-1.5, -0.6, 0, 0.9])
def test_grasps_keep_to_the_end_that_no_arm_leads_from(taking, yaw):
    way, tip = np.array([np.cos(yaw), np.sin(yaw)]), np.array([0.52, -0.12])
    parts = (box((0.12, 0.03, 0.03)), 0.06), (box((0.7, 0.05, 0.04)), 0.43)
    for t in STAMPS[:8]:
        seen = taking.see(t, *((solid, *(tip + far * way), yaw, 0.12) for solid, far in parts))
    assert len(seen.grasps) and ((seen.grasps.positions[:, :2] - tip) @ way).max() < FREE


@pytest.mark.parametrize("thickness", [0.008, 0.03])
def test_a_held_thing_is_pinched_by_the_front_of_the_pads(taking, thickness):
    parts = (box((0.12, 0.03, thickness)), 0.58), (box((0.7, 0.05, 0.04)), 0.95)
    for t in STAMPS[:8]:
        seen = taking.see(t, *((solid, x, -0.14, 0, 0.12) for solid, x in parts))
    top = load_profile(SIM_PROFILE).workspace.support + 0.12 + thickness
    assert -0.015 < top - seen.grasps.positions[0, 2] < 0.006


@pytest.mark.parametrize(
    ("size", "known"), [((0.3, 0.08), True), ((0.12, 0.04), False), ((0.2, 0.16), False)]
)
def test_the_free_end_is_not_guessed_from_a_stump(size, known):
    points = np.random.default_rng(0).uniform(0, (*size, 0.02), (500, 3))
    sight = SimpleNamespace(shows=lambda beyond: beyond[:, 0] < 0)
    way = towards_tip(points, sight, np.array([[-1] * 3, [1] * 3]))
    assert way[0] < -0.85 if known else way is None


def test_grasps_go_at_once_from_what_turns_out_to_be_the_hand(taking):
    arm = box((0.7, 0.05, 0.04)), 0.55, 0.35, np.pi / 2, 0.12
    for t in STAMPS[:8]:
        before = taking.see(t, arm)
    for t in STAMPS[8:11]:
        seen = taking.see(t, arm, (box((0.03, 0.06, 0.03)), 0.55, -0.03, 0, 0.12))
    assert before.grasps.positions[:, 1].max() > 0 and seen.target.id == before.target.id
    assert (seen.grasps.positions[:, 1] < FREE - 0.06).all()


def test_an_arm_with_no_free_end_is_not_grasped(taking):
    for t in STAMPS[:4]:
        assert not len(taking.see(t, (box((0.05, 1.5, 0.04)), 0.53, 0, 0, 0.12)).grasps)


@pytest.mark.parametrize(
    ("word", "value"), [("off", False), ("'off'", False), ("false", False), ("on", True)]
)
def test_the_explorer_is_switched_as_people_type_it(tmp_path, word, value):
    path = tmp_path / "cell.yaml"
    path.write_text(f"{SIM_PROFILE.read_text()}\nperception:\n  explorer: {word}\n")
    assert load_profile(path).perception.explorer is value


def test_without_the_explorer_every_image_gets_new_grasps(watch):
    profile = load_profile(SIM_PROFILE)
    watch = type(watch)(profile.model_copy(update={"perception": Perception(explorer=False)}))
    first, second = (watch.see(t, (BLOCK, 0.6, -0.1, 0), (BLOCK, 0.6, 0.1, 0)) for t in STAMPS[:2])
    assert len(first.grasps) and len(second.grasps) and first.target.id == second.target.id
    assert not set(first.grasps.ids) & set(second.grasps.ids)
