import numpy as np
import pytest

from gaprl_sim.solids import box

BLOCK = box((0.06, 0.04, 0.04))


def follow(watch, position, seconds):
    stamps = np.arange(0, seconds, 1 / 30)
    return stamps, [watch.see(t, (BLOCK, *position(t), 0.3)).target for t in stamps]


@pytest.mark.parametrize("leg", [0.5, 0.9])
def test_the_next_corner_of_a_zigzag_is_expected_in_time(watch, leg):
    def zigzag(t):
        return 0.55 + 0.07 * abs(t % (2 * leg) - leg), 0.07 * t - 0.15

    stamps, targets = follow(watch, zigzag, 5 * leg)
    for t, target in zip(stamps, targets, strict=True):
        if t > 4 * leg + 0.2:
            assert target.steady_for == pytest.approx(5 * leg - t, abs=0.13)
            assert target.twist[:2] == pytest.approx([-0.07, 0.07], abs=0.015)


@pytest.mark.parametrize("bend", [1e-6, 1.0])
def test_a_belt_or_a_gentle_bend_has_no_corners(watch, bend):
    def arc(t):
        return 0.55 + 0.1 * (1 - np.cos(bend * t)) / bend, 0.1 * np.sin(bend * t) / bend - 0.1

    stamps, targets = follow(watch, arc, 1.5)
    assert all(target.steady_for == np.inf for target in targets[8:])
    drift = targets[-1].anchor - targets[8].anchor
    assert drift[:2] == pytest.approx(np.subtract(arc(stamps[-1]), arc(stamps[8])), abs=0.003)


def test_one_corner_is_forgotten(watch):
    _, targets = follow(watch, lambda t: (0.55, 0.1 * min(t, 0.6)), 2.5)
    assert targets[27].steady_for < 0.45 and targets[-1].steady_for == np.inf
