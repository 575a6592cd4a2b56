"""A self-model as an array of genes: the tree, and how the robot differs from its parts file."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from selfmodel_ros.body.model import FACE_NORMALS, LIFTING, SWINGING, Body, Joint
from selfmodel_ros.body.parts import Array, PartSet
from selfmodel_ros.compiled import inner, kernel
from selfmodel_ros.physics import table as column
from selfmodel_ros.physics.lanes import Floats
from selfmodel_ros.physics.table import pack

# Row i is part i. ALONG runs from −1 to 1 over the face, and is exactly 0 for a centred joint.
PARENT, FACE, ALONG, SWINGS, DIRECTION = range(5)
ZERO, LENGTH, WIDTH, HEIGHT, MASS = range(5, 10)  # errors: radians, then shares of the stated value
GENES = 10
# Two more rows hold the errors of the whole robot, and how large each group of errors is on this robot.
WHOLE, SLACK = -2, -1
BELLY, THICKNESS, TILT_GAIN, IMU_ROLL, IMU_PITCH, TRUST, ROUNDING = range(7)
ZEROS, SIZES, MOUNT, SHAPE, FIXED = range(5)

# An error's scale is its widest one times its group's slack, which lies between these and 1.
LEAST_SLACK = (0.06, 0.02, 0.02, 0.05)
_PART_ERRORS = {  # gene: group, widest scale, how often a move picks it
    ZERO: (ZEROS, math.radians(6), 4),
    LENGTH: (SIZES, 0.065, 2),
    WIDTH: (SIZES, 0.065, 1),
    HEIGHT: (SIZES, 0.065, 1),
    MASS: (FIXED, 0.05, 1),
}
_WHOLE_ERRORS = {
    BELLY: (SHAPE, 0.12, 4),  # height of the trunk's hinges, as a share of its height
    THICKNESS: (SHAPE, 0.1, 2),  # of all parts
    ROUNDING: (SHAPE, 0.7, 3),  # see `round_off`
    TILT_GAIN: (SHAPE, 0.04, 3),
    IMU_ROLL: (MOUNT, math.radians(5), 4),
    IMU_PITCH: (MOUNT, math.radians(5), 4),
    TRUST: (FIXED, 1.0, 2),  # in the joints' own readings; cheap potentiometers are worse than the commands
}
_RULER_ERROR = math.log(1.25)  # two measurements of the same thing, each 10% wrong
_NORMALS = np.array(FACE_NORMALS, dtype=float)
_ROOT_HALF = math.sqrt(0.5)
_HALF_TURNS = np.array([(1, 0), (_ROOT_HALF, _ROOT_HALF), (0, 1), (_ROOT_HALF, -_ROOT_HALF)])  # cos, sin


class Kit(NamedTuple):
    """A parts file as kernels read it."""

    stated: Floats  # a table whose sizes and masses are the file's
    swings: Array  # by part number: 0, 1, or NaN if unknown
    direction: Array  # by part number: ±1, or NaN if unknown
    alike: NDArray[np.int64]  # by part number: the first part of about the same size and mass
    how_many: NDArray[np.int64]  # parts have each value of `alike`
    errors: NDArray[np.int64]  # (k, 3): row, gene and group of each error
    widest: Array  # (k,)
    lottery: NDArray[np.int64]  # indices of errors, each as often as it is to be picked
    unit: float  # a typical part's length; m


def make_kit(parts: PartSet) -> Kit:
    errors = [(WHOLE, gene, *rest) for gene, rest in _WHOLE_ERRORS.items()]
    for row in range(len(parts) + 1):
        errors += [(row, gene, *rest) for gene, rest in _PART_ERRORS.items() if row or gene != ZERO]
    loose = Joint(0, (0, 0, 0), (0, 0, 0), (0, 0, 0))
    alike = _first_alike(parts)
    return Kit(
        stated=pack(Body(parts.trunk, parts.parts, (loose,) * len(parts))),
        swings=np.array(
            [{"lifting": 0, "swinging": 1, "unknown": np.nan}[box.axis] for box in parts.boxes], float
        ),
        direction=np.array([box.direction or np.nan for box in parts.boxes], float),
        alike=alike,
        how_many=np.bincount(alike).astype(np.int64),
        errors=np.array([error[:3] for error in errors], dtype=np.int64),
        widest=np.array([error[3] for error in errors]),
        lottery=np.repeat(np.arange(len(errors), dtype=np.int64), [error[4] for error in errors]),
        unit=float(np.mean([box.size[0] for box in parts.boxes])),
    )


def _first_alike(parts: PartSet) -> NDArray[np.int64]:
    figures = np.log([(*part.size, part.mass) for part in parts.parts])
    axes = np.array([part.axis for part in parts.parts])
    alike = (np.abs(figures[:, None] - figures).max(axis=2) < _RULER_ERROR) & (axes[:, None] == axes)
    return np.array([0, *(alike.argmax(axis=1) + 1)], dtype=np.int64)


def plain_genome(kit: Kit) -> Array:
    """Every part on the front of the trunk, with no errors."""
    genome = np.zeros((len(kit.stated) + 2, GENES))
    genome[:WHOLE, SWINGS] = np.nan_to_num(kit.swings, nan=0)
    genome[:WHOLE, DIRECTION] = np.nan_to_num(kit.direction, nan=1)
    genome[SLACK, : FIXED + 1] = (*np.sqrt(LEAST_SLACK), 1)
    return genome


@inner
def _sort_parts(genome: Array, table: Floats) -> bool:
    """Write the order of the parts, or return False if some hang in a loop."""
    count, placed, done = len(table) - 1, 0, 1
    while placed < count:
        before = placed
        for part in range(1, count + 1):
            if (done >> int(genome[part, PARENT])) & ~(done >> part) & 1:
                placed += 1
                done |= 1 << part
                table[placed, column.ORDER] = part
        if placed == before:
            return False
    return True


@inner
def express(genome: Array, stated: Floats, table: Floats) -> bool:
    """Turn a copy of `stated` into the body that a genome stands for, or return False if it is no tree."""
    if not _sort_parts(genome, table):
        return False
    for box in range(len(table)):
        thickness = 1 + genome[WHOLE, THICKNESS] if box else 1.0
        table[box, column.HALF] = stated[box, column.HALF] * (1 + genome[box, LENGTH])
        table[box, column.HALF + 1] = stated[box, column.HALF + 1] * (1 + genome[box, WIDTH])
        table[box, column.HALF + 2] = stated[box, column.HALF + 2] * (1 + genome[box, HEIGHT]) * thickness
        table[box, column.MASS] = stated[box, column.MASS] * (1 + genome[box, MASS])
    roll, pitch = genome[WHOLE, IMU_ROLL] / 2, genome[WHOLE, IMU_PITCH] / 2
    norm = 1 / math.sqrt((1 + roll * roll) * (1 + pitch * pitch))  # each half angle stands for its tangent
    table[0, column.REST], table[0, column.REST + 1] = norm, roll * norm
    table[0, column.REST + 2], table[0, column.REST + 3] = pitch * norm, -roll * pitch * norm
    table[0, column.GAIN] = 1 + genome[WHOLE, TILT_GAIN]
    for part in range(1, len(table)):
        parent, face, along = int(genome[part, PARENT]), int(genome[part, FACE]), genome[part, ALONG]
        x, y, cos, sin = _NORMALS[face, 0], _NORMALS[face, 1], _HALF_TURNS[face, 0], _HALF_TURNS[face, 1]
        swings = genome[part, SWINGS]
        table[part, column.PARENT] = parent
        table[part, column.GAIN], table[part, column.ZERO] = genome[part, DIRECTION], genome[part, ZERO]
        table[part, column.PLACE] = (x - y * along) * table[parent, column.HALF]
        table[part, column.PLACE + 1] = (y + x * along) * table[parent, column.HALF + 1]
        table[part, column.PLACE + 2] = 0 if parent else 2 * table[0, column.HALF + 2] * genome[WHOLE, BELLY]
        table[part, column.ANCHOR] = -table[part, column.HALF]
        table[part, column.REST], table[part, column.REST + 3] = cos, sin
        table[part, column.TURNED], table[part, column.TURNED + 3] = -sin * swings, cos * swings
        table[part, column.TURNED + 1], table[part, column.TURNED + 2] = (
            sin * (1 - swings),
            -cos * (1 - swings),
        )
    return True


@inner
def round_off(genome: Array, table: Floats) -> None:
    """Real feet are rounder than boxes. A body with rounded ends rests as if each box were thinner by the
    radius. Only the fit sees this: collisions and the URDF need the whole boxes."""
    thinnest = table[0, column.HALF + 2]
    for part in range(1, len(table)):
        thinnest = min(thinnest, table[part, column.HALF + 2])
    radius = min(abs(genome[WHOLE, ROUNDING]), 0.95) * thinnest
    for box in range(len(table)):
        table[box, column.HALF + 2] -= radius


@kernel
def _express_all(genomes: Array, stated: Floats, rounded: bool, tables: Floats) -> None:
    for index in range(len(genomes)):
        express(genomes[index], stated, tables[index])
        if rounded:
            round_off(genomes[index], tables[index])


def tables_of(genomes: Array, kit: Kit, rounded: bool = True) -> Floats:
    tables = np.repeat(kit.stated[None], len(genomes), axis=0)
    _express_all(np.ascontiguousarray(genomes), kit.stated, rounded, tables)
    return tables


def bodies_of(genomes: Array, parts: PartSet, kit: Kit) -> tuple[Body, ...]:
    tables = tables_of(genomes, kit, rounded=False).astype(float).round(6)  # µm and mg keep files short
    return tuple(
        _body_of(*pair, parts) for pair in zip(genomes.round(6).tolist(), tables.tolist(), strict=True)
    )


def _body_of(genome: list[list[float]], table: list[list[float]], parts: PartSet) -> Body:
    boxes, joints = [], []
    for box, genes, row in zip(parts.boxes, genome, table, strict=False):
        length, width, height = row[column.HALF : column.HALF + 3]
        x, y, z = row[column.PLACE : column.PLACE + 3]
        normal_x, normal_y = FACE_NORMALS[int(genes[FACE])]
        boxes.append(replace(box, size=(2 * length, 2 * width, 2 * height), mass=row[column.MASS]))
        joints.append(
            Joint(
                parent=int(genes[PARENT]),
                place=(x, y, z),
                rotation=(0.0, 0.0, math.atan2(normal_y, normal_x)),
                anchor=(-length, 0.0, 0.0),
                axis=SWINGING if genes[SWINGS] else LIFTING,
                direction=int(genes[DIRECTION]),
                zero=genes[ZERO],
            )
        )
    roll, pitch = (2 * math.atan(genome[WHOLE][gene] / 2) for gene in (IMU_ROLL, IMU_PITCH))
    return Body(boxes[0], tuple(boxes[1:]), tuple(joints[1:]), (roll, pitch, 0.0), table[0][column.GAIN])
