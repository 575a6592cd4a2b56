"""The paper's 15 models, climbed for one more cycle after each action."""

from collections.abc import Sequence

import numpy as np

from selfmodel_ros.body.parts import Array, PartSet
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.modeling.belief import Belief, PartBelief
from selfmodel_ros.modeling.paper.climber import GENERATIONS, MODELS, climb, subjective_errors
from selfmodel_ros.modeling.paper.genotype import decode, translate
from selfmodel_ros.modeling.paper.prediction import model_backend, predictor, sensed
from selfmodel_ros.modeling.paper.variants import (
    CYCLES,
    RANDOM_ACTIONS,
    Stream,
    candidate_actions,
    variant_named,
)

Population = tuple[Array, Array]  # (models, n, 2) genes and their subjective errors


class PaperEstimator:
    """The answer depends on the seed and the log alone, however the log arrived."""

    def __init__(
        self,
        parts: PartSet,
        variant: str,
        seed: int = 0,
        physics: str = "statics",
        generations: int = GENERATIONS,
    ) -> None:
        self._parts, self._variant, self._seed = parts, variant_named(variant), seed
        self._backend, self._generations = model_backend(physics), generations
        self._cycles = min(CYCLES, len(candidate_actions(parts, self._variant, seed)))
        self._restart()

    def update(self, trials: Sequence[Trial]) -> Belief:
        if list(trials[: len(self._log)]) != self._log:
            self._restart()
        for trial in trials[len(self._log) : RANDOM_ACTIONS]:
            self._populations = self._cycle([*self._log, trial])
            self._log.append(trial)
        # The paper has no more actions than that. Longer recordings get one more cycle, on all their rows.
        return self._belief(
            self._cycle(trials) if len(trials) > RANDOM_ACTIONS else self._populations, trials
        )

    def _restart(self) -> None:
        # Models that share genes agree whether they are right or not. So beside them climb witnesses, without
        # crossover, which serve the confidence alone.
        streams = (Stream.MODELS, Stream.WITNESSES) if self._variant.crossover else (Stream.MODELS,)
        self._log: list[Trial] = []
        self._populations = {
            stream: (stream.generator(self._seed).random((MODELS, len(self._parts), 2)), np.zeros(MODELS))
            for stream in streams
        }

    def _cycle(self, trials: Sequence[Trial]) -> dict[Stream, Population]:
        if not (usable := [trial for trial in trials if trial.ok]):
            return self._populations
        predict = predictor(self._parts, self._backend, np.array([trial.command for trial in usable]))
        measured = sensed(np.array([trial.tilt for trial in usable]))
        return {
            stream: climb(
                genotypes,
                lambda genes: subjective_errors(predict(genes), measured),
                stream.generator(self._seed, len(trials)),
                crossover=self._variant.crossover and stream is Stream.MODELS,
                generations=self._generations,
            )
            for stream, (genotypes, _) in self._populations.items()
        }

    def _belief(self, populations: dict[Stream, Population], trials: Sequence[Trial]) -> Belief:
        """The paper has no confidence. Ours is the share of independent climbers with the same answer."""
        genotypes, errors = populations[Stream.MODELS]
        ranked = genotypes[errors.argsort(kind="stable")]
        bodies = translate(self._parts, ranked)
        parents, sides, _ = decode(ranked[0])
        other_parents, other_sides, _ = decode(populations.get(Stream.WITNESSES, (ranked[1:],))[0])
        same_parent = other_parents == parents
        same_face = same_parent & (other_sides == sides)
        voters = len(same_face) + 1  # one is taken to dissent, as so few cannot make anything certain
        centers = np.array([body.flat_centers() for body in bodies])
        spreads = np.sqrt(np.square(centers - centers[0]).sum(axis=2).mean(axis=0))
        shares = np.column_stack([same_parent.sum(axis=0) / voters, same_face.sum(axis=0) / voters, spreads])
        finished = len(trials) >= self._cycles
        doubt = _doubt(trials, errors.min()) if finished else ""
        return Belief(
            best=bodies[0],
            ensemble=tuple(bodies),
            parts=tuple(PartBelief(*row) for row in shares.tolist()),
            confidence=0.0 if doubt else float(same_face.all(axis=1).sum() / voters),
            sure=finished,
            actions=len(trials),
            fit_error=float(errors.min()),
            doubt=doubt,
        )


def _doubt(trials: Sequence[Trial], error: float) -> str:
    tilts = np.array([trial.tilt for trial in trials if trial.ok])
    if not len(tilts):
        return "every action was abandoned, so there is nothing to fit"
    if len(tilts) > 1 and error >= np.abs(tilts - np.median(tilts, axis=0)).mean():
        return "no model fits the readings better than a constant does; check the tilt sensor and the parts"
    return ""
