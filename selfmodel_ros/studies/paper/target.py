"""The paper's target robot, in PyBullet."""

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.samples import as_built
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.physics.bullet import Bullet
from selfmodel_ros.robots.simulated import TILT_NOISE


class TargetRobot:
    """It lies flat before each action and completes every one, even if it falls over.

    The driver would abandon some of the base algorithm's ±60° actions, a handicap that the paper lacks.
    """

    physical = False
    candidates = None

    def __init__(self, design: Body, seed: int, ideal: bool = False) -> None:
        self._rng = np.random.default_rng([seed, 7])  # apart from the streams of a method with the same seed
        self._body = design if ideal else as_built(design, self._rng)
        self._noise = 0.0 if ideal else TILT_NOISE
        self._bullet = Bullet()

    def perform(self, command: ArrayLike, phase: str = "identify") -> Trial:
        action = np.asarray(command, dtype=float)
        tilt = self._bullet.tilts([self._body], action[None])[0, 0]
        roll, pitch = (tilt + self._rng.normal(0, self._noise, 2)).tolist()
        return Trial(tuple(action.tolist()), (roll, pitch), phase=phase)
