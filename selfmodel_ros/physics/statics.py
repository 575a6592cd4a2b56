"""The statics solver: a held pose rests where its centre of mass is locally lowest.

Everything is in the trunk's frame, where the unknown is the downward direction d. With the box corners q
taken from the centre of mass, the height of that centre is max q·d. Each lane holds one pose of a body.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import inner, kernel
from selfmodel_ros.errors import BadInput
from selfmodel_ros.physics.geometry import (
    Quat,
    Vec,
    atan2,
    axes_of,
    compose,
    cross,
    dot,
    half_sin_cos,
    minus,
    pick,
    plus,
    rotate,
    sin_cos,
    times,
    unit,
    unrotate,
    vec,
)
from selfmodel_ros.physics.lanes import (
    WIDTH,
    Floats,
    Lanes,
    Scratch,
    any_lane,
    into_lanes,
    larger,
    load,
    out_of_lanes,
    scratch,
    smaller,
    spread,
    sqrt,
    store,
    where,
)
from selfmodel_ros.physics.table import (
    ANCHOR,
    GAIN,
    HALF,
    MASS,
    MASS_CENTER,
    MAX_BOXES,
    ORDER,
    PARENT,
    PLACE,
    REST,
    TURNED,
    ZERO,
    pack_all,
)

MAX_CORNERS = 8 * MAX_BOXES
PATH_STEPS = 6  # the path from flat picks the resting face, so it is followed in this many steps
MAX_PIVOTS = 24
BALANCED = 3e-5  # m; a weight this close to its support counts as on it, which float32 needs

Stance = tuple[Vec, Vec, Vec, Vec]  # the downward direction and three contacts, which may coincide


@inner
def triple(table: Floats, row: int, column: int) -> Vec:
    return vec(table[row, column], table[row, column + 1], table[row, column + 2])


@inner
def quadruple(table: Floats, row: int, column: int) -> Quat:
    x, y, z = triple(table, row, column + 1)
    return spread(table[row, column]), x, y, z


@inner
def box_at(table: Floats, place: int) -> int:
    """The number of the box at this place in the order, where the trunk is first."""
    return int(table[place, ORDER]) if place else 0


@inner
def box_count(table: Floats) -> int:
    return int(table[0, ORDER]) + 1


@inner
def trunk_frame() -> Any:
    """A frame is (centre, axes, quaternion). `scratch(MAX_BOXES, trunk_frame())` holds a body's frames."""
    turn = (spread(1), spread(0), spread(0), spread(0))
    return vec(0, 0, 0), axes_of(turn), turn


@inner
def place_boxes(table: Floats, commands: Scratch, frames: Scratch) -> Vec:
    """Fill `frames` by part number, for `commands[i − 1]` on joint i, and return the centre of mass."""
    frames[0] = trunk_frame()
    mass = table[0, MASS]
    moment = times(triple(table, 0, MASS_CENTER), spread(mass))
    for place in range(1, box_count(table)):
        part = box_at(table, place)
        parent_center, parent_axes, parent_turn = frames[int(table[part, PARENT])]
        sin, cos = half_sin_cos(commands[part - 1] * table[part, GAIN] + table[part, ZERO])
        a, b = quadruple(table, part, REST), quadruple(table, part, TURNED)
        own = (
            a[0] * cos + b[0] * sin,
            a[1] * cos + b[1] * sin,
            a[2] * cos + b[2] * sin,
            a[3] * cos + b[3] * sin,
        )
        turn = compose(parent_turn, own)
        axes = axes_of(turn)
        hinge = plus(parent_center, rotate(parent_axes, triple(table, part, PLACE)))
        center = minus(hinge, rotate(axes, triple(table, part, ANCHOR)))
        frames[part] = center, axes, turn
        mass_center = plus(center, rotate(axes, triple(table, part, MASS_CENTER)))
        moment = plus(moment, times(mass_center, spread(table[part, MASS])))
        mass += table[part, MASS]
    return times(moment, spread(1 / mass))


