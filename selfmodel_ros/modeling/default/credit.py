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
_STRANGE, _FAMILIAR = 0.2, 0.8  # it takes two foretold readings to be sure
_FORETOLD = math.radians(1.5)
_MANY, _FEW = 0.33, 0.1  # of the models; never all, since actions are picked for their disagreement
_STILL = math.radians(1.5)  # readings this close to the usual one might all be noise
_WORST_NOISE = math.radians(1.4)
_MOST_OUTLIERS = 0.2
_PATIENCE = 12  # actions


def _stirred(trials: Sequence[Trial]) -> np.ndarray:
    tilts = np.array([trial.tilt for trial in trials])
    return np.linalg.norm(tilts - np.median(tilts, axis=0), axis=1) > _STILL


def is_numb(trials: Sequence[Trial]) -> bool:
    """Has the tilt stayed the same for so long that more actions are pointless?"""
    read = [trial for trial in trials if trial.ok]
    return len(read) >= _PATIENCE and not _stirred(read).any()


def _tolerance(noise: float) -> float:
    return max(_FORETOLD, 3 * min(noise, _WORST_NOISE / 2))


def credit_after(credit: float, misses: Array, trials: Sequence[Trial], noise: float) -> float:
    """`misses` are (models, trials): those of the last trials, by an ensemble that had not seen them.

    Foretelling that nothing happens earns nothing, since most wrong bodies do that too.
    """
    shares = (misses < _tolerance(noise)).mean(axis=0)
    for share, stirred in zip(shares, _stirred(trials)[-len(shares) :], strict=True):
        change = HIT * stirred if share >= _MANY else MISS if share < _FEW else 0
        credit = min(max(credit + change, 0), MOST_CREDIT)
    return float(credit)


def trust(credit: float, witnesses: int) -> float:
    """The probability that the real body is among those that the search has found.

    Witnesses alone are not enough: they also agree on the best stand-in for a robot that they cannot express.
    """
    expressible = 1 - _STRANGE * math.exp(-_FAMILIAR * credit)
    return expressible / (1 + math.exp(_SCEPTICISM - credit - _WITNESS * (witnesses - 1)))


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
