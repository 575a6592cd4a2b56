"""What an action would do to a body on the way: the one check for tipping and collisions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import in_threads, inner, kernel, thread_count
from selfmodel_ros.physics.geometry import (
    Vec,
    chord_squared,
    cross,
    dot,
    minus,
    plus,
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
    larger,
    out_of_lanes,
    scratch,
    smaller,
    spread,
    sqrt,
    store,
)
from selfmodel_ros.physics.statics import (
    MAX_CORNERS,
    MAX_PIVOTS,
    PATH_STEPS,
    action_blocks,
    box_at,
    box_count,
    descend,
    load_commands,
    settle,
    tilt_of,
    triple,
    trunk_frame,
)
from selfmodel_ros.physics.table import HALF, MAX_BOXES, PARENT, pack_all

SAFE_LEAN = math.radians(36)  # leaves room below the abort angle for the model's error and for overshoot
SAFE_LURCH = math.radians(25)  # in one step of the path: more than this is a fall, not a motion
TOUCH = 5e-4  # m of overlap beyond what the flat pose has
ACCEPTED_RISK = 0.05  # the share of the bodies that may come to harm
GENTLE = math.radians(20)  # parts that meet in a smaller motion merely touch, and the load limit ends it
NUDGE = 0.015  # a shift of the weight, as a share of the body's radius, that a repeatable pose withstands


@dataclass(frozen=True)
class Forecast:
    """Each field is indexed by body and action."""

    tilt: Array  # (..., 2) roll and pitch at rest
    lean: Array  # the trunk's largest angle from level on the way
    lurch: Array  # its largest turn in one step of the way
    wobble: Array  # how far it turns if its weight is shifted a little: large when it balances on an edge
    overlap: Array  # m; how much deeper than when flat any two parts press into each other

    @property
    def tipping(self) -> NDArray[np.bool_]:
        return (self.lean > SAFE_LEAN) | (self.lurch > SAFE_LURCH)

    @property
    def harmful(self) -> NDArray[np.bool_]:
        return self.tipping | (self.overlap > TOUCH)


@inner
def _absolute(a: Vec) -> Vec:
    return abs(a[0]), abs(a[1]), abs(a[2])


@inner
def _shifted(a: Vec) -> Vec:
    return a[1], a[2], a[0]


@inner
def box_overlap(table: Floats, frames: Scratch, first: int, second: int) -> Lanes:
    """How deep two boxes are in each other, or 0, by the 15 separating axes."""
    (center, axes, _), (other_center, other_axes, _) = frames[first], frames[second]
    half, other_half = triple(table, first, HALF), triple(table, second, HALF)
    gap = unrotate(axes, minus(other_center, center))
    x, y, z = unrotate(axes, other_axes[0]), unrotate(axes, other_axes[1]), unrotate(axes, other_axes[2])
    extent = plus(times(_absolute(x), other_half[0]), times(_absolute(y), other_half[1]))
    room = minus(plus(plus(extent, times(_absolute(z), other_half[2])), half), _absolute(gap))
    depth = smaller(room[0], smaller(room[1], room[2]))
    if any_lane(depth > 0):
        for _ in range(3):
            depth = smaller(depth, dot(_absolute(x), half) + other_half[0] - abs(dot(x, gap)))
            edge = vec(1, 0, 0)
            for _ in range(3):
                axis = cross(edge, x)
                reach = dot(_absolute(axis), half) + abs(dot(axis, y)) * other_half[1]
                reach += abs(dot(axis, z)) * other_half[2] + 1e-6  # parallel edges must not look separated
                depth = smaller(depth, (reach - abs(dot(axis, gap))) / sqrt(dot(axis, axis) + 1e-12))
                edge = _shifted(edge)
            x, y, z, other_half = y, z, x, _shifted(other_half)
    return larger(depth, 0)


@inner
def new_overlap(table: Floats, frames: Scratch, when_flat: Scratch, is_flat: bool) -> Lanes:
    """The worst overlap beyond each pair's own in the flat pose, which is to be passed first.

    A part and its parent share a hinge and are not checked. `when_flat` holds MAX_BOXES² lanes.
    """
    worst = spread(0)
    for place in range(1, box_count(table)):
        part = box_at(table, place)
        for earlier in range(place):
            other = box_at(table, earlier)
            if other != int(table[part, PARENT]):
                depth = box_overlap(table, frames, other, part)
                if is_flat:
                    when_flat[place * MAX_BOXES + earlier] = depth
                worst = larger(worst, depth - when_flat[place * MAX_BOXES + earlier])
    return worst


@inner
def _wobble(corners: Scratch, count: int, down: Vec) -> Lanes:
    """The largest squared chord by which `down` moves when the weight shifts in any of three directions."""
    shifted, radius = scratch(MAX_CORNERS, down), spread(0)
    for index in range(count):
        radius = larger(radius, dot(corners[index], corners[index]))
    shift, worst = times(unit(cross(down, vec(0.97, 0.26, 0))), sqrt(radius) * NUDGE), spread(0)
    for _ in range(3):
        for index in range(count):
            shifted[index] = minus(corners[index], shift)
        worst = larger(worst, chord_squared(descend(shifted, count, down, MAX_PIVOTS)[0], down))
        shift = plus(times(shift, spread(-0.5)), times(cross(down, shift), spread(math.sqrt(0.75))))
    return worst


_PAIRS = MAX_BOXES * MAX_BOXES
_FIELDS = 6


@kernel
def _forecast(tables: Floats, actions: Floats, results: Floats) -> None:
    level = vec(0, 0, -1)
    commands, frames = scratch(MAX_BOXES, spread(0)), scratch(MAX_BOXES, trunk_frame())
    corners, when_flat = scratch(MAX_CORNERS, level), scratch(_PAIRS, spread(0))
    for body in range(len(tables)):
        table, flat = tables[body], level
        for block in range(len(actions)):
            down, lean, lurch, overlap = flat, spread(0), spread(0), spread(0)
            for step in range(1 if block else 0, PATH_STEPS + 1):  # step 0 is the same for every block
                load_commands(actions, block, step / PATH_STEPS, commands)
                before, down = down, settle(table, commands, down, frames, corners)[0]
                overlap = larger(overlap, new_overlap(table, frames, when_flat, step == 0))
                if step == 0:
                    flat = before = down
                lean, lurch = (
                    larger(lean, chord_squared(down, level)),
                    larger(lurch, chord_squared(down, before)),
                )
            roll, pitch = tilt_of(table, down)
            fields = (roll, pitch, lean, lurch, _wobble(corners, 8 * box_count(table), down), overlap)
            for field in range(_FIELDS):
                store(results, (body * len(actions) + block) * _FIELDS + field, fields[field])


def forecast(bodies: Sequence[Body] | Floats, actions: Array) -> Forecast:
    """Follow each body from flat to each action. Pass `pack_all(bodies)` when asking about them often."""
    tables = bodies if isinstance(bodies, np.ndarray) else pack_all(bodies)
    blocks = action_blocks(tables, actions)
    results = np.empty((len(tables), len(blocks), _FIELDS, WIDTH), dtype=np.float32)
    tasks = 1 if len(tables) * len(blocks) < 200 else thread_count()  # starting threads would take longer
    shares = zip(np.array_split(tables, tasks), np.array_split(results, tasks), strict=True)
    in_threads(lambda share: _forecast(share[0], blocks, share[1]), list(shares))
    fields = out_of_lanes(results, len(actions))
    lean, lurch, wobble = np.moveaxis(2 * np.arcsin(np.minimum(np.sqrt(fields[..., 2:5]) / 2, 1)), -1, 0)
    return Forecast(fields[..., :2], lean, lurch, wobble, fields[..., 5])


def safe(bodies: Sequence[Body] | Floats, actions: Array) -> NDArray[np.bool_]:
    """For each action: will nearly all of these equally likely bodies neither tip over nor hit themselves?"""
    return passing(forecast(bodies, actions), actions)


def passing(outcome: Forecast, actions: Array) -> NDArray[np.bool_]:
    """`safe`, for a forecast at hand.

    Before the first reading, any motion of a swinging joint hits something in many of the possible bodies. So
    a gentle action may touch in up to half of them, or such a robot could never start.
    """
    risk, gentle = outcome.harmful.mean(axis=0), np.abs(actions).max(axis=1) <= GENTLE + 1e-6
    return (risk <= ACCEPTED_RISK) | (gentle & (risk < 0.5) & (outcome.tipping.mean(axis=0) <= ACCEPTED_RISK))
