"""How likely a body is before any reading.

Robots tend to repeat their own habits, whatever those are. So the shares of joints that are centred,
reversed, swinging or on each kind of face are unknown, and integrated out. Half of all robots are taken to
be regular, with parts that are alike mounted alike. The prior is a density with respect to what
`draw_attachment` samples, so a move that redraws or permutes attachments needs no correction.
"""

import math

import numpy as np
from numpy.random import Generator

from selfmodel_ros.body.model import FACE_NORMALS
from selfmodel_ros.body.parts import MAX_PARTS, Array
from selfmodel_ros.compiled import inner, kernel
from selfmodel_ros.modeling.default.genome import (
    ALONG,
    DIRECTION,
    FACE,
    FIXED,
    LEAST_SLACK,
    PARENT,
    SHAPE,
    SLACK,
    SWINGS,
    Kit,
    tables_of,
)
from selfmodel_ros.physics import table as column
from selfmodel_ros.physics.lanes import WIDTH, Floats, lane_sum, larger, load, scratch, smaller, where
from selfmodel_ros.physics.table import MAX_BOXES

ON_TRUNK, ON_END, ON_SIDE, ON_BACK = range(4)
DRAWN_KINDS = np.array([0.34, 0.26, 0.38, 0.02])
DRAWN_CENTERED = 0.35
# The flat pose, one column a box with the trunk last: centre, half extents along x and y, quarter turns.
X, Y, EXTENT_X, EXTENT_Y, HEADING = range(5)
LAYOUT_SHAPE = (5, 2 * WIDTH)
NORMALS = np.array(FACE_NORMALS, dtype=float)

_OVERLAP = 0.02  # of a typical part's length: the deviation of how far two flat parts may seem to overlap
_NOVELTY = 0.5  # on a regular robot, the weight of a new way to mount a part against each earlier one
_SLACK_SPREAD = 0.3  # of a group's level about the others', on a logarithmic scale from 0 to 1
_LOG_LEAST_SLACK = np.log(LEAST_SLACK)
_LANE_NUMBERS = np.arange(WIDTH, dtype=np.float32)


def _urn(weights: list[float], drawn: list[float]) -> Array:
    """[kind, count]: terms of a Dirichlet-multinomial's logarithm, relative to independent draws.

    The last row, at the total count, is to be subtracted.
    """
    rising = np.log(np.add.outer([*weights, sum(weights)], np.arange(MAX_PARTS)))
    rising[:-1] -= np.log(drawn)[:, None]
    return np.insert(rising.cumsum(axis=1), 0, 0, axis=1)


_KINDS = _urn([1.2, 0.8, 0.8, 0.05], list(DRAWN_KINDS))
_CENTERED = _urn([0.4, 0.4], [1 - DRAWN_CENTERED, DRAWN_CENTERED])
_REVERSED = _urn([1.2, 0.5], [1, 1])
_SWINGING = _urn([1.2, 0.6], [1, 1])


@inner
def below(rng: Generator, count: int) -> int:
    return int(rng.random() * count)


@inner
def other_part(rng: Generator, count: int, part: int) -> int:
    return (part + below(rng, count - 1)) % count + 1


@inner
def kind_of(parent: int, face: int) -> int:
    return ON_TRUNK if parent == 0 else ON_END if face == 0 else ON_BACK if face == 2 else ON_SIDE


@inner
def drawn_share(parent: int, face: int, count: int) -> float:
    """The chance that `draw_attachment` picks this face of this parent."""
    kind = kind_of(parent, face)
    return DRAWN_KINDS[kind] / (4 if kind == ON_TRUNK else (count - 1) * (2 if kind == ON_SIDE else 1))


@inner
def draw_along(rng: Generator) -> float:
    return 0.0 if rng.random() < DRAWN_CENTERED else 2 * rng.random() - 1


@inner
def draw_attachment(genome: Array, part: int, count: int, rng: Generator) -> None:
    luck = rng.random() - DRAWN_KINDS[ON_TRUNK]
    if luck < 0 or count == 1:
        parent, face = 0, below(rng, 4)
    else:
        parent, luck = other_part(rng, count, part), luck - DRAWN_KINDS[ON_END]
        face = 0 if luck < 0 else 2 if luck < DRAWN_KINDS[ON_BACK] else 1 + 2 * below(rng, 2)
    genome[part, PARENT], genome[part, FACE], genome[part, ALONG] = parent, face, draw_along(rng)


@inner
def slot(box: int) -> int:
    """A box's column in the layout: the parts fill one row of lanes."""
    return box - 1 if box else WIDTH