@inner
def find_corners(
    table: Floats, frames: Scratch, origin: Vec, down: Vec, corners: Scratch, every: bool
) -> int:
    """Fill `corners`, measured from `origin`, and return how many.

    Unless `every` corner is wanted, each box gives only the side that faces down most. The others cannot
    touch before the body has turned by 35°.
    """
    count = 0
    for place in range(box_count(table)):
        box = box_at(table, place)
        center, axes, _ = frames[box]
        half, facing = triple(table, box, HALF), unrotate(axes, down)
        x, y, z = times(axes[0], half[0]), times(axes[1], half[1]), times(axes[2], half[2])
        is_x = abs(facing[0]) > larger(abs(facing[1]), abs(facing[2]))
        is_y = ~is_x & (abs(facing[1]) > abs(facing[2]))
        normal = pick(is_x, x, pick(is_y, y, z))
        normal = times(normal, where(dot(normal, down) < 0, -1, 1))
        first, second = pick(is_x, z, x), pick(is_y, z, y)
        diagonal, other_diagonal = plus(first, second), minus(first, second)
        for _ in range(2 if every else 1):
            middle = plus(minus(center, origin), normal)
            corners[count], corners[count + 1] = plus(middle, diagonal), minus(middle, diagonal)
            corners[count + 2], corners[count + 3] = (
                plus(middle, other_diagonal),
                minus(middle, other_diagonal),
            )
            normal = times(normal, spread(-1))
            count += 4
    return count


@inner
def _toward_edge(start: Vec, edge: Vec) -> tuple[Lanes, Lanes]:
    """How far along an edge its point nearest to the origin lies, and that point's squared distance."""
    share = smaller(larger(-dot(start, edge) / (dot(edge, edge) + 1e-20), 0), 1)
    nearest = plus(start, times(edge, share))
    return share, dot(nearest, nearest)


@inner
def touch_down(corners: Scratch, count: int, down: Vec) -> Stance:
    """Stand on the lowest corner."""
    newest, lowest = corners[0], dot(corners[0], down)
    for index in range(1, count):
        depth = dot(corners[index], down)
        newest, lowest = pick(depth > lowest, corners[index], newest), larger(depth, lowest)
    return down, newest, newest, newest


@inner
def pivot(corners: Scratch, count: int, stance: Stance) -> tuple[Stance, bool]:
    """Turn about the point of the contacts that is nearest to the weight until another corner touches, and
    drop the contacts that lift off. Nothing moves once the weight is inside a triangle; say if a lane did."""
    down, newest, second, third = stance
    height = dot(newest, down)
    start = minus(newest, times(down, height))  # on the floor, from below the weight
    edge, other_edge = minus(second, newest), minus(third, newest)
    side, other_side = dot(cross(start, edge), down), dot(cross(other_edge, start), down)
    area = dot(cross(edge, other_edge), down)
    inside = (side * area >= 0) & (other_side * area >= 0) & (abs(side + other_side) <= abs(area))
    share, distance = _toward_edge(start, edge)
    other_share, other_distance = _toward_edge(start, other_edge)
    falling = ~(inside & (abs(area) > 1e-8)) & (smaller(distance, other_distance) > BALANCED**2)
    if not any_lane(falling):
        return stance, False
    nearer = distance <= other_distance
    rolling = where(nearer, share, other_share) > 0
    kept = pick(rolling, pick(nearer, second, third), newest)
    across = cross(minus(kept, newest), down)  # exactly square to the edge, however near the weight is
    fall = unit(pick(rolling, times(across, -dot(across, start)), times(start, spread(-1))))
    # A corner touches after a turn of atan(gap / reach). The margin keeps present contacts from counting.
    behind, ceiling = dot(newest, fall) + 1e-5, height + 1e-7
    touching, steepest = newest, spread(0)
    for index in range(count):
        corner = corners[index]
        steepness = (dot(corner, fall) - behind) / larger(ceiling - dot(corner, down), 1e-7)
        touching, steepest = pick(steepness > steepest, corner, touching), larger(steepness, steepest)
    step = minus(touching, newest)
    turned = unit(minus(times(down, dot(step, fall)), times(fall, dot(step, down))))
    # With no corner ahead within a quarter turn, take that quarter turn on the same contacts.
    down = pick(falling, pick(steepest > 0, turned, fall), down)
    second, third = pick(falling, newest, second), pick(falling, kept, third)
    newest = pick(falling, touching, newest)
    return (down, newest, second, third), True


