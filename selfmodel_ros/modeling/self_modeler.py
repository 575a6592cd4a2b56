"""The library's front door."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array, PartSet
from selfmodel_ros.body.parts_file import load_parts
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import BadInput, CouldNotTell
from selfmodel_ros.modeling.belief import Belief, most_actions
from selfmodel_ros.modeling.methods import make_estimator, make_explorer

_LARGEST_ANGLE = math.pi + 1e-3  # a half turn, however it was rounded


class SelfModeler:
    """Works out a robot's body: `ask` for an action, perform it, and `tell` the tilt. Angles are radians.

    `parts` is a built-in name, the path of a parts file, or a PartSet. With `guarded`, `ask` returns only
    actions that are expected to be safe, even among given candidates and for the paper's methods.
    """

    def __init__(
        self,
        parts: str | Path | PartSet,
        seed: int = 0,
        method: str = "default",
        physics: str = "statics",
        guarded: bool = False,
    ) -> None:
        known = parts if isinstance(parts, PartSet) else load_parts(parts)
        self.parts = PartSet(known.trunk, known.parts)  # a Body is a PartSet too; its tree must not get in
        self._estimator = make_estimator(self.parts, method, seed, physics, guarded)
        self._explorer = make_explorer(self.parts, method, seed, physics, guarded)
        self._trials: list[Trial] = []
        self._belief: Belief | None = None

    def ask(self, candidates: ArrayLike | None = None) -> Array:
        """The next action, one angle a joint; with `candidates`, one of those rows.

        Raises CouldNotTell when more actions will not help, so that a loop on `sure` always ends.
        """
        rows = None if candidates is None else self._angles(candidates, "candidates", dimensions=2)
        if len(self._trials) >= most_actions(len(self.parts)) and not self.sure:
            cause = self.belief.doubt or f"the best body has a probability of {self.confidence:.2f}"
            raise CouldNotTell(f"could not tell after {len(self._trials)} actions: {cause}")
        return self._explorer.choose(self.belief, self._trials, rows)

    def tell(self, angles: ArrayLike, tilt: ArrayLike, measured: ArrayLike | None = None) -> None:
        """Report the (roll, pitch) at rest after an action, and perhaps the joints' own readings."""
        command = tuple(self._angles(angles, "angles").tolist())
        roll, pitch = _radians(tilt, "tilt", 2, "roll and pitch").tolist()
        joints = None if measured is None else tuple(self._angles(measured, "measured", gaps=True).tolist())
        self._add(Trial(command, (roll, pitch), joints))

    def reject(self, angles: ArrayLike) -> None:
        """Report that an action was aborted. It counts, is never fitted, and is not asked for again."""
        self._add(Trial(tuple(self._angles(angles, "angles").tolist()), None, status="rejected"))

    @property
    def trials(self) -> tuple[Trial, ...]:
        return tuple(self._trials)

    @property
    def belief(self) -> Belief:
        """All that is known. It is worked out when first needed, so telling many trials in a row is cheap."""
        if self._belief is None:
            self._belief = self._estimator.update(self._trials)
        return self._belief

    @property
    def best(self) -> Body:
        return self.belief.best

    @property
    def confidence(self) -> float:
        """The probability that every part of `best` is on the right face of the right parent."""
        return self.belief.confidence

    @property
    def sure(self) -> bool:
        return self.belief.sure and not self.belief.doubt

    def _add(self, trial: Trial) -> None:
        self._trials.append(trial)
        self._belief = None

    def _angles(self, values: ArrayLike, name: str, dimensions: int = 1, gaps: bool = False) -> Array:
        return _radians(values, name, len(self.parts), "one for each joint", dimensions, gaps)


def _radians(
    values: ArrayLike, name: str, count: int, meaning: str, dimensions: int = 1, gaps: bool = False
) -> Array:
    """With `gaps`, NaN is allowed: it stands for a servo that gave no reading."""
    wanted = f"{name} must be {'one or more rows of ' * (dimensions - 1)}{count} numbers ({meaning})"
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise BadInput(f"{wanted}: {error}") from None
    if array.ndim != dimensions or array.shape[-1] != count or not array.size:
        raise BadInput(f"{wanted}, not of shape {array.shape}")
    if np.isnan(array).any() and not gaps:
        raise BadInput(f"there is a NaN in {name}; call reject(angles) for an action that gave no reading")
    if (wide := np.abs(array) > _LARGEST_ANGLE).any():
        raise BadInput(f"{array[wide][0]:g} in {name} is more than a half turn; give radians, not degrees")
    return array
