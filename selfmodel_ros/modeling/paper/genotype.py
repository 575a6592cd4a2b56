"""The genotype: a row of two genes in [0, 1] for each part, and the body that it stands for.

The first gene of part i picks its parent among 0 … i − 1. The second runs clockwise round that parent, seen
from above, from its front left corner; each side takes a quarter.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from selfmodel_ros.body.model import FACE_NORMALS, Body, attach
from selfmodel_ros.body.parts import Array, PartSet

SIDES = 4
MUTATION = 0.25  # the standard deviation, which the paper leaves open: one side of the parent

Indices = NDArray[np.intp]


def decode(genotypes: Array) -> tuple[Indices, Indices, Array]:
    """(..., n, 2) genes to each part's parent, side, and share of the way along that side."""
    choices = np.arange(1, genotypes.shape[-2] + 1)
    parents = np.minimum((genotypes[..., 0] * choices).astype(np.intp), choices - 1)
    shares, sides = np.modf(genotypes[..., 1] * SIDES)
    return parents, sides.astype(np.intp) % SIDES, shares


def assemble(parts: PartSet, parents: Indices, sides: Indices, shares: Array) -> Body:
    """The body of one decoded genotype. Faces are counted anticlockwise, and sides clockwise."""
    rows = enumerate(zip(parents.tolist(), sides.tolist(), shares.tolist(), strict=True), 1)
    joints = (
        attach(parts, part, parent, -side % SIDES, 1 - 2 * share) for part, (parent, side, share) in rows
    )
    return Body(parts.trunk, parts.parts, tuple(joints))


def translate(parts: PartSet, genotypes: Array) -> list[Body]:
    """(models, n, 2) genes to bodies."""
    return [assemble(parts, *decoded) for decoded in zip(*decode(genotypes), strict=True)]


def genotype_of(body: Body, rng: np.random.Generator) -> Array:
    """Genes that translate to this body. Many genes mean the same parent, so one of them is drawn."""
    genes = np.empty((len(body), 2))
    for row, joint in enumerate(body.joints):
        (x, y), (length, width, _) = FACE_NORMALS[joint.face], body.boxes[joint.parent].size
        along = 2 * (x * joint.place[1] / width - y * joint.place[0] / length)
        share = min(max((1 - along) / 2, 0), 1 - 1e-12)  # the far corner belongs to the next side
        genes[row] = (joint.parent + rng.random()) / (row + 1), (-joint.face % SIDES + share) / SIDES
    return genes


def mutations(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """Steps for (..., n, 2) genes: one Gaussian value in each genotype, and zeros."""
    steps = np.zeros(shape)
    flat = steps.reshape(-1, shape[-2] * shape[-1])
    flat[np.arange(len(flat)), rng.integers(flat.shape[1], size=len(flat))] = rng.normal(
        0, MUTATION, len(flat)
    )
    return steps


def mutated(genotypes: Array, steps: Array) -> Array:
    """A gene that leaves [0, 1] comes back at the other end, as it must on a closed periphery."""
    moved = genotypes + steps
    return moved - np.floor(moved)


def mutants_of(bodies: Sequence[Body], rng: np.random.Generator) -> list[Body]:
    """One mutation of each of these translated bodies."""
    genotypes = np.array([genotype_of(body, rng) for body in bodies])
    return translate(bodies[0], mutated(genotypes, mutations(rng, genotypes.shape)))
