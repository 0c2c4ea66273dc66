import pytest

ABOVE, AROUND = (0.55, 0, 0.3), (0.55, 0, 0.125)


def gripping(rig):
    block = rig()
    block.run(1.8, to=AROUND)
    block.run(0.6, gap=0)
    return block


def test_success_needs_the_lift_and_the_hold(rig):
    block = gripping(rig)
    block.run(2, to=(0.55, 0, 0.125 + 0.097))
    assert block.simulation.outcome is None
    block.run(0.5, to=(0.55, 0, 0.125 + 0.11))
    assert block.simulation.outcome is None
    block.run(0.2)
    referee = block.simulation.referee
    assert (referee.outcome, referee.attempts) == ("success", 1)
    assert referee.grasp_time == pytest.approx(1.8 + 0.045 / 0.15, abs=0.05)


def test_a_drop_within_the_hold_is_no_success_and_no_press(rig):
    block = gripping(rig)
    block.run(0.8, to=ABOVE)
    assert block.simulation.base_from_item[2, 3] > 0.08 + 0.1
    block.run(1.5, gap=0.085)
    assert block.simulation.outcome is None


def test_dropping_it_beside_its_plate_knocks_it_off(rig):
    block = gripping(rig)
    block.run(0.4, to=(0.55, 0, 0.15))
    block.run(1, to=(0.65, 0, 0.15))
    assert block.simulation.outcome is None
    block.run(0.5, gap=0.085)
    assert block.simulation.outcome == "knocked_off"


@pytest.mark.parametrize(
    ("start", "belt"), [((0.55, 0), 0), ((0.55, 0.3), 0), ((0.55, -0.4), 0.01)], ids=str
)
def test_pressing_on_the_object_the_table_or_the_belt_fails(rig, start, belt):
    block = rig(start=start, belt=belt)
    block.run(0.7, gap=0)
    block.run(2, to=(0.55, 0, 0.08))
    assert block.simulation.outcome == "pressed"


def test_a_heavy_object_is_not_a_press(rig):
    block = rig(mass=5)
    block.run(0.5)
    assert block.simulation.outcome is None


@pytest.mark.parametrize("direction", [-1, 1])
def test_the_conveyor_ends(rig, direction):
    block = rig(start=(0.55, -0.5 * direction), belt=0.5 * direction)
    block.run(1.98)
    assert block.simulation.outcome is None
    block.run(0.04)
    assert block.simulation.outcome == "conveyor_end"


def test_time_runs_out_and_the_outcome_stays(rig):
    block = rig()
    block.run(19.992)
    assert block.simulation.outcome is None
    block.run(0.008)
    block.simulation.give_up("cancelled")
    assert block.simulation.outcome == "timeout"


def test_attempts_are_closings_and_not_changes_of_width(rig):
    block = rig()
    for gap in (0.04, 0.07, 0.03, 0, 0.085, 0, 0.02):
        block.run(0.3, gap=gap)
    assert block.simulation.referee.attempts == 2
