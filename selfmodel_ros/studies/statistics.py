"""Estimates from independent trials, each with its 95% confidence interval."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

LEVEL = 0.95
RESAMPLES = 2000
_TAILS = ((1 - LEVEL) / 2, (1 + LEVEL) / 2)


class Estimate(NamedTuple):
    """Numbers, or arrays of one shape. The bounds are NaN where there are too few trials to tell."""

    value: Any
    low: Any
    high: Any

    def text(self, digits: int = 1) -> str:
        bounds = f" [{self.low:.{digits}f}, {self.high:.{digits}f}]" if np.isfinite(self.low) else ""
        return f"{self.value:.{digits}f}{bounds}"

    def times(self, factor: float) -> "Estimate":
        return Estimate(*(part * factor for part in self))


def mean_of(samples: ArrayLike) -> Estimate:
    """The mean over the first axis, with Student's interval. NaN marks a trial without a value."""
    values = np.asarray(samples, dtype=float)
    count = np.isfinite(values).sum(axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nansum(values, axis=0) / count
        variance = np.nansum(np.square(values - mean), axis=0) / (count - 1)
        margin = stats.t.ppf(_TAILS[1], count - 1) * np.sqrt(variance / count)
    return Estimate(mean, mean - margin, mean + margin)


def share_of(outcomes: ArrayLike) -> Estimate:
    """The share of true outcomes over the first axis, with Wilson's interval, which holds at 0 and 1 too."""
    values = np.asarray(outcomes, dtype=float)
    share, pull = values.mean(axis=0), stats.norm.ppf(_TAILS[1]) ** 2 / len(values)
    middle = (share + pull / 2) / (1 + pull)
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, np.clip(middle - margin, 0, share), np.clip(middle + margin, share, 1))


def bootstrap(statistic: Callable[..., Any], *samples: ArrayLike) -> Estimate:
    """Any statistic of paired samples, with its percentile interval. The same data give the same bounds."""
    columns = [np.asarray(sample, dtype=float) for sample in samples]
    count = len(columns[0])
    if count < 2:
        return Estimate(statistic(*columns), np.nan, np.nan)
    draws = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    low, high = np.quantile(
        [statistic(*(column[draw] for column in columns)) for draw in draws], _TAILS, axis=0
    )
    return Estimate(statistic(*columns), low, high)
