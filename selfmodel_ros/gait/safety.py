"""The check for tipping and collisions, along a whole cycle."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.physics.forecast import ACCEPTED_RISK, SAFE_LEAN, SAFE_LURCH, TOUCH
from selfmodel_ros.physics.walker import Walker

_STEPS = 16  # from pose to pose, so that a corner cannot slip through another between two looks


class CycleCheck:
    """Will nearly all of these equally likely bodies neither tip over nor hit themselves?"""

    def __init__(self, bodies: Sequence[Body]) -> None:
        self._bodies, self._walker = bodies, Walker(bodies)

    def __call__(self, cycles: Array) -> NDArray[np.bool_]:
        """One answer for each of (m, k, n) cycles, entered from flat."""
        return self._deciders(cycles)[1]

    def objector(self, cycles: Array) -> Body | None:
        """If most of the cycles fail, the body that most often stands between one and a pass."""
        deciders, passed = self._deciders(cycles)
        return self._bodies[int(np.bincount(deciders[~passed]).argmax())] if passed.mean() < 0.5 else None

    def _deciders(self, cycles: Array) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """For each cycle, the worst-off body after those that may come to harm, and whether it is safe."""
        stride = self._walker.strides(cycles, _STEPS)
        harm = np.max([stride.lean / SAFE_LEAN, stride.lurch / SAFE_LURCH, stride.overlap / TOUCH], axis=0)
        deciders = np.argsort(-harm, axis=0)[int(ACCEPTED_RISK * len(harm))]
        return deciders, harm[deciders, np.arange(len(cycles))] <= 1
