"""Bodies for tests and benchmarks: random trees, and a design as a workshop would really build it."""

import math
from dataclasses import replace

import numpy as np

from selfmodel_ros.body.model import Body, Joint, attach
from selfmodel_ros.body.parts import Array, Part, PartSet
from selfmodel_ros.body.vectors import as_vector

_TORQUE = 4.1  # N m, as in the built-in bodies
_PLACES_TRIED = 200  # for one part, before the tree is begun again


def random_tree(rng: np.random.Generator, count: int = 8, clearance: float = 0.002) -> Body:
    """Parts of varied size and mass, each anywhere along any face of any other, in shuffled order.

    When flat, a part keeps `clearance` metres from all but its parent and children. Every servo lifts for a
    positive command, but the parts do not say so.
    """
    while True:
        trunk = Part(as_vector(rng.uniform((0.09, 0.09, 0.05), (0.14, 0.14, 0.07))), rng.uniform(0.4, 0.7))
        sizes = rng.uniform((0.07, 0.025, 0.02), (0.12, 0.07, 0.03), (count, 3))
        parts = tuple(Part(as_vector(size), rng.uniform(0.08, 0.16), torque=_TORQUE) for size in sizes)
        if body := _grow(PartSet(trunk, parts), rng, clearance):
            return renumbered(body, (rng.permutation(count) + 1).tolist())


def rearranged(body: Body, rng: np.random.Generator, clearance: float = 0.002) -> Body:
    """The same robot but for one outermost part, which is anywhere else: a habit with one exception."""
    odd = int(rng.choice([number for number in body.order if number not in body.parents]))
    body = renumbered(body, [*(number for number in range(1, len(body) + 1) if number != odd), odd])
    while True:
        moved = _grow(body, rng, clearance, body.joints[:-1])
        if moved and moved.structure != body.structure:
            return renumbered(moved, (rng.permutation(len(body)) + 1).tolist())


def renumbered(body: Body, old_numbers: list[int]) -> Body:
    """The same robot with other servo ids: the new part i is the old part `old_numbers[i - 1]`."""
    new_number = {old: new for new, old in enumerate([0, *old_numbers])}
    joints = (body.joints[old - 1] for old in old_numbers)
    return replace(
        body,
        parts=tuple(body.boxes[old] for old in old_numbers),
        joints=tuple(replace(joint, parent=new_number[joint.parent]) for joint in joints),
    )


def as_built(
    body: Body,
    rng: np.random.Generator,
    *,
    mass_error: float = 0.05,
    joint_offset: float = math.radians(0.5),
) -> Body:
    """The robot that a simulation runs. Both errors are standard deviations, the first a share of a mass."""
    trunk, *parts = (replace(box, mass=box.mass * max(rng.normal(1, mass_error), 0.1)) for box in body.boxes)
    joints = tuple(replace(joint, zero=joint.zero + rng.normal(0, joint_offset)) for joint in body.joints)
    return replace(body, trunk=trunk, parts=tuple(parts), joints=joints)


def home_built(
    body: Body,
    rng: np.random.Generator,
    *,
    reversed_servos: int = 2,
    zero_error: float = math.radians(10),
    imu_error: float = math.radians(5),
    ruler_error: float = 0.1,
) -> tuple[PartSet, Body]:
    """The parts file that a hobbyist would write, and the robot on their bench, with shuffled ids.

    Each error is drawn evenly up to its bound: of every zero, of the IMU's roll and pitch, and of every side
    and mass in the parts file. The file leaves the directions unknown.
    """
    body = renumbered(body, (rng.permutation(len(body)) + 1).tolist())
    flipped = rng.permutation(len(body)) < reversed_servos
    joints = tuple(
        replace(
            joint,
            direction=-joint.direction if flip else joint.direction,
            zero=joint.zero + rng.uniform(-zero_error, zero_error),
        )
        for joint, flip in zip(body.joints, flipped, strict=True)
    )
    parts = tuple(replace(part, direction=None) for part in body.parts)
    imu = np.add(body.imu_rotation, (*rng.uniform(-imu_error, imu_error, 2), 0))
    robot = replace(body, parts=parts, joints=joints, imu_rotation=as_vector(imu))
    trunk, *measured = (
        _measured(box, rng.uniform(1 - ruler_error, 1 + ruler_error, 4)) for box in robot.boxes
    )
    return PartSet(trunk, tuple(measured)), robot


def _measured(part: Part, factors: Array) -> Part:
    size = as_vector(part.size * factors[:3])
    return replace(part, size=size, mass=part.mass * float(factors[3]))


def _grow(
    parts: PartSet, rng: np.random.Generator, clearance: float, joints: tuple[Joint, ...] = ()
) -> Body | None:
    """Add the parts that have no joint yet, each at the first random place where it has room."""
    for number in range(len(joints) + 1, len(parts) + 1):
        for _ in range(_PLACES_TRIED):
            joint = attach(parts, number, int(rng.integers(number)), int(rng.integers(4)), rng.uniform(-1, 1))
            body = Body(parts.trunk, parts.parts[:number], (*joints, joint))
            if _last_part_gap(body) >= clearance:
                joints = body.joints
                break
        else:
            return None
    return body


def _last_part_gap(body: Body) -> float:
    """The last part's least distance, along x or y, to any part but its parent. Flat boxes are square on."""
    centers, rotations = body.frames()
    halves = np.einsum("nij,nj->ni", np.abs(rotations), [box.size for box in body.boxes]) / 2
    gaps = (np.abs(centers - centers[-1]) - halves - halves[-1])[:, :2].max(axis=1)
    return float(np.delete(gaps[:-1], body.joints[-1].parent).min(initial=math.inf))
