"""The testing phase: the unused action that the models disagree about most."""

from collections.abc import Sequence

import numpy as np

from selfmodel_ros.body.parts import Array, PartSet
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import CouldNotTell
from selfmodel_ros.modeling.belief import Belief, untried
from selfmodel_ros.modeling.paper.genotype import mutants_of
from selfmodel_ros.modeling.paper.prediction import model_backend, sensed
from selfmodel_ros.modeling.paper.variants import Stream, candidate_actions, variant_named


def disagreement(tilts: Array) -> Array:
    """Eq. 2 for (models, actions, 2) tilts: the mean of the two variances, in square degrees."""
    return np.degrees(tilts).var(axis=0).mean(axis=-1)


def unreliability(tilts: Array, mutant_tilts: Array) -> Array:
    """What Eq. 3 takes from Eq. 2: the mean gap between a model and its mutant, in degrees.

    Eq. 3 subtracts an angle from a squared angle, so its choice depends on the unit. The paper's is degrees.
    """
    return np.degrees(np.abs(tilts - mutant_tilts)).mean(axis=(0, 2))


class PaperExplorer:
    def __init__(self, parts: PartSet, variant: str, seed: int = 0, physics: str = "statics") -> None:
        self._variant, self._seed = variant_named(variant), seed
        self._backend = model_backend(physics)
        self.actions = candidate_actions(parts, self._variant, seed)

    def choose(self, belief: Belief, trials: Sequence[Trial], candidates: Array | None = None) -> Array:
        """The best of `actions`, or of `candidates` in their place. An abandoned action counts as used."""
        actions = untried(self.actions if candidates is None else np.asarray(candidates, dtype=float), trials)
        if not len(actions):
            raise CouldNotTell("no candidate action is left, as the paper's method uses none twice")
        rng = Stream.CHOICE.generator(self._seed, len(trials))
        if not any(trial.ok for trial in trials):
            return actions[rng.integers(len(actions))].copy()
        tilts = sensed(self._backend.tilts(belief.ensemble, actions))
        fitness = disagreement(tilts)
        if self._variant.reliability:
            mutants = mutants_of(belief.ensemble, rng)
            fitness -= unreliability(tilts, sensed(self._backend.tilts(mutants, actions)))
        return actions[fitness.argmax()].copy()