@inner
def lay_flat(genome: Array, table: Floats, layout: Floats) -> None:
    layout[EXTENT_X, WIDTH], layout[EXTENT_Y, WIDTH] = table[0, column.HALF], table[0, column.HALF + 1]
    for place in range(1, len(table)):
        part = int(table[place, column.ORDER])
        above = slot(int(genome[part, PARENT]))
        turns = int(layout[HEADING, above])
        heading = (turns + int(genome[part, FACE])) & 3
        cos, sin, half = NORMALS[turns, 0], NORMALS[turns, 1], table[part, column.HALF]
        x, y = table[part, column.PLACE], table[part, column.PLACE + 1]
        layout[X, part - 1] = layout[X, above] + cos * x - sin * y + NORMALS[heading, 0] * half
        layout[Y, part - 1] = layout[Y, above] + sin * x + cos * y + NORMALS[heading, 1] * half
        layout[EXTENT_X, part - 1] = table[part, column.HALF + (heading & 1)]
        layout[EXTENT_Y, part - 1] = table[part, column.HALF + 1 - (heading & 1)]
        layout[HEADING, part - 1] = heading


@kernel
def _lay_all_flat(genomes: Array, tables: Floats, layouts: Floats) -> None:
    for index in range(len(genomes)):
        lay_flat(genomes[index], tables[index], layouts[index])


def flat_centers_of(genomes: Array, kit: Kit) -> Floats:
    """(genomes, n, 2), as `Body.flat_centers`."""
    layouts = np.zeros((len(genomes), *LAYOUT_SHAPE), dtype=np.float32)
    _lay_all_flat(genomes, tables_of(genomes, kit), layouts)
    return layouts[:, [X, Y], : len(kit.stated) - 1].swapaxes(1, 2)


@inner
def _overlap(layout: Floats, count: int) -> float:
    """The sum over pairs of boxes of the squared depth of their overlap when flat."""
    x, y = load(layout, 2 * X), load(layout, 2 * Y)
    extent_x, extent_y, lane = load(layout, 2 * EXTENT_X), load(layout, 2 * EXTENT_Y), load(_LANE_NUMBERS, 0)
    total = x * 0
    for box in range(count + 1):
        at = slot(box)
        depth_x = extent_x + layout[EXTENT_X, at] - abs(x - layout[X, at])
        depth_y = extent_y + layout[EXTENT_Y, at] - abs(y - layout[Y, at])
        depth = where(lane < min(at, count), larger(smaller(depth_x, depth_y), 0), 0)
        total += depth * depth
    return lane_sum(total)


@inner
def slack_prior(genome: Array) -> float:
    """A robot that is built carefully in one way tends to be so in the others. A density in log slack."""
    total = squares = 0.0
    for group in range(FIXED):
        level = math.log(genome[SLACK, group]) / _LOG_LEAST_SLACK[group]
        if not 0 <= level <= 1:
            return -np.inf
        if group != SHAPE:  # no care makes a real robot out of boxes
            total, squares = total + level, squares + level * level
    return -(squares - total * total / (FIXED - 1)) / (2 * _SLACK_SPREAD**2)


@inner
def _regularity(genome: Array, kit: Kit, count: int) -> float:
    """The density of the attachments on a regular robot: for alike parts, a Chinese restaurant process."""
    ways, density = scratch(MAX_BOXES, count), 1.0
    for part in range(1, count + 1):
        parent, centered = int(genome[part, PARENT]), genome[part, ALONG] == 0
        kind = kind_of(parent, int(genome[part, FACE]))
        ways[part] = 8 * kit.alike[parent] + 2 * kind + centered
        earlier = same = 0
        for other in range(1, part):
            alike = kit.alike[other] == kit.alike[part]
            earlier, same = earlier + alike, same + (alike & (ways[other] == ways[part]))
        like_parent = kit.how_many[kit.alike[parent]] - (kit.alike[parent] == kit.alike[part])
        drawn = DRAWN_KINDS[kind] * (DRAWN_CENTERED if centered else 1 - DRAWN_CENTERED)
        drawn *= like_parent / (count - 1) if parent else 1
        density *= (same / drawn + _NOVELTY) / (earlier + _NOVELTY)
    return density


@inner
def tree_prior(genome: Array, kit: Kit, table: Floats, layout: Floats) -> float:
    """The log prior of the tree of an expressed genome, up to a constant. Fills `layout`."""
    count = len(table) - 1
    kinds = centered = unsigned = reverse = unturned = swinging = 0
    for part in range(1, count + 1):
        kinds += 1 << 8 * kind_of(int(genome[part, PARENT]), int(genome[part, FACE]))  # a byte for each kind
        centered += genome[part, ALONG] == 0
        if math.isnan(kit.direction[part]):
            unsigned, reverse = unsigned + 1, reverse + (genome[part, DIRECTION] < 0)
        if math.isnan(kit.swings[part]):
            unturned, swinging = unturned + 1, swinging + (genome[part, SWINGS] > 0)
    total = _CENTERED[0, count - centered] + _CENTERED[1, centered] - _CENTERED[2, count] - _KINDS[4, count]
    for kind in range(4):
        total += _KINDS[kind, (kinds >> 8 * kind) & 255]
    total = math.log(math.exp(total) + _regularity(genome, kit, count))
    total += _REVERSED[0, unsigned - reverse] + _REVERSED[1, reverse]
    total += _SWINGING[0, unturned - swinging] + _SWINGING[1, swinging]
    lay_flat(genome, table, layout)
    return total - _overlap(layout, count) / (2 * (_OVERLAP * kit.unit) ** 2)
