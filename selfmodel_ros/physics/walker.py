"""Slow walking as statics: settle at each small step, then slide on the floor as little as the loads allow.

Coulomb friction without inertia takes the planar motion that minimises Σ load·|slip| over the contacts.
Each lane walks one cycle of poses on the same body.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.vectors import as_vector
from selfmodel_ros.compiled import in_threads, inner, kernel, thread_count
from selfmodel_ros.physics.forecast import new_overlap
from selfmodel_ros.physics.geometry import (
    Vec,
    atan2,
    chord_squared,
    cross,
    dot,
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
    larger,
    load,
    out_of_lanes,
    scratch,
    spread,
    sqrt,
    store,
    where,
)
from selfmodel_ros.physics.statics import (
    MAX_CORNERS,
    action_blocks,
    box_at,
    box_count,
    settle,
    triple,
    trunk_frame,
)
from selfmodel_ros.physics.table import ANCHOR, HALF, MASS, MASS_CENTER, MAX_BOXES, PARENT, pack_all

GRAVITY = 9.81
STEPS = 6  # from one pose to the next
_REWEIGHTINGS = 4
_CREEP = 2e-4  # m in a step; a contact that slips less than this counts as holding
FRICTION = 0.9  # it cancels out of the motion, and only adds to the servos' load
_PAIRS = MAX_BOXES * MAX_BOXES
_FIELDS = 8
_BLOCKS_A_THREAD = 8  # for fewer, starting the thread would take longer


@dataclass(frozen=True)
class Stride:
    """What one cycle does. Each field is indexed by body and cycle."""

    motion: Array  # (..., 3) forward and leftward in m, and the turn in rad, from where the stride began
    slip: Array  # m that the contacts slide, weighted by their share of the load
    lean: Array  # the trunk's largest angle from level, the way in from flat included
    lurch: Array  # its largest turn in one step
    overlap: Array  # m; how much deeper than when flat any two parts press into each other
    strain: Array  # the mean, over the cycle, of the share by which the worst servo exceeds its torque


@inner
def _load_shares(contacts: Scratch, down: Vec, shares: Scratch) -> None:
    """The barycentric coordinates of the weight. A small ridge spreads it over contacts that coincide."""
    a, b, c = contacts[0], contacts[1], contacts[2]
    start, first, second = cross(a, down), cross(minus(b, a), down), cross(minus(c, a), down)
    aa, ab, bb = dot(first, first), dot(first, second), dot(second, second)
    ridge = (aa + bb) * 1e-5 + 1e-10
    aa, bb, pull, other_pull = aa + ridge, bb + ridge, -dot(start, first), -dot(start, second)
    scale = 1 / (aa * bb - ab * ab)
    u = larger((pull * bb - other_pull * ab) * scale, 0)
    v = larger((other_pull * aa - pull * ab) * scale, 0)
    rest = larger(1 - u - v, 0)
    scale = 1 / (u + v + rest)
    shares[0], shares[1], shares[2] = rest * scale, u * scale, v * scale


@inner
def _trace_contacts(
    table: Floats, frames: Scratch, before: Scratch, points: Scratch, owners: Scratch, earlier: Scratch
) -> None:
    """For three corners in the trunk's frame, the box that each belongs to and where it was a step ago."""
    for contact in range(3):
        nearest, owner, was = spread(1e9), spread(0), points[contact]
        for place in range(box_count(table)):
            box = box_at(table, place)
            own = unrotate(frames[box][1], minus(points[contact], frames[box][0]))
            gap = chord_squared((abs(own[0]), abs(own[1]), abs(own[2])), triple(table, box, HALF))
            found = gap < nearest
            was = pick(found, plus(before[box][0], rotate(before[box][1], own)), was)
            nearest, owner = where(found, gap, nearest), where(found, box, owner)
        owners[contact], earlier[contact] = owner, was


