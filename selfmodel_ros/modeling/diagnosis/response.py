"""The tilt of a damaged body, and how small errors of the model would change it. Each lane is one hypothesis.

A body rests on three corners. An error moves each corner some way into the floor, and the tilt changes by
whatever turn puts the three back in one level plane, so the derivatives need no further settling.
"""

from typing import Any

from selfmodel_ros.compiled import inner, kernel
from selfmodel_ros.physics.geometry import (
    Vec,
    axes_of,
    chord_squared,
    compose,
    cross,
    dot,
    minus,
    pick,
    plus,
    rotate,
    times,
    unit,
    vec,
)
from selfmodel_ros.physics.lanes import Floats, Scratch, load, scratch, spread, store, where
from selfmodel_ros.physics.statics import (
    MAX_CORNERS,
    MAX_PIVOTS,
    box_at,
    box_count,
    descend,
    down_of,
    find_corners,
    place_boxes,
    quadruple,
    tilt_of,
    triple,
    trunk_frame,
)
from selfmodel_ros.physics.table import (
    ANCHOR,
    HALF,
    MASS,
    MASS_CENTER,
    MAX_BOXES,
    PARENT,
    PLACE,
    REST,
    TURNED,
)

# A response is a column of numbers: the tilt, then its derivative by each error. The errors are these four,
ROLL_BIAS, PITCH_BIAS, TILT_GAIN, BELLY = range(4)
# and then three for each part: its joint's zero (rad), its length (a share) and its thickness (m).
SHARED, EACH = 4, 3
ZERO, LENGTH, THICKNESS = (slice(SHARED + index, None, EACH) for index in range(EACH))
WAYS = 2  # to rest: where the path from flat leads, and the way nearest to the reading
STEPS = 3  # of that path; the second way makes up for a coarse one
SHIFT = 0.2  # how far the weight may be from where the model has it, as a share of the trunk's length


@inner
def _resize(table: Floats, lengths: Scratch, frames: Scratch, hinges: Scratch) -> Vec:
    """Shrink each placed part to a share of its length, as `body.damage` does. Gives the mass centre."""
    mass = spread(table[0, MASS])
    moment = times(triple(table, 0, MASS_CENTER), mass)
    for place in range(1, box_count(table)):
        part = box_at(table, place)
        parent_center, parent_axes, _ = frames[int(table[part, PARENT])]
        _, (x, y, z), turn = frames[part]
        left = lengths[part - 1]
        there = where(left > 0, 1, 0)
        axes = times(x, left), times(y, there), times(z, there)
        hinges[part] = plus(parent_center, rotate(parent_axes, triple(table, part, PLACE)))
        center = pick(left > 0, minus(hinges[part], rotate(axes, triple(table, part, ANCHOR))), parent_center)
        frames[part] = center, axes, turn
        mass_center = plus(center, rotate(axes, triple(table, part, MASS_CENTER)))
        moment = plus(moment, times(mass_center, left * table[part, MASS]))
        mass += left * table[part, MASS]
    return times(moment, 1 / mass)


