"""Whether the models are to be believed at all.

Samples say which of the bodies that the search has found is likeliest, but not whether it has found the real
one. Two things speak for that: separate populations came to the same body, and it foretold fresh readings.
"""

import math
from collections.abc import Sequence

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial

HIT, MISS = 1.5, -2.0  # log odds that a foretold and a surprising reading add
MOST_CREDIT = 8.0
_WITNESS, _SCEPTICISM = 0.9, 1.5  # log odds
_FORETOLD = math.radians(1.5)
_STILL = math.radians(1.5)  # readings this close to the usual one might all be noise
_WORST_NOISE = math.radians(1.4)
_MOST_OUTLIERS = 0.2


def _stirred(trials: Sequence[Trial]) -> np.ndarray:
    tilts = np.array([trial.tilt for trial in trials])
    return np.linalg.norm(tilts - np.median(tilts, axis=0), axis=1) > _STILL


def _tolerance(noise: float) -> float:
    return max(_FORETOLD, 3 * min(noise, _WORST_NOISE / 2))


def credit_after(credit: float, misses: Array, trials: Sequence[Trial], noise: float) -> float:
    """`misses` are those of the last trials, by models that had not seen them.

    Foretelling that nothing happens earns nothing, since most wrong bodies do that too.
    """
    for miss, stirred in zip(misses, _stirred(trials)[-len(misses) :], strict=True):
        credit = min(max(credit + (HIT * stirred if miss < _tolerance(noise) else MISS), 0), MOST_CREDIT)
    return float(credit)


def trust(credit: float, witnesses: int) -> float:
    """The probability that the real body is among those that the search has found."""
    return 1 / (1 + math.exp(_SCEPTICISM - credit - _WITNESS * (witnesses - 1)))


def doubt_about(misses: Array, trials: Sequence[Trial], noise: float) -> str:
    """Why no body can be trusted, given the best one's misses; empty if there is no such reason."""
    if len(trials) < 4:
        return ""
    if _stirred(trials).sum() <= (len(trials) >= 8):  # in a longer log, one reading may just be wild
        return (
            f"the tilt hardly changed in {len(trials)} actions; check that the sensor works,"
            " that the servos move the robot, and that the tilt is in the right unit"
        )
    unexplained = int((misses > 1.5 * _tolerance(noise)).sum())
    if noise > _WORST_NOISE or unexplained > max(2, _MOST_OUTLIERS * len(trials)):
        return (
            f"no body made of these parts explains the readings (the best misses by"
            f" {math.degrees(misses.mean()):.1f}° on average); check the parts file and the tilt sensor"
        )
    return ""
