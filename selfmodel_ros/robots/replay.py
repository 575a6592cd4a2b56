"""A recording as a robot: it offers its actions, and shows a result only when asked."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import BadInput
from selfmodel_ros.modeling.belief import SAME_ACTION


class ReplayRobot:
    """Each row is given once, so that no reading counts twice. To resume, perform the logged commands."""

    physical = False

    def __init__(self, trials: Sequence[Trial]) -> None:
        self._unused = list(trials)
        self._joints = len(trials[0].command) if trials else 0

    @property
    def candidates(self) -> Array:
        """(rows left, n) commands."""
        return np.array([trial.command for trial in self._unused]).reshape(len(self._unused), self._joints)

    def perform(self, command: ArrayLike, phase: str = "identify") -> Trial:
        distances = np.abs(self.candidates - np.asarray(command)).max(axis=1, initial=0.0)
        if not (distances <= SAME_ACTION).any():
            degrees = np.degrees(np.asarray(command)).round(1).tolist()
            raise BadInput(
                f"the recording has no unused row for the action {degrees}; ask among its candidates"
            )
        return replace(self._unused.pop(int(distances.argmin())), phase=phase)
