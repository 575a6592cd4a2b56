"""Independent populations, and what they held while they climbed."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.compiled import in_threads
from selfmodel_ros.modeling.default.genome import Kit, tables_of
from selfmodel_ros.modeling.default.ladder import BETWEEN_SWAPS, FIT, NOISE, PRIOR, Ladder, climb, make_ladder
from selfmodel_ros.modeling.default.likelihood import misses_of, readings_of

SNAPSHOTS = 16
WARM_UP = 6  # snapshots that are thrown away, since the members are still adapting to the new reading
MUTANTS = 1.0e6  # in a round at full effort, for nine boxes and one block of trials; 1.3 s of one core
MOST_TRIALS = 64  # more rows are weighed as this many: they average out noise, but not the model's own error
FAR_BEHIND = 12.0  # nats


class Scorer(Protocol):
    """The physics that populations climb on."""

    populations: int
    coldness: Array

    def prepare(self, trials: Sequence[Trial], effort: float) -> None:
        """Set the readings, and the share of the full work that each call of `climb` takes."""

    def climb(self, ladder: Ladder, first: bool, rng: Generator) -> None:
        """Evolve one population. The `first` call after `prepare` finds its members' scores out of date."""

    def misses(self, genomes: Array, trials: Sequence[Trial]) -> Array:
        """(genomes, trials) angles between each reading and the body's resting direction."""


class StaticsScorer:
    populations = 8
    coldness = np.geomspace(1, 0.25, 6)

    def __init__(self, kit: Kit) -> None:
        self._kit, self._joints = kit, len(kit.stated) - 1

    def prepare(self, trials: Sequence[Trial], effort: float) -> None:
        self._readings = readings_of(trials[::-1], self._joints)  # the newest are the likeliest to refute
        size = min(
            9 / (self._joints + 1), (self._joints / 8) ** 1.5
        )  # large bodies cost more, small need less
        mutants = MUTANTS * effort * size / (1 + 0.25 * max(len(self._readings.tilts) - 1, 0))
        self._sweeps = max(1, round(mutants / (self.populations * len(self.coldness) * BETWEEN_SWAPS)))

    def climb(self, ladder: Ladder, first: bool, rng: Generator) -> None:
        climb(ladder, self._kit, self._readings, self._sweeps, rng)

    def misses(self, genomes: Array, trials: Sequence[Trial]) -> Array:
        return misses_of(genomes, tables_of(genomes, self._kit), readings_of(trials, self._joints))


class Samples(NamedTuple):
    cold: Array  # (populations, snapshots, ...) genomes from the posterior
    warm: Array  # genomes that fit less well
    noise: Array  # (populations, snapshots)
    level: Array  # (populations,) mean log posterior
    lineage: np.ndarray  # (populations,) equal for those that have shared members


class Search:
    def __init__(self, kit: Kit, scorer: Scorer, seed: int, threads: bool) -> None:
        self._scorer, self._threads = scorer, threads
        self._rngs = np.random.default_rng([seed, 0]).spawn(scorer.populations)
        self._ladders = [make_ladder(kit, scorer.coldness.copy()) for _ in self._rngs]
        self._lineage = np.arange(scorer.populations)

    def run(self, trials: Sequence[Trial], effort: float) -> Samples:
        weight = min(1, MOST_TRIALS / max(len(trials), 1))
        self._scorer.prepare(trials, effort / (WARM_UP + SNAPSHOTS))
        for ladder in self._ladders:
            ladder.coldness[:] = self._scorer.coldness * weight
        numbers = range(len(self._ladders))
        found = in_threads(self._sample, numbers) if self._threads else map(self._sample, numbers)
        genomes, scores = (np.array(each) for each in zip(*found, strict=True))
        level = (scores[..., FIT] * weight + scores[..., PRIOR]).mean(axis=1)
        warm = genomes[:, 3::4, 1:3].reshape(-1, *genomes.shape[3:])
        samples = Samples(genomes[:, :, 0], warm, scores[..., NOISE], level, self._lineage.copy())
        self._rescue(level)
        return samples

    def _sample(self, number: int) -> tuple[list[Array], list[Array]]:
        ladder, genomes, scores = self._ladders[number], [], []
        for snapshot in range(WARM_UP + SNAPSHOTS):
            self._scorer.climb(ladder, snapshot == 0, self._rngs[number])
            genomes.append(ladder.genomes[ladder.rungs[:-1]])
            scores.append(ladder.scores[ladder.rungs[0]].copy())
        return genomes[WARM_UP:], scores[WARM_UP:]

    def _rescue(self, level: Array) -> None:
        """A population that is far behind gets a copy of the leader, and is no longer a separate witness."""
        first = int(level.argmax())
        leader = self._ladders[first]
        self._lineage = np.where(level < level[first] - FAR_BEHIND, first, np.arange(len(level)))
        for number in np.flatnonzero(level < level[first] - FAR_BEHIND):
            ladder = self._ladders[number]
            ladder.genomes[ladder.rungs[len(ladder.coldness) // 3]] = leader.genomes[leader.rungs[0]]
