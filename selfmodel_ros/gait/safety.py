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
        self._walker = Walker(bodies)

    def __call__(self, cycles: Array) -> NDArray[np.bool_]:
        """One answer for each of (m, k, n) cycles, entered from flat."""
        stride = self._walker.strides(cycles, _STEPS)
        harmless = (stride.lean <= SAFE_LEAN) & (stride.lurch <= SAFE_LURCH) & (stride.overlap <= TOUCH)
        return (~harmless).mean(axis=0) <= ACCEPTED_RISK
