"""Evolution of a team of units: their number, structure and direction, but never their weights."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from selfmodel_ros.homeokinesis.unit import Design

Team = tuple[Design, ...]


class Evolution:
    """Ask for teams, let each live once, and tell their fitness.

    A life is noisy, so survivors live again and are ranked by their mean. `genes` maps a field of Design to
    the values that it may take; `base` gives the other fields.
    """

    def __init__(
        self,
        base: Design,
        genes: Mapping[str, Sequence[Any]],
        *,
        seed: int,
        most_units: int = 4,
        population: int = 48,
        survivors: int = 8,
    ) -> None:
        self._base, self._genes, self._rng = base, genes, np.random.default_rng(seed)
        self._most_units, self._population, self._survivors = most_units, population, survivors
        self._lives: dict[Team, list[float]] = {}
        self._ranked: list[Team] = []
        self._asked: list[Team] = []

    @property
    def best(self) -> Team:
        return self._ranked[0]

    def ask(self) -> list[Team]:
        """The survivors, then their mutants; at first, random teams."""
        self._asked = list(self._ranked)
        while len(self._asked) < self._population:
            if self._ranked:
                self._asked.append(self.mutate(self._pick(self._ranked)))
            else:
                count = self._rng.integers(1, self._most_units + 1)
                self._asked.append(tuple(self._new_unit() for _ in range(count)))
        return list(self._asked)

    def tell(self, fitness: Sequence[float]) -> None:
        """One number, zero or more, for each team of the last `ask`."""
        for team, score in dict(zip(self._asked, fitness, strict=True)).items():
            self._lives.setdefault(team, []).append(score)
        # Counting half a life of zero keeps one lucky life from displacing a proven team.
        merit = {team: sum(self._lives[team]) / (len(self._lives[team]) + 0.5) for team in self._asked}
        self._ranked = sorted(merit, key=merit.__getitem__, reverse=True)[: self._survivors]

    def mutate(self, team: Team) -> Team:
        """Add, remove or alter a unit, and go on doing so with even odds."""
        units = list(team)
        for _ in range(self._rng.geometric(0.5)):
            chance, place = self._rng.random(), self._rng.integers(len(units))
            if chance < 0.2 and len(units) < self._most_units:
                units.insert(self._rng.integers(len(units) + 1), self._new_unit())
            elif chance > 0.85 and len(units) > 1:
                del units[place]
            else:
                gene = self._pick(list(self._genes))
                units[place] = replace(units[place], **{gene: self._pick(self._genes[gene])})
        return tuple(units)

    def _new_unit(self) -> Design:
        return replace(self._base, **{gene: self._pick(values) for gene, values in self._genes.items()})

    def _pick(self, choices: Sequence[Any]) -> Any:
        return choices[int(self._rng.integers(len(choices)))]