@inner
def _least_slip(places: Scratch, drifts: Scratch, shares: Scratch, down: Vec, drags: Scratch) -> Any:
    """The shift and the turn that best cancel the contacts' drifts on the floor, and the slip that is left.

    Least squares, reweighted by 1 / |slip|, tends to the least Σ load·|slip|. Fills `drags` with each
    contact's friction, in body weights for a coefficient of 1.
    """
    weights = scratch(3, spread(0))
    shift, turn, slip = vec(0, 0, 0), spread(0), spread(0)
    for contact in range(3):
        weights[contact] = shares[contact]
    for _ in range(_REWEIGHTINGS):
        scale = 1 / (weights[0] + weights[1] + weights[2])
        middle, drift = vec(0, 0, 0), vec(0, 0, 0)
        for contact in range(3):
            middle = plus(middle, times(places[contact], weights[contact] * scale))
            drift = plus(drift, times(drifts[contact], weights[contact] * scale))
        twist, inertia = spread(0), spread(1e-5)  # a lone contact is a patch, which resists spinning
        for contact in range(3):
            arm = cross(minus(places[contact], middle), down)  # its motion in a unit turn to the left
            twist += dot(arm, drifts[contact]) * weights[contact] * scale
            inertia += dot(arm, arm) * weights[contact] * scale
        turn = -twist / inertia
        shift = minus(times(cross(middle, down), -turn), drift)
        slip = spread(0)
        for contact in range(3):
            left = plus(plus(drifts[contact], shift), times(cross(places[contact], down), turn))
            distance = sqrt(dot(left, left) + _CREEP**2)
            weights[contact] = shares[contact] / distance
            drags[contact] = times(left, -weights[contact])
            slip += shares[contact] * (distance - _CREEP)
    return shift, turn, slip


@inner
def _mass_center(table: Floats, frames: Scratch, box: int) -> Vec:
    return plus(frames[box][0], rotate(frames[box][1], triple(table, box, MASS_CENTER)))


@inner
def _weigh(table: Floats, frames: Scratch) -> tuple[Vec, float]:
    moment, mass = vec(0, 0, 0), 0.0
    for place in range(box_count(table)):
        box = box_at(table, place)
        moment = plus(moment, times(_mass_center(table, frames, box), spread(table[box, MASS])))
        mass += table[box, MASS]
    return times(moment, spread(1 / mass)), mass


@inner
def _strain(table: Floats, servos: Floats, frames: Scratch, support: Any, down: Vec) -> Lanes:
    """The worst joint's share of its torque, from all the weight that it carries and the floor's pushes."""
    points, owners, pushes = support
    nothing = vec(0, 0, 0)
    forces, moments = scratch(MAX_BOXES, nothing), scratch(MAX_BOXES, nothing)  # kg and kg·m
    for place in range(box_count(table)):
        forces[box_at(table, place)] = moments[box_at(table, place)] = nothing
    worst = spread(0)
    for place in range(box_count(table) - 1, 0, -1):
        part = box_at(table, place)
        weight = times(down, spread(table[part, MASS]))
        force = plus(forces[part], weight)
        moment = plus(moments[part], cross(_mass_center(table, frames, part), weight))
        for contact in range(3):
            push = pick(abs(owners[contact] - part) < 0.5, pushes[contact], nothing)
            force, moment = plus(force, push), plus(moment, cross(points[contact], push))
        center, axes, _ = frames[part]
        torque = minus(moment, cross(plus(center, rotate(axes, triple(table, part, ANCHOR))), force))
        worst = larger(worst, abs(dot(torque, rotate(axes, triple(servos, part, 0)))))
        parent = int(table[part, PARENT])
        forces[parent], moments[parent] = plus(forces[parent], force), plus(moments[parent], moment)
    return worst * GRAVITY


@inner
def _on_floor(a: Vec, down: Vec) -> Vec:
    return minus(a, times(down, dot(a, down)))