@inner
def descend(corners: Scratch, count: int, down: Vec, pivots: int) -> Stance:
    """Let the body fall from `down` to rest."""
    stance = touch_down(corners, count, down)
    for _ in range(pivots):
        stance, moved = pivot(corners, count, stance)
        if not moved:
            break
    return stance


@inner
def settle(table: Floats, commands: Scratch, down: Vec, frames: Scratch, corners: Scratch) -> Any:
    """Take a pose and fall to rest from `down`: `descend`'s result, with `frames` and `corners` filled."""
    mass_center = place_boxes(table, commands, frames)
    return descend(corners, find_corners(table, frames, mass_center, down, corners, True), down, MAX_PIVOTS)


@inner
def load_commands(actions: Floats, block: int, share: float, commands: Scratch) -> None:
    """Fill `commands` with a share of one block of `into_lanes(actions)`."""
    joints = actions.shape[1]
    for joint in range(joints):
        commands[joint] = load(actions, block * joints + joint) * share


@inner
def rest_after(table: Floats, goals: Scratch, steps: int) -> Vec:
    """The downward direction after moving from flat to the commands `goals`."""
    commands, frames = scratch(MAX_BOXES, spread(0)), scratch(MAX_BOXES, trunk_frame())
    down = vec(0, 0, -1)
    corners = scratch(MAX_CORNERS, down)
    for step in range(steps + 1):
        for joint in range(len(table) - 1):
            commands[joint] = goals[joint] * (step / steps)
        down = settle(table, commands, down, frames, corners)[0]
    return down


@inner
def tilt_of(table: Floats, down: Vec) -> tuple[Lanes, Lanes]:
    """The roll and pitch that the body's IMU reads."""
    x, y, z = unrotate(axes_of(quadruple(table, 0, REST)), down)
    return atan2(-y, -z) * table[0, GAIN], atan2(x, sqrt(y * y + z * z)) * table[0, GAIN]


@inner
def down_of(table: Floats, roll: Lanes, pitch: Lanes) -> Vec:
    """The reverse of `tilt_of`."""
    sin_roll, cos_roll = sin_cos(roll * (1 / table[0, GAIN]))
    sin_pitch, cos_pitch = sin_cos(pitch * (1 / table[0, GAIN]))
    return rotate(
        axes_of(quadruple(table, 0, REST)), (sin_pitch, -sin_roll * cos_pitch, -cos_roll * cos_pitch)
    )


@inner
def rest_near(table: Floats, commands: Scratch, down: Vec, pivots: int) -> Vec:
    """The resting direction that the pose falls to from `down`, for small falls.

    Started at a measured direction, this asks whether the reading is a way for the body to rest, whichever
    way it tipped to get there. That is several times cheaper than following the path.
    """
    frames, corners = scratch(MAX_BOXES, trunk_frame()), scratch(MAX_CORNERS, down)
    mass_center = place_boxes(table, commands, frames)
    return descend(corners, find_corners(table, frames, mass_center, down, corners, False), down, pivots)[0]


@kernel
def table_tilts(tables: Floats, actions: Floats, steps: int, tilts: Floats) -> None:
    blocks, goals = len(actions), scratch(MAX_BOXES, spread(0))
    for body in range(len(tables)):
        for block in range(blocks):
            load_commands(actions, block, 1.0, goals)
            roll, pitch = tilt_of(tables[body], rest_after(tables[body], goals, steps))
            store(tilts, 2 * (body * blocks + block), roll)
            store(tilts, 2 * (body * blocks + block) + 1, pitch)


def action_blocks(tables: Floats, actions: Array) -> Floats:
    """Actions in lanes, checked against the bodies, because kernels do not check bounds."""
    joints = tables.shape[1] - 1
    if np.ndim(actions) != 2 or np.shape(actions)[1] != joints or joints >= MAX_BOXES:
        raise BadInput(
            f"actions must be rows of {joints} angles (16 at most), not of shape {np.shape(actions)}"
        )
    return into_lanes(actions)


class Statics:
    """The tuned back end."""

    def tilts(self, bodies: Sequence[Body], actions: Array) -> Array:
        tables = pack_all(bodies)
        blocks = action_blocks(tables, actions)
        tilts = np.empty((len(tables), len(blocks), 2, WIDTH), dtype=np.float32)
        table_tilts(tables, blocks, PATH_STEPS, tilts)
        return out_of_lanes(tilts, len(actions))
