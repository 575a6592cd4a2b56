"""What the populations' samples say together."""

import math
from typing import NamedTuple

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.modeling.default.genome import (
    ALONG,
    DIRECTION,
    FACE,
    PARENT,
    ROUNDING,
    SWINGS,
    WHOLE,
    ZERO,
)
from selfmodel_ros.modeling.default.search import Samples

ENSEMBLE = 64
_CHOICES = [PARENT, FACE, SWINGS, DIRECTION]
# One zero can stand in for others along a thin ridge, of which the populations see only a stretch.
_UNEXPLORED = math.radians(1)
_LEVEL_NOISE = 5.0  # nats by which populations on the same peak differ by chance


class Consensus(NamedTuple):
    best: Array  # the mean genome of the likeliest tree
    ensemble: Array  # equally likely genomes
    share: float  # of the samples that have the best tree
    parts: (
        Array  # (n, 4) shares that agree with it on the parent, on that and the face, the direction, the axis
    )
    zero_spreads: Array  # (n,)
    noise: float
    witnesses: int  # populations that came near the best tree without help from each other


def consensus_of(samples: Samples) -> Consensus:
    populations, snapshots = samples.noise.shape
    say = np.exp(np.minimum(samples.level - samples.level.max() + _LEVEL_NOISE, 0) / 2)
    weights = np.repeat(say / say.sum() / snapshots, snapshots)
    genomes = samples.cold.reshape(populations * snapshots, *samples.cold.shape[2:])
    genomes[:, WHOLE, ROUNDING] = abs(genomes[:, WHOLE, ROUNDING])  # either sign means the same
    choices = genomes[:, 1:WHOLE, _CHOICES]
    parent, face, axis, direction = np.moveaxis(choices[:, None] == choices[None], -1, 0)
    placed = parent & face  # (sample, other sample, part)
    tree = placed.all(axis=2)
    wired = tree & (axis & direction).all(axis=2)
    # While no two samples have the same tree, the one that shares most parts with the others stands for them.
    pick = np.argmax((tree + 0.2 * placed.mean(axis=2) + 0.01 * wired) @ weights)
    best = np.average(genomes[wired[pick]], axis=0, weights=weights[wired[pick]] + 1e-300)
    best[1:WHOLE, _CHOICES] = choices[pick]
    ensemble = genomes[np.searchsorted(np.cumsum(weights), (np.arange(ENSEMBLE) + 0.5) / ENSEMBLE)]
    best[:WHOLE, ALONG] = _weighted_median(genomes[wired[pick], :WHOLE, ALONG], weights[wired[pick]])
    near = (~placed[pick]).sum(axis=1).reshape(populations, snapshots).min(axis=1) <= 1
    agreeing = np.stack([parent[pick], placed[pick], direction[pick], axis[pick]], axis=-1)
    return Consensus(
        best=best,
        ensemble=ensemble,
        share=min(float(tree[pick] @ weights), 1.0),
        parts=np.tensordot(weights, agreeing, 1).clip(0, 1),
        zero_spreads=np.hypot(genomes[:, 1:WHOLE, ZERO].std(axis=0), _UNEXPLORED),
        noise=float(samples.noise.ravel() @ weights),
        witnesses=len(set(samples.lineage[near])),
    )


def _weighted_median(values: Array, weights: Array) -> Array:
    """Of each column. Unlike a mean, it is exactly 0 for a joint that is probably centred."""
    order = values.argsort(axis=0)
    middle = (weights[order].cumsum(axis=0) < weights.sum() / 2).sum(axis=0)
    return np.take_along_axis(values, order, axis=0)[middle, np.arange(values.shape[1])]
