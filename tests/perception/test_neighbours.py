"""The grid gives what a k-d tree gives."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from gaprl_perception.neighbours import components, nearest

CLOUDS = st.integers(0, 999), st.integers(0, 300), st.sampled_from([0.0, 0.02, 0.2, 50.0])


@given(*CLOUDS, st.sampled_from([0.001, 0.025, 1e3]))
def test_nearest(seed, count, size, reach):
    rng = np.random.default_rng(seed)
    points, queries = rng.normal(0.5, size, (count, 3)), rng.normal(0.5, 2 * size, (50, 3))
    gaps, rows = nearest(points, queries, reach)
    expected, _ = cKDTree(points).query(queries, distance_upper_bound=reach)
    np.testing.assert_allclose(gaps, expected)
    found = np.isfinite(gaps)
    np.testing.assert_allclose(
        np.linalg.norm(points[rows[found]] - queries[found], axis=1), gaps[found]
    )
    assert (rows[~found] == count).all()


@given(*CLOUDS)
def test_components(seed, count, size):
    points = np.random.default_rng(seed).normal(-0.3, size, (count, 3))
    _, expected = connected_components(cdist(points, points) <= 0.015, directed=False)
    np.testing.assert_array_equal(components(points, 0.015), expected)
