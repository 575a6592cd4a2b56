"""The modelling phase: a parallel hill climber."""

from collections.abc import Callable

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.modeling.paper.genotype import Indices, mutated, mutations

MODELS = 15
GENERATIONS = 200
CROSSOVER = 0.5  # the chance that a child has a donor
DONATED_ROW = 0.5  # and then, that a row comes from the donor


def subjective_errors(predicted: Array, measured: Array) -> Array:
    """Eq. 1 for (models, k, 2) tilts: Σ (|Δ left-right| + |Δ forward-back|) / 2k."""
    return np.abs(predicted - measured).sum(axis=(1, 2)) / measured.size


def donors(rng: np.random.Generator, generations: int, models: int, rows: int) -> Indices:
    """For each child's every row, the model that it comes from: its own parent, or one other."""
    own = np.arange(models)[:, None]
    other = (own + rng.integers(1, models, (generations, models, 1))) % models
    crossed = rng.random((generations, models, 1)) < CROSSOVER
    return np.where(crossed & (rng.random((generations, models, rows)) < DONATED_ROW), other, own)


def climb(
    genotypes: Array,
    errors_of: Callable[[Array], Array],
    rng: np.random.Generator,
    crossover: bool = False,
    generations: int = GENERATIONS,
) -> tuple[Array, Array]:
    """The (models, n, 2) genes and their errors. A child replaces its own parent if its error is lower."""
    models, rows, _ = genotypes.shape
    parents, errors = genotypes.copy(), errors_of(genotypes)
    steps = mutations(rng, (generations, *parents.shape))
    sources = donors(rng, generations, models, rows) if crossover else None
    for generation in range(generations):
        children = mutated(parents, steps[generation])
        if sources is not None:
            child, row = np.nonzero(sources[generation] != np.arange(models)[:, None])
            children[child, row] = parents[sources[generation, child, row], row]
        child_errors = errors_of(children)
        better = child_errors < errors
        np.copyto(parents, children, where=better[:, None, None])
        errors = np.where(better, child_errors, errors)
    return parents, errors
