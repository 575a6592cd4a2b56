"""How far a sound robot may be from its model."""

import math
from dataclasses import dataclass

import numpy as np

from selfmodel_ros.body.parts import Array


@dataclass(frozen=True)
class Workmanship:
    """Standard deviations, with angles in degrees, and three chances."""

    noise: float  # of one reading
    scatter: float  # of one reading, as a share of its tilt: play and sag grow as the robot rises
    drift: float  # of all readings alike: the sensor's drift and mounting, and the floor's slope
    gain: float
    zero: float
    length: float  # share of a part's length
    thickness: float  # share of a box's height
    sags: float  # the chance that a reading also has the wider error SAG
    other_way: float  # the chance that a pose which can rest in another way does so
    prior: float


# Which of these holds is one more unknown.
WORKMANSHIPS = (
    Workmanship(0.3, 0.005, 0.7, 0.01, 0.6, 0.008, 0.02, 0.1, 0.06, prior=0.45),  # built to its model
    Workmanship(0.3, 0.03, 1.5, 0.04, 2.5, 0.04, 0.08, 0.2, 0.3, prior=0.25),  # usual, and read on one day
    Workmanship(1.1, 0.05, 1.5, 0.04, 2.5, 0.04, 0.08, 0.2, 0.3, prior=0.2),  # usual, and unsteady
    Workmanship(0.4, 0.015, 3.0, 0.04, 3.5, 0.06, 0.10, 0.15, 0.2, prior=0.1),  # measured with a ruler
)
# A loaded joint may give way in one pose only. So no single reading proves a small fault.
SAG, SAG_FLOOR = 0.1, math.radians(1)  # a share of the tilt, and in every direction
TIGHT = math.radians(0.6)  # a robot whose joints read further than this from their commands is seldom exact
SELDOM = 0.01


def log_priors(gaps: Array) -> Array:
    """Of WORKMANSHIPS, given the differences between the joints' readings and commands."""
    priors, gaps = np.array([made.prior for made in WORKMANSHIPS]), gaps[np.isfinite(gaps)]
    if len(gaps) and np.median(np.abs(gaps)) > TIGHT:
        priors[0] *= SELDOM
    return np.log(priors)
