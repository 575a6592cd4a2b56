import numpy as np
import pytest
from scipy import stats

from selfmodel_ros.studies.statistics import bootstrap, mean_of, share_of


def test_means_skip_missing_values_and_match_scipy():
    samples = np.random.default_rng(0).normal(size=(12, 3))
    samples[:4, 1] = samples[1:, 2] = np.nan
    _, low, high = mean_of(samples)
    for column, kept in enumerate((samples[:, 0], samples[4:, 1])):
        assert (low[column], high[column]) == pytest.approx(stats.ttest_1samp(kept, 0).confidence_interval())
    assert np.isnan(low[2]) and mean_of([2.0]).text() == "2.0"


@pytest.mark.parametrize("count", [0, 1, 17, 30])
def test_shares_match_wilson(count):
    expected = stats.binomtest(count, 30).proportion_ci(method="wilson")
    assert share_of(np.arange(30) < count)[1:] == pytest.approx(expected)


def test_the_bootstrap_keeps_pairs_together_and_nears_the_t_interval():
    sample = np.random.default_rng(0).normal(5, 1, 200)
    assert bootstrap(np.mean, sample) == pytest.approx(mean_of(sample), abs=0.02)
    assert bootstrap(lambda a, b: a.mean() / b.mean(), 2 * sample, sample) == pytest.approx((2, 2, 2))
