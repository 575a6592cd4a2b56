"""One population: self-models on a ladder of temperatures (parallel tempering).

Hot members hardly heed the readings and roam; good finds sink to the coldest, which samples the posterior.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import inner, kernel
from selfmodel_ros.modeling.default.genome import (
    DIRECTION,
    FACE,
    PARENT,
    SWINGS,
    Kit,
    express,
    plain_genome,
    round_off,
)
from selfmodel_ros.modeling.default.likelihood import (
    NOISES,
    Readings,
    noise_of,
    path_fit,
    squared_misses,
    weigh_block,
)
from selfmodel_ros.modeling.default.moves import mutate
from selfmodel_ros.modeling.default.prior import LAYOUT_SHAPE, tree_prior
from selfmodel_ros.physics.lanes import Floats, scratch

PRIOR, FIT, FIRST_FIT, PATH_FIT, UNFOLLOWED, NOISE = range(6)  # FIT includes the two after it
_LEVELS = len(NOISES)
_HOPELESS_PRIOR = -9.0  # a mutant this much less likely beforehand is not worth the physics
_HOPELESS_START = 6.0  # nor is one that trails by this much more than it may after the first block of trials
_FOLLOWED = 2  # on this many of the coldest rungs, a reading must be reached from flat
BETWEEN_SWAPS = 24


class Ladder(NamedTuple):
    """Each array has a row for each member, and one more for a mutant. `rungs` says who is where."""

    genomes: Array
    layouts: Floats
    scores: Array  # columns PRIOR to NOISE
    rungs: np.ndarray  # the members' rows from cold to hot, then the mutant's
    coldness: Array  # the power of the likelihood on each rung
    table: Floats  # the body last expressed


def make_ladder(kit: Kit, coldness: Array) -> Ladder:
    rows = len(coldness) + 1
    return Ladder(
        genomes=np.repeat(plain_genome(kit)[None], rows, axis=0),
        layouts=np.zeros((rows, *LAYOUT_SHAPE), dtype=np.float32),
        scores=np.zeros((rows, NOISE + 1)),
        rungs=np.arange(rows),
        coldness=coldness,
        table=kit.stated.copy(),
    )


@inner
def propose(ladder: Ladder, rung: int, kit: Kit, again: bool, rng: Generator) -> float:
    """Make a mutant of a rung's member, and return the fit that it must beat: inf if it is hopeless.

    With `again`, the mutant is a plain copy and always wins, which scores the member on new readings.
    """
    member, mutant = ladder.rungs[rung], ladder.rungs[-1]
    genome = ladder.genomes[mutant]
    for row in range(genome.shape[0]):
        for gene in range(genome.shape[1]):
            genome[row, gene] = ladder.genomes[member, row, gene]
    odds = 0.0 if again else mutate(genome, kit, ladder.layouts[member], rng)
    if odds == -np.inf or not express(genome, kit.stated, ladder.table):
        return np.inf
    ladder.scores[mutant, PRIOR] = tree_prior(genome, kit, ladder.table, ladder.layouts[mutant])
    round_off(genome, ladder.table)
    if again:
        return -np.inf
    odds += ladder.scores[mutant, PRIOR] - ladder.scores[member, PRIOR]
    if odds < _HOPELESS_PRIOR:
        return np.inf
    return ladder.scores[member, FIT] + (math.log(rng.random() + 1e-300) - odds) / ladder.coldness[rung]


@inner
def accept(ladder: Ladder, rung: int, fit: float, noise: float) -> None:
    mutant = ladder.rungs[-1]
    ladder.scores[mutant, FIT], ladder.scores[mutant, NOISE] = fit, noise
    ladder.rungs[rung], ladder.rungs[-1] = mutant, ladder.rungs[rung]


@inner
def swap_rungs(ladder: Ladder, first: int, rng: Generator) -> None:
    """Offer every second pair of neighbours a swap. Alternating the pairs carries finds down quickest."""
    for rung in range(first, len(ladder.coldness) - 1, 2):
        cold, hot = ladder.rungs[rung], ladder.rungs[rung + 1]
        gain = ladder.scores[hot, FIT] - ladder.scores[cold, FIT]
        if math.log(rng.random() + 1e-300) < gain * (ladder.coldness[rung] - ladder.coldness[rung + 1]):
            ladder.rungs[rung], ladder.rungs[rung + 1] = hot, cold


@inner
def _rebuilt(mutant: Array, member: Array) -> bool:
    for part in range(1, len(mutant) - 2):
        for gene in (PARENT, FACE, SWINGS, DIRECTION):
            if mutant[part, gene] != member[part, gene]:
                return True
    return False


@kernel
def climb(ladder: Ladder, kit: Kit, readings: Readings, sweeps: int, rng: Generator) -> None:
    """Score the members on the statics solver, then offer each `sweeps` short runs of mutants."""
    _climb(ladder, kit, readings, sweeps, rng)


@inner
def _climb(ladder: Ladder, kit: Kit, readings: Readings, sweeps: int, rng: Generator) -> None:
    for sweep in range(sweeps + 1):
        for rung in range(len(ladder.coldness)):
            for offer in range(BETWEEN_SWAPS if sweep else 1):
                unfollowed = rung < _FOLLOWED and ladder.scores[ladder.rungs[rung], UNFOLLOWED] > 0
                _offer(ladder, rung, kit, readings, offer == 0 and (sweep == 0 or unfollowed), rng)
        swap_rungs(ladder, sweep & 1, rng)


@inner
def _offer(ladder: Ladder, rung: int, kit: Kit, readings: Readings, again: bool, rng: Generator) -> None:
    needed = propose(ladder, rung, kit, again, rng)
    if needed == np.inf:
        return
    member, mutant, scores = ladder.rungs[rung], ladder.rungs[-1], ladder.scores
    genome, noise_shares, blocks = ladder.genomes[mutant], scratch(_LEVELS, 0.0), len(readings.tilts)
    rest = scores[member, FIT] - scores[member, FIRST_FIT] - scores[member, PATH_FIT]
    fit, least = 0.0, needed - rest - _HOPELESS_START if blocks > 1 else needed
    for block in range(blocks):
        misses = squared_misses(genome, ladder.table, readings, block, least)
        fit += weigh_block(misses, readings.tilts, block, noise_shares)
        if block == 0:
            scores[mutant, FIRST_FIT] = fit
            if fit < least:
                return
    # Following the path is dear. A nudge seldom changes where it ends, and hot members can do without.
    path, unfollowed = scores[member, PATH_FIT], scores[member, UNFOLLOWED]
    if fit > needed and (again or _rebuilt(genome, ladder.genomes[member])):
        unfollowed = rung >= _FOLLOWED
        path = 0.0 if unfollowed else path_fit(genome, ladder.table, readings)
    if fit + path > needed:
        scores[mutant, PATH_FIT], scores[mutant, UNFOLLOWED] = path, unfollowed
        accept(ladder, rung, fit + path, noise_of(noise_shares) if blocks else 0.0)
