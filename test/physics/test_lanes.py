import numpy as np
import pytest

from selfmodel_ros.compiled import kernel
from selfmodel_ros.physics.geometry import atan2, sin_cos
from selfmodel_ros.physics.lanes import into_lanes, lane_sum, load, out_of_lanes, store, where


@kernel
def angles_and_sum(pairs, results):
    total = 0.0
    for block in range(len(pairs)):
        x, y = load(pairs, 2 * block), load(pairs, 2 * block + 1)
        sin, cos = sin_cos(x)
        store(results, 3 * block, sin)
        store(results, 3 * block + 1, cos)
        store(results, 3 * block + 2, atan2(y, x))
        total += lane_sum(where((x > 0) & ~(y > 0), x * y, 1))
    return total


@pytest.mark.parametrize("count", [1, 15, 16, 17, 100])
def test_rows_come_back_from_lanes_unchanged(count):
    rows = np.random.default_rng(count).normal(size=(count, 3)).astype(np.float32)
    assert np.array_equal(out_of_lanes(into_lanes(rows), count), rows)


def test_lanes_compute_what_numpy_does():
    pairs = np.random.default_rng(0).uniform(-np.pi, np.pi, (320, 2))
    results = into_lanes(np.zeros((320, 3)))
    total = angles_and_sum(into_lanes(pairs), results)
    x, y = pairs.T
    expected = np.column_stack([np.sin(x), np.cos(x), np.arctan2(y, x)])
    assert out_of_lanes(results, 320) == pytest.approx(expected, abs=2e-5)
    assert total == pytest.approx(np.where((x > 0) & (y <= 0), x * y, 1).sum(), abs=1e-3)
