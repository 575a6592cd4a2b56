"""The broad search: separate CMA-ES runs on the walker, of which the weaker are dropped on the way."""

import math

import numpy as np
from cmaes import SepCMA
from numpy.typing import ArrayLike

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.gait.genes import Genes
from selfmodel_ros.gait.goal import Goal
from selfmodel_ros.physics.walker import Stride, Walker

POPULATION, FIRST_STEP = 32, 0.25
DRAWS = 256  # random cycles, of which the best starts a run
TEAMS, TEAM_SIZE = 6, 3  # imagined robots; each generation meets one team
RAMP = 35  # generations until penalties count in full. At once, they would make standing still the best gait

EASY_LEAN, EASY_LURCH = math.radians(29), math.radians(12)


class Scorer:
    """Judges vectors on the walker."""

    def __init__(self, goal: Goal, genes: Genes, rng: np.random.Generator, caution: float = 1.0) -> None:
        self.goal, self.genes, self._caution = goal, genes, caution
        bearings = rng.uniform(0, math.tau, (TEAMS, 1)) + np.arange(TEAM_SIZE) * math.tau / TEAM_SIZE
        self._teams = [Walker([goal.awkward(rng, bearing) for bearing in team]) for team in bearings]
        self._objectors: list[Walker] = []

    def __call__(self, vectors: Array, team: int, strictness: float = 1.0, bias: ArrayLike = 0) -> Array:
        """Progress in m/s, shrunk by a factor for each vice. `bias` is added to the walker's velocities."""
        poses, seconds, cut = self.genes.decode(vectors)
        stride, period = self._teams[team % TEAMS].strides(poses), seconds * poses.shape[1]
        progress = self.goal.progress(stride.motion / period[:, None] + bias).mean(axis=0)
        wear = 0.4 * stride.slip / period / self.goal.reach + 3 * stride.strain
        vices = (wear + self._danger(stride)).mean(axis=0)
        for objector in self._objectors:
            vices += self._danger(objector.strides(poses))[0]
        penalty = strictness * (self._caution * vices + 0.03 * cut)
        return np.where(progress > 0, progress * np.exp(-penalty), progress)

    def heed(self, body: Body) -> None:
        """From now on, keep this body from harm too."""
        self._objectors.append(Walker([self.goal.padded(body)]))

    def hopes(self, vectors: Array) -> Array:
        """Progress in m/s, whatever the vices."""
        return self(vectors, 0, strictness=0)

    def thoroughly(self, vectors: Array, bias: ArrayLike = 0) -> Array:
        return np.mean([self(vectors, team, bias=bias) for team in range(TEAMS)], axis=0)

    def velocity(self, vector: Array) -> Array:
        """The mean over all teams."""
        poses, seconds, _ = self.genes.decode(vector[None])
        motions = np.concatenate([team.strides(poses).motion for team in self._teams])
        return motions.mean(axis=(0, 1)) / (seconds[0] * poses.shape[1])

    def _danger(self, stride: Stride) -> Array:
        return (
            40 * stride.overlap / self.goal.reach
            + 5 * np.maximum(stride.lean - EASY_LEAN, 0)
            + 3 * np.maximum(stride.lurch - EASY_LURCH, 0)
        )


class Run:
    """One optimiser, and the mean of its last generation's best quarter."""

    def __init__(self, start: Array, rng: np.random.Generator) -> None:
        self.optimizer = SepCMA(
            start.copy(), FIRST_STEP, seed=int(rng.integers(2**31)), population_size=POPULATION
        )
        self.best = start

    def ask(self) -> Array:
        return np.array([self.optimizer.ask() for _ in range(POPULATION)])

    def tell(self, vectors: Array, scores: Array) -> None:
        self.best = vectors[np.argsort(-scores)[: POPULATION // 4]].mean(axis=0)
        self.optimizer.tell(list(zip(vectors, (-scores).tolist(), strict=True)))


def start_runs(score: Scorer, rng: np.random.Generator, count: int) -> list[Run]:
    draws = score.genes.random(rng, count * DRAWS)
    starts = draws[score(draws, 0, 0.3).reshape(count, DRAWS).argmax(axis=1) + DRAWS * np.arange(count)]
    return [Run(start, rng) for start in starts]


def advance(runs: list[Run], score: Scorer, generations: int) -> list[Run]:
    """Evolve the runs side by side, and return them with the best first."""
    for _ in range(generations):
        age = runs[0].optimizer.generation
        vectors = [run.ask() for run in runs]
        scores = score(np.concatenate(vectors), age, min(1, 0.3 + 0.7 * age / RAMP))
        for run, asked, earned in zip(runs, vectors, scores.reshape(len(runs), -1), strict=True):
            run.tell(asked, earned)
    return [runs[at] for at in np.argsort(-score.thoroughly(np.array([run.best for run in runs])))]
