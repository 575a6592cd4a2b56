"""The default estimator: independent populations that are pooled only to say how sure they are."""

from collections.abc import Sequence

import numpy as np

from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.modeling.belief import Belief, PartBelief
from selfmodel_ros.modeling.default.consensus import Consensus, consensus_of
from selfmodel_ros.modeling.default.credit import credit_after, doubt_about, trust
from selfmodel_ros.modeling.default.genome import bodies_of, make_kit
from selfmodel_ros.modeling.default.prior import flat_centers_of
from selfmodel_ros.modeling.default.rivals import Contest, contest
from selfmodel_ros.modeling.default.search import MOST_TRIALS, Scorer, Search, StaticsScorer

SURE = 0.97
SURE_OF_WIRING = 0.9
_LEAST_EFFORT = 0.2
_CONTESTED = 0.5  # the share of the samples from which a tree is worth testing against rivals
_RIVAL_COPIES, _MOST_RIVALS = 4, 32  # copies make the explorer heed the last few


class TemperedEstimator:
    _log: list[Trial]

    def __init__(self, parts: PartSet, seed: int = 0, physics: str = "statics") -> None:
        self._parts, self._seed, self._physics, self._kit = parts, seed, physics, make_kit(parts)
        self._scorer: Scorer = StaticsScorer(self._kit)
        if physics != "statics":
            from selfmodel_ros.modeling.default.engine_scorer import EngineScorer

            self._scorer = EngineScorer(parts, self._kit, physics)
        self._restart()

    def update(self, trials: Sequence[Trial]) -> Belief:
        if list(trials[: len(self._log)]) != self._log:
            self._restart()
        fresh = [trial for trial in trials[len(self._log) :] if trial.ok]
        self._log = list(trials)
        # Recordings list their actions in some system, and any first few should be a fair sample.
        fresh = [fresh[index] for index in np.random.default_rng([self._seed, 2]).permutation(len(fresh))]
        while fresh:
            count = self._portion(len(fresh))
            self._learn(fresh[:count], unhurried=len(fresh) > count)
            fresh = fresh[count:]
        return self._belief()

    def _restart(self) -> None:
        self._search = Search(self._kit, self._scorer, self._seed, threads=self._physics == "statics")
        self._log = []
        self._fitted: list[Trial] = []
        self._credit = 0.0
        self._climb(_LEAST_EFFORT / 4)

    def _portion(self, waiting: int) -> int:
        """How many waiting trials to take next. Search is easiest when they come a few at a time."""
        known = len(self._fitted)
        if known >= MOST_TRIALS:
            return waiting
        return known if self._is_settled() else max(3, known // 4)

    def _learn(self, fresh: list[Trial], unhurried: bool) -> None:
        self._fitted += fresh
        misses = self._scorer.misses(self._consensus.ensemble, fresh)
        self._credit = credit_after(self._credit, misses, self._fitted, self._consensus.noise)
        effort = min(1, len(self._fitted) / len(self._parts) * 1.5)
        if unhurried:  # no robot waits for a recording, so a large body can have the search that it needs
            effort *= max(1, len(self._parts) / 8) ** 3
        self._climb(_LEAST_EFFORT if self._is_settled() else effort)

    def _climb(self, effort: float) -> None:
        self._samples = self._search.run(self._fitted, effort)
        self._consensus: Consensus = consensus_of(self._samples)

    def _trust(self) -> float:
        return trust(self._credit, self._consensus.witnesses)

    def _is_settled(self) -> bool:
        return self._credit >= 3 and self._consensus.share * self._trust() >= SURE

    def _belief(self) -> Belief:
        found, fitted = self._consensus, self._fitted
        genomes = np.concatenate([found.best[None], found.ensemble])
        best, *ensemble = bodies_of(genomes, self._parts, self._kit)
        misses = self._scorer.misses(found.best[None], fitted)[0] if fitted else np.zeros(1)
        contested = fitted and found.share >= _CONTESTED
        rivals = contest(found.best, best, self._kit, fitted) if contested else Contest(0.0, (), "")
        doubt = rivals.doubt or doubt_about(misses, fitted, found.noise)
        if self._log and not fitted:
            doubt = "every action was abandoned, so there is nothing to fit"
        believed = 0.0 if doubt else self._trust() / (1 + rivals.odds)
        confidence = found.share * believed
        sure = confidence >= SURE and bool(found.parts[:, 2:].min() >= SURE_OF_WIRING)
        warm = () if sure else bodies_of(self._samples.warm[::2], self._parts, self._kit)
        centers = flat_centers_of(genomes, self._kit)
        spreads = np.sqrt(np.square(centers[1:] - centers[0]).sum(axis=2).mean(axis=0))
        parts = tuple(
            PartBelief(parent * believed, face * believed, spread, direction, axis, zero_spread)
            for (parent, face, direction, axis), spread, zero_spread in zip(
                found.parts.tolist(), spreads.tolist(), found.zero_spreads.tolist(), strict=True
            )
        )
        return Belief(
            best=best,
            ensemble=tuple(ensemble),
            parts=parts,
            confidence=confidence,
            sure=sure,
            actions=len(self._log),
            fit_error=float(misses.mean()),
            noise=found.noise,
            doubt=doubt,
            guard=warm + (rivals.standing * _RIVAL_COPIES)[:_MOST_RIVALS],
        )