@inner
def _owner(corners: Scratch, count: int, contact: Vec) -> Any:
    """The place in the order of the box that has this corner."""
    owner = spread(0)
    for index in range(count):
        owner = where(chord_squared(corners[index], contact) < 1e-12, index // 8, owner)
    return owner


@inner
def _differentiate(
    table: Floats, rest: Any, origin: Vec, pose: tuple[Scratch, Scratch, Scratch, Scratch], out: Floats
) -> None:
    """Fill `out`, of shape (2, 1 + errors, WIDTH), with the roll's and the pitch's response."""
    lengths, frames, hinges, corners = pose
    down, contacts, boxes = rest[0], rest[1:], box_count(table)
    owners, slopes = scratch(3, spread(0)), scratch(3, (spread(0), spread(0)))
    tilt = tilt_of(table, down)
    area = dot(cross(minus(contacts[1], contacts[0]), minus(contacts[2], contacts[0])), down)
    for k in range(3):
        owners[k] = _owner(corners, 8 * boxes, contacts[k])
        # The turn for 0.1 mm under this corner; a body that balances on an edge has no area and gets none.
        turn = cross(minus(contacts[(k + 2) % 3], contacts[(k + 1) % 3]), down)
        moved = tilt_of(table, plus(down, times(turn, 1e-4 * area / (area * area + 1e-10))))
        slopes[k] = (moved[0] - tilt[0]) * 1e4, (moved[1] - tilt[1]) * 1e4

    # Like forces at the contacts, the slopes are summed from the tips inwards. `near` holds each child's
    # sum at its hinge, which a change of length moves, and `far` at the contacts, which a turn moves.
    total, near, far = scratch(MAX_BOXES, spread(0)), scratch(MAX_BOXES, down), scratch(MAX_BOXES, down)
    for angle in range(2):
        row = angle * out.shape[1] + 1
        store(out, row - 1, tilt[angle])
        store(out, row + angle, spread(1))
        store(out, row + TILT_GAIN, tilt[angle])
        for box in range(MAX_BOXES):
            total[box], near[box], far[box] = spread(0), vec(0, 0, 0), vec(0, 0, 0)
        for place in range(boxes - 1, -1, -1):
            box, own = box_at(table, place), spread(0)
            for k in range(3):
                slope = where(abs(owners[k] - place) < 0.5, slopes[k][angle], 0)
                lever = times(plus(contacts[k], origin), slope)
                own, near[box], far[box] = own + slope, plus(near[box], lever), plus(far[box], lever)
            column = row + SHARED + EACH * (box - 1)
            store(out, column + 2, own)  # the trunk's thickness is BELLY
            if place:
                total[box] += own
                at_hinge, axes = times(hinges[box], total[box]), axes_of(frames[box][2])
                w, x, y, z = quadruple(table, box, REST)
                axis = rotate(axes, compose((w, -x, -y, -z), quadruple(table, box, TURNED))[1:])
                store(out, column, dot(cross(axis, minus(far[box], at_hinge)), down))
                stretch = dot(minus(near[box], at_hinge), axes[0]) / (lengths[box - 1] + 1e-6)
                store(out, column + 1, stretch * dot(axes[0], down))
                parent = int(table[box, PARENT])
                total[parent] += total[box]
                near[parent], far[parent] = plus(near[parent], at_hinge), plus(far[parent], far[box])


@kernel
def respond(
    table: Floats, lengths: Floats, starts: Floats, goals: Floats, tilts: Floats, out: Floats
) -> None:
    """Fill `out`, zeros of shape (blocks, poses, WAYS, 2, 1 + errors, WIDTH).

    `lengths` and `starts` are (blocks, n, WIDTH) and `goals` is (blocks, poses · n, WIDTH). The first poses
    have the readings `tilts`; only they get the second way.
    """
    joints, level = len(table) - 1, vec(0, 0, -1)
    angles, left = scratch(MAX_BOXES, spread(0)), scratch(MAX_BOXES, spread(0))
    frames, hinges = scratch(MAX_BOXES, trunk_frame()), scratch(MAX_BOXES, level)
    corners = scratch(MAX_CORNERS, level)
    for block in range(len(out)):
        flat, origin, count = level, level, 0
        for pose in range(out.shape[1]):
            down, read, shift = flat, level, level
            best = level, level, level, level
            # The path's steps come first. Then it falls from the reading, as it is and with its weight
            # shifted three ways, since a pose that nearly balances may rest where the model does not.
            for step in range(1 if pose else 0, STEPS + (5 if pose < len(tilts) else 1)):
                if step <= STEPS:
                    for joint in range(joints):
                        start = load(starts, block * joints + joint)
                        goal = load(goals, (block * out.shape[1] + pose) * joints + joint)
                        angles[joint] = start + (goal - start) * (step / STEPS)
                        left[joint] = load(lengths, block * joints + joint)
                    place_boxes(table, angles, frames)
                    origin = _resize(table, left, frames, hinges)
                    count = find_corners(table, frames, origin, down, corners, True)
                elif step == STEPS + 1:
                    down = read = down_of(table, spread(tilts[pose, 0]), spread(tilts[pose, 1]))
                    shift = times(unit(cross(read, vec(0.97, 0.26, 0))), spread(SHIFT * 2 * table[0, HALF]))
                else:
                    # The three places form a triangle about the first.
                    turned = plus(times(shift, spread(-0.5)), times(cross(read, shift), spread(0.75**0.5)))
                    move = turned if step == STEPS + 2 else minus(turned, shift)
                    down, shift, origin = read, turned, plus(origin, move)
                    for index in range(count):
                        corners[index] = minus(corners[index], move)
                    best = best[0], minus(best[1], move), minus(best[2], move), minus(best[3], move)
                rest = descend(corners, count, down, MAX_PIVOTS)
                down = rest[0]
                if step == 0:
                    flat = down
                nearer = chord_squared(down, read) < chord_squared(best[0], read) + (step <= STEPS + 1) * 9.0
                best = (
                    pick(nearer, down, best[0]),
                    pick(nearer, rest[1], best[1]),
                    pick(nearer, rest[2], best[2]),
                    pick(nearer, rest[3], best[3]),
                )
                if step == STEPS or step == STEPS + 4:
                    way = out[block, pose, int(step > STEPS)]
                    _differentiate(table, best, origin, (left, frames, hinges, corners), way)
