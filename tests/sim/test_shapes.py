import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from gaprl_sim.shapes import procedural_item
from gaprl_sim.solids import box, hull_mesh, volume_and_centre


def test_volume_and_centre():
    volume, centre = volume_and_centre(hull_mesh([box((1, 2, 3)) + 5]))
    assert (volume, *centre) == pytest.approx((6, 5, 5, 5))


@given(st.integers(0, 10**6))
def test_an_item_is_centred_and_stands_stably(seed):
    item = procedural_item(np.random.default_rng(seed))
    low, high = item.visual.vertices.min(0), item.visual.vertices.max(0)
    assert (*(low + high)[:2], low[2]) == pytest.approx((0, 0, 0), abs=1e-9)
    assert (high - low).max() < 0.3
    assert 0.02 <= item.mass <= 0.6
    feet = item.visual.vertices[item.visual.vertices[:, 2] < 1e-6, :2]
    _, centre = volume_and_centre(item.visual)
    assert (ConvexHull(feet).equations @ [*centre[:2], 1]).max() < 1e-6


def test_every_kind_is_drawn():
    names = {procedural_item(np.random.default_rng(seed)).name for seed in range(100)}
    assert names >= {"box", "cylinder", "bottle", "cup", "bowl", "tool", "compound"}
