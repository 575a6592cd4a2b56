"""Mutations of a genome. Each returns the logarithm of its Hastings correction, or −inf to be dropped."""

import math

import numpy as np
from numpy.random import Generator

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import inner
from selfmodel_ros.modeling.default.genome import ALONG, DIRECTION, FACE, FIXED, PARENT, SLACK, SWINGS, Kit
from selfmodel_ros.modeling.default.prior import (
    DRAWN_CENTERED,
    EXTENT_Y,
    HEADING,
    NORMALS,
    X,
    Y,
    below,
    draw_along,
    draw_attachment,
    drawn_share,
    other_part,
    slack_prior,
    slot,
)
from selfmodel_ros.physics.lanes import Floats

_NEAR_CENTER = 0.15
_MOST_DEVIATIONS = 3.5  # errors are cut off here, which keeps every size positive


@inner
def _any_scale(rng: Generator) -> float:
    """A step size from 0.02 to 1: sharp and vague posteriors both get steps that suit them."""
    return 0.02 + 0.98 * rng.random() ** 3


@inner
def _slide(genome: Array, part: int, rng: Generator) -> float:
    along, luck = genome[part, ALONG], rng.random()
    odds = math.log((1 - DRAWN_CENTERED) / DRAWN_CENTERED * _NEAR_CENTER)
    if luck < 0.15:
        genome[part, ALONG] = draw_along(rng)
        return 0.0 if genome[part, ALONG] != along else -np.inf
    if luck < 0.35:
        genome[part, ALONG] = 0.0 if along else _NEAR_CENTER * (2 * rng.random() - 1)
        return odds if along == 0 else -odds if abs(along) < _NEAR_CENTER else -np.inf
    genome[part, ALONG] += 0.6 * _any_scale(rng) * (2 * rng.random() - 1)
    return 0.0 if along != 0 and abs(genome[part, ALONG]) <= 1 else -np.inf


@inner
def _rewire(genome: Array, kit: Kit, part: int, chance: float, rng: Generator) -> bool:
    """Perhaps flip what the parts file leaves open about a servo, and say whether that happened."""
    flip = math.isnan(kit.direction[part]) and rng.random() < chance
    turn = math.isnan(kit.swings[part]) and rng.random() < chance
    if flip:
        genome[part, DIRECTION] *= -1
    if turn:
        genome[part, SWINGS] = 1 - genome[part, SWINGS]
    return flip or turn


@inner
def _swap(genome: Array, count: int, part: int, other: int, alone: bool) -> None:
    """Exchange two parts' places: with all that hangs on them, or `alone`, leaving that where it is."""
    for gene in (PARENT, FACE, ALONG):
        genome[part, gene], genome[other, gene] = genome[other, gene], genome[part, gene]
    if alone:
        for child in range(1, count + 1):
            parent = genome[child, PARENT]
            genome[child, PARENT] = other if parent == part else part if parent == other else parent


@inner
def _hand_over(genome: Array, layout: Floats, count: int, part: int, rng: Generator) -> float:
    """Give a part to another parent, but keep its heading and its line: the tilts change least that way."""
    old, new = int(genome[part, PARENT]), below(rng, count + 1)
    if new in (old, part):
        return -np.inf
    heading = int(layout[HEADING, part - 1])
    face = (heading - int(layout[HEADING, slot(new)])) & 3
    odds = drawn_share(new, face, count) / drawn_share(old, int(genome[part, FACE]), count)
    genome[part, PARENT], genome[part, FACE] = new, face
    if genome[part, ALONG] != 0:
        x, y = layout[X, part - 1] - layout[X, slot(new)], layout[Y, part - 1] - layout[Y, slot(new)]
        extent = EXTENT_Y - (heading & 1)
        genome[part, ALONG] = (y * NORMALS[heading, 0] - x * NORMALS[heading, 1]) / layout[extent, slot(new)]
        odds *= layout[extent, slot(old)] / layout[extent, slot(new)]
    return math.log(odds) if abs(genome[part, ALONG]) <= 1 else -np.inf


@inner
def _error_odds(before: float, after: float) -> float:
    """Log prior odds of two errors, each in units of its scale. Student's t with 3 degrees of freedom allows
    one bad joint on a good robot."""
    return 2 * math.log((3 + before * before) / (3 + after * after))


@inner
def _nudge_error(genome: Array, kit: Kit, rng: Generator) -> float:
    error = kit.lottery[below(rng, len(kit.lottery))]
    row, gene, group = kit.errors[error, 0], kit.errors[error, 1], kit.errors[error, 2]
    scale, before = kit.widest[error] * genome[SLACK, group], genome[row, gene]
    genome[row, gene] += 3 * scale * _any_scale(rng) * rng.standard_normal()
    if abs(genome[row, gene]) >= _MOST_DEVIATIONS * kit.widest[error]:
        return -np.inf
    return _error_odds(before / scale, genome[row, gene] / scale)


@inner
def _change_slack(genome: Array, kit: Kit, with_errors: bool, rng: Generator) -> float:
    """Scale a group's slack, with its errors or without. Either alone would mix slowly."""
    group, log_factor = below(rng, FIXED), (1.0 if with_errors else 0.5) * (2 * rng.random() - 1)
    factor, before, odds = math.exp(log_factor), genome[SLACK, group], -slack_prior(genome)
    genome[SLACK, group] *= factor
    for error in range(len(kit.errors)):
        if kit.errors[error, 2] == group:
            row, gene = kit.errors[error, 0], kit.errors[error, 1]
            if with_errors:
                genome[row, gene] *= factor
                if abs(genome[row, gene]) >= _MOST_DEVIATIONS * kit.widest[error]:
                    return -np.inf
            else:
                deviations = genome[row, gene] / (kit.widest[error] * before)
                odds += _error_odds(deviations, deviations / factor) - log_factor
    return odds + slack_prior(genome)


@inner
def mutate(genome: Array, kit: Kit, layout: Floats, rng: Generator) -> float:
    """Change `genome`, whose flat pose is `layout`, in place."""
    count = len(kit.stated) - 1
    part, luck = 1 + below(rng, count), rng.random()
    if luck < 0.17:
        return _nudge_error(genome, kit, rng) + _nudge_error(genome, kit, rng)
    if luck < 0.20:
        return _change_slack(genome, kit, luck < 0.185, rng)
    if luck < 0.35:
        return _slide(genome, part, rng)
    if luck < 0.37:
        return 0.0 if _rewire(genome, kit, part, 0.7, rng) else -np.inf
    if luck < 0.47:
        return _hand_over(genome, layout, count, part, rng)
    if luck < 0.75 or count == 1:
        draw_attachment(genome, part, count, rng)
    else:
        other = other_part(rng, count, part)
        _swap(genome, count, part, other, luck < 0.88)
        if rng.random() < 0.5:  # among other things, this puts a part into a chain or takes it out
            draw_attachment(genome, other if rng.random() < 0.5 else part, count, rng)
        _rewire(genome, kit, other, 0.15, rng)
    _rewire(genome, kit, part, 0.25, rng)
    return 0.0
