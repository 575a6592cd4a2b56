"""Populations that climb on a physics engine alone. It is far slower, so they are fewer and try less."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from selfmodel_ros.body.parts import Array, PartSet
from selfmodel_ros.body.tilt import up_from_tilt
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.compiled import kernel
from selfmodel_ros.modeling.default.genome import Kit, bodies_of
from selfmodel_ros.modeling.default.ladder import Ladder, accept, propose, swap_rungs
from selfmodel_ros.modeling.default.likelihood import held_angles, readings_of, trust_in, weigh
from selfmodel_ros.physics.backend import open_backend

POSES = 2000  # in a round at full effort
_HOPELESS = 4.0  # nats that a mutant may trail by while some of its trials are still to be played


class EngineScorer:
    populations = 3
    coldness = np.array([1, 0.3])

    def __init__(self, parts: PartSet, kit: Kit, physics: str) -> None:
        self._parts, self._kit, self._backend = parts, kit, open_backend(physics)
        self._known: dict[bytes, Array] = {}  # the members' misses, by genome

    def prepare(self, trials: Sequence[Trial], effort: float) -> None:
        self._trials, self._readings = list(trials), readings_of(trials, len(self._parts))
        self._poses = math.ceil(POSES * effort * min(1, len(self._parts) / 8) / self.populations)

    def climb(self, ladder: Ladder, first: bool, rng: Generator) -> None:
        for rung in range(len(ladder.coldness) if first else 0):
            _propose(ladder, rung, self._kit, True, rng)
            _accept(
                ladder, rung, *weigh(self._member_misses(ladder.genomes[ladder.rungs[-1]]), self._readings)
            )
        played = 0
        while played < (self._poses if self._trials else 200):
            played += self._offer_mutant(ladder, int(rng.integers(len(ladder.coldness))), rng)
            _swap_rungs(ladder, rng)

    def misses(self, genomes: Array, trials: Sequence[Trial]) -> Array:
        angles, doubts = held_angles(trials)
        bodies = bodies_of(genomes, self._parts, self._kit)
        tilts = [
            self._backend.tilts([body], angles + doubts * trust_in(genome))[0]
            for body, genome in zip(bodies, genomes, strict=True)
        ]
        read = up_from_tilt(np.array([trial.tilt for trial in trials]))
        return np.linalg.norm(up_from_tilt(tilts) - read, axis=-1)

    def _member_misses(self, genome: Array) -> Array:
        known = self._known.get(genome.tobytes(), np.zeros(0))
        if unplayed := self._trials[len(known) :]:
            known = self._known[genome.tobytes()] = np.append(known, self.misses(genome[None], unplayed))
        return known

    def _offer_mutant(self, ladder: Ladder, rung: int, rng: Generator) -> int:
        """Play the trials one by one, the member's worst first, for as long as there is hope. Count them."""
        while (needed := _propose(ladder, rung, self._kit, False, rng)) == np.inf:
            pass
        mutant = ladder.genomes[ladder.rungs[-1]]
        misses = self._member_misses(ladder.genomes[ladder.rungs[rung]]).copy()
        for played, index in enumerate(np.argsort(-misses), 1):
            misses[index] = self.misses(mutant[None], [self._trials[index]])[0, 0]
            if weigh(misses, self._readings)[0] + _HOPELESS < needed:
                return played
        fit, noise = weigh(misses, self._readings)
        if fit > needed:
            self._known[mutant.tobytes()] = misses
            _accept(ladder, rung, fit, noise)
        return max(len(misses), 1)


@kernel
def _propose(ladder: Ladder, rung: int, kit: Kit, again: bool, rng: Generator) -> float:
    return propose(ladder, rung, kit, again, rng)


@kernel
def _accept(ladder: Ladder, rung: int, fit: float, noise: float) -> None:
    accept(ladder, rung, fit, noise)


@kernel
def _swap_rungs(ladder: Ladder, rng: Generator) -> None:
    swap_rungs(ladder, 0, rng)