@inner
def _stride(table: Floats, servos: Floats, poses: Floats, steps: int) -> Any:
    """Go from flat to the first of (k, n, WIDTH) poses, then once round the cycle."""
    count, joints = poses.shape[0], poses.shape[1]
    level, zero = vec(0, 0, -1), spread(0)
    commands, when_flat = scratch(MAX_BOXES, zero), scratch(_PAIRS, zero)
    frames, before = scratch(MAX_BOXES, trunk_frame()), scratch(MAX_BOXES, trunk_frame())
    corners, points, earlier = scratch(MAX_CORNERS, level), scratch(3, level), scratch(3, level)
    places, drifts, shares, owners = scratch(3, level), scratch(3, level), scratch(3, zero), scratch(3, zero)
    pushes = scratch(3, level)
    down = opening = level
    center, ahead = vec(0, 0, 0), vec(1, 0, 0)  # `ahead` is the floor's x axis, seen from the trunk
    x = y = slip = lean = lurch = overlap = strain = zero
    for step in range((count + 1) * steps + 1):
        line = max(step - 1, 0) // steps
        share = step / steps - line
        for joint in range(joints):
            origin = load(poses, (line - 1) * joints + joint) if line else zero
            commands[joint] = origin + (load(poses, line % count * joints + joint) - origin) * share
        frames, before = before, frames
        was_down, was_center, was_ahead = down, center, ahead
        down, places[0], places[1], places[2] = settle(table, commands, down, frames, corners)
        center, mass = _weigh(table, frames)
        overlap = larger(overlap, new_overlap(table, frames, when_flat, step == 0))
        lean = larger(lean, chord_squared(down, level))
        if step == 0:
            continue
        lurch = larger(lurch, chord_squared(down, was_down))
        _load_shares(places, down, shares)
        for contact in range(3):
            points[contact] = plus(places[contact], center)
        _trace_contacts(table, frames, before, points, owners, earlier)
        if step <= steps:
            opening = down
        ahead = unit(_on_floor(ahead, down))
        left, was_left = cross(ahead, down), cross(was_ahead, was_down)
        for contact in range(3):
            was = minus(earlier[contact], was_center)
            was = plus(times(ahead, dot(was, was_ahead)), times(left, dot(was, was_left)))
            drifts[contact] = minus(_on_floor(places[contact], down), was)
        shift, turn, slid = _least_slip(places, drifts, shares, down, pushes)
        if line == 0:
            ahead = unit(_on_floor(vec(1, 0, 0), down))
            continue
        for contact in range(3):
            push = minus(times(pushes[contact], spread(FRICTION)), times(down, shares[contact]))
            pushes[contact] = times(push, spread(mass))
        strain += larger(_strain(table, servos, frames, (points, owners, pushes), down) - 1, 0)
        x, y = x + dot(shift, ahead), y + dot(shift, left)
        sin, cos = sin_cos(turn)
        ahead = minus(times(ahead, cos), times(left, sin))
        slip += slid
    # Rocking round a loop turns the trunk too, so the turn is read from the trunk's own x axis.
    facing = _on_floor(vec(1, 0, 0), down)
    heading = atan2(dot(facing, cross(ahead, down)), dot(facing, ahead))
    lurch = larger(lurch, chord_squared(down, opening))  # a cycle that ends on another face does not repeat
    return x, y, heading, slip, lean, lurch, overlap, strain / (count * steps)


@kernel
def _walk(tables: Floats, servos: Floats, cycles: Floats, steps: int, results: Floats) -> None:
    for body in range(len(tables)):
        for block in range(len(cycles)):
            fields = _stride(tables[body], servos[body], cycles[block], steps)
            for field in range(_FIELDS):
                store(results, (body * len(cycles) + block) * _FIELDS + field, fields[field])


def without_limp_parts(body: Body) -> Body:
    """A limp branch bears no load and trails on the floor, so its parent carries half of it at the hinge."""
    boxes, joints = list(body.boxes), list(body.joints)
    for number in body.order:
        joint = joints[number - 1]
        if joint.state == "limp":
            hanging = sum(body.boxes[part].mass for part in set(body.branch(number)) - body.lost) / 2
            parent = boxes[joint.parent]
            center = np.average([parent.mass_center, joint.place], axis=0, weights=[parent.mass, hanging])
            boxes[joint.parent] = replace(parent, mass=parent.mass + hanging, mass_center=as_vector(center))
            joints[number - 1] = replace(joint, state="lost")
    return replace(body, trunk=boxes[0], parts=tuple(boxes[1:]), joints=tuple(joints))


class Walker:
    """Walks many cycles on each of a few bodies with the same number of parts."""

    def __init__(self, bodies: Sequence[Body]) -> None:
        self._tables = pack_all([without_limp_parts(body) for body in bodies])
        self._servos = np.zeros((*self._tables.shape[:2], 3), dtype=np.float32)  # axis / torque
        for servos, body in zip(self._servos, bodies, strict=True):
            for row, part, joint in zip(servos[1:], body.parts, body.joints, strict=True):
                row[:] = np.divide(joint.axis, part.torque) if joint.state == "sound" else 0

    def strides(self, cycles: Array, steps: int = STEPS) -> Stride:
        """`cycles` is (m, k, n): m cycles of k poses, joined by straight lines."""
        poses = [action_blocks(self._tables, pose) for pose in np.swapaxes(cycles, 0, 1)]
        blocks = np.stack(poses, axis=1)

        def walk(share: Floats) -> Floats:
            results = np.empty((len(self._tables), len(share), _FIELDS, WIDTH), dtype=np.float32)
            _walk(self._tables, self._servos, share, steps, results)
            return results

        shares = np.array_split(blocks, min(thread_count(), len(blocks) // _BLOCKS_A_THREAD + 1))
        fields = out_of_lanes(np.concatenate(in_threads(walk, shares), axis=1), len(cycles))
        slip, lean, lurch, overlap, strain = np.moveaxis(fields[..., 3:], -1, 0)
        lean, lurch = 2 * np.arcsin(np.minimum(np.sqrt([lean, lurch]) / 2, 1))
        return Stride(fields[..., :3], slip, lean, lurch, overlap, strain)
