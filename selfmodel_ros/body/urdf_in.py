"""From a URDF's links, framed in any way, to boxes whose x axes point away from their hinges.

Links joined by fixed joints make one part. All poses are in the root link's frame, with every command at 0.
"""

import math
import re
from dataclasses import dataclass, field, replace
from itertools import permutations, product
from pathlib import Path
from typing import Any, get_args

import numpy as np

from selfmodel_ros.body.joint_order import in_part_order
from selfmodel_ros.body.model import LIFTING, SWINGING, Body, Joint, JointState
from selfmodel_ros.body.parts import MAX_PARTS, Array, AxisKind, Part, Vector
from selfmodel_ros.body.parts_file import MASS_RANGE, SIZE_RANGE
from selfmodel_ros.body.tilt import rotation_about
from selfmodel_ros.body.urdf_file import Description, Shape, pose_of, read_description, shape_of
from selfmodel_ros.body.vectors import as_vector, rpy_from_rotation
from selfmodel_ros.body.yaml_file import choice, number
from selfmodel_ros.errors import BadInput

_SIGNED = (
    np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)
)
_QUARTER_TURNS = np.array(
    [turn for turn in _SIGNED if np.linalg.det(turn) > 0]
)  # the 24 ways to name a box's axes
_SQUARE = math.cos(math.radians(20))  # an axis this near to a box's own counts as lifting or swinging


@dataclass
class _Group:
    """Links that move as one."""

    where: str
    poses: dict[str, Array]  # of its links, beginning with the one on the hinge
    hinge: Any = None
    parent: "_Group | None" = None
    center: Array = field(default_factory=lambda: np.zeros(3))
    axes: Array = field(default_factory=lambda: np.eye(3))

    @property
    def link(self) -> str:
        return next(iter(self.poses))


def read_urdf(path: Path) -> Body:
    description = read_description(path)
    notes = {} if description.extra is None else {n.get("link"): n for n in description.extra.findall("part")}
    states = {
        link: choice(note.get("state"), f"{path}, state of {link!r}", get_args(JointState))
        for link, note in notes.items()
    }
    trunk, *limbs = groups = _merge_fixed(
        description, path, {k for k, state in states.items() if state == "stuck"}
    )
    if not 1 <= len(limbs) <= MAX_PARTS:
        raise BadInput(f"{path}: has {len(limbs)} revolute joints; give a robot with 1 to {MAX_PARTS}")
    boxes = {}
    for group in groups:  # parents first, as a part's frame follows its parent's
        name = notes[group.link].get("name", "") if group.link in notes else group.link
        boxes[group.link] = replace(_fit_box(group, description, path), name=name)
    by_hinge = {group.hinge.name: group for group in limbs}
    limbs = [
        by_hinge[name] for name in in_part_order([name for name in description.joints if name in by_hinge])
    ]
    numbers = {group.link: index for index, group in enumerate([trunk, *limbs])}
    hinges = [_hinge(group, boxes[group.link], numbers, states.get(group.link, "sound")) for group in limbs]
    gain = 1 if description.extra is None else description.extra.get("tilt_gain", 1)
    return Body(
        boxes[trunk.link],
        tuple(part for part, _ in hinges),
        tuple(joint for _, joint in hinges),
        _imu_rotation(trunk, own=description.extra is not None),
        number(gain, f"{path}, tilt_gain"),
    )


def _merge_fixed(description: Description, path: Path, stuck: set[Any]) -> list[_Group]:
    """The trunk's group and one for each hinge, parents first."""
    below: dict[str, list[Any]] = {name: [] for name in description.links}
    held = set()
    for joint in description.joints.values():
        where = f"{path}, joint {joint.name!r}"
        for link in {joint.parent, joint.child} - below.keys():
            raise BadInput(f"{where}: link {link!r} is not defined; add it, or correct the name")
        if joint.child in held:
            raise BadInput(f"{where}: closes a loop at link {joint.child!r}; give a tree")
        held.add(joint.child)
        below[joint.parent].append(joint)
    roots = [name for name in below if name not in held]
    if len(roots) != 1:
        raise BadInput(f"{path}: the links that hang on no joint are {roots[:4]}; there must be just one")

    groups = [_Group(f"{path}, link {roots[0]!r}", {roots[0]: np.eye(4)})]
    reached = [(roots[0], groups[0])]
    for link, group in reached:
        for joint in below[link]:
            where, pose = f"{path}, joint {joint.name!r}", group.poses[link] @ pose_of(joint)
            holder = description.links[link]
            from_world = (
                link == roots[0] and not (holder.collisions or holder.visuals) and len(below[link]) == 1
            )
            if joint.child not in stuck and (
                joint.type == "fixed" or (joint.type == "floating" and from_world)
            ):
                group.poses[joint.child] = pose
                reached.append((joint.child, group))
                continue
            if joint.mimic is not None:
                raise BadInput(f"{where}: mimics another joint; give it a servo of its own, or make it fixed")
            if joint.type not in ("revolute", "continuous", "fixed"):
                raise BadInput(f"{where}: is {joint.type}, which we cannot model; make it revolute or fixed")
            groups.append(_Group(where, {joint.child: pose}, joint, group))
            reached.append((joint.child, groups[-1]))
    for link in below.keys() - {link for link, _ in reached}:
        name = next(joint.name for joint in description.joints.values() if joint.child == link)
        raise BadInput(f"{path}, joint {name!r}: hangs on a loop that does not reach the trunk; give a tree")
    return groups


def _fit_box(group: _Group, description: Description, path: Path) -> Part:
    """The tightest box around the group's shapes, with its mass. Sets the group's centre and axes."""
    links = [(description.links[name], pose) for name, pose in group.poses.items()]
    kind = "collisions" if any(link.collisions for link, _ in links) else "visuals"
    shapes = [
        shape_of(element, path, f"{path}, link {link.name!r}").moved(pose)
        for link, pose in links
        for element in getattr(link, kind)
    ]
    if not shapes:
        raise BadInput(
            f"{group.where}: link {group.link!r} has no shape; give it a <collision> or a <visual>"
        )
    frames = [group.poses[group.link][:3, :3], *(shape.axes for shape in shapes[:20])]
    if group.hinge is not None:
        frames += _frames_along(
            _hinge_axis(group), _bounds(shapes, frames[0])[0] - group.poses[group.link][:3, 3]
        )
    axes = min(
        frames, key=lambda frame: float(f"{_bounds(shapes, frame)[1].prod():.9g}")
    )  # ties go to the first
    group.center = _bounds(shapes, axes)[0]
    group.axes = (
        _nearest_turn(axes, np.eye(3)) if group.parent is None else _outward(group, group.parent, axes)
    )
    size = _typed(_bounds(shapes, group.axes)[1])
    for side in size:
        number(side, f"{group.where}, size of {group.link!r}", *SIZE_RANGE, "metres")

    weighed = [(link.inertial.mass, pose @ pose_of(link.inertial)) for link, pose in links if link.inertial]
    masses = [number(mass, f"{group.where}, mass", 0) for mass, _ in weighed]
    if not sum(masses):
        raise BadInput(f"{group.where}: link {group.link!r} has no mass; give it an <inertial> with a <mass>")
    mass = number(sum(masses), f"{group.where}, mass of {group.link!r}", *MASS_RANGE, "kilograms")
    mass_center = np.average([pose[:3, 3] for _, pose in weighed], axis=0, weights=masses)
    return Part(size, mass, mass_center=_typed((mass_center - group.center) @ group.axes))


def _bounds(shapes: list[Shape], axes: Array) -> tuple[Array, Array]:
    """The centre and the size of the box with these axes that just holds the shapes."""
    spans = [(shape.points @ axes, shape.radius) for shape in shapes]
    low = np.min([points.min(axis=0) - radius for points, radius in spans], axis=0)
    high = np.max([points.max(axis=0) + radius for points, radius in spans], axis=0)
    return axes @ (low + high) / 2, high - low


def _frames_along(axis: Array, reach: Array) -> list[Array]:
    """The frame of the hinge's axis and the way to the part, for a mesh that lies aslant in its link."""
    side = np.cross(axis, reach)
    if np.linalg.norm(side) < 1e-9:
        return []
    side /= np.linalg.norm(side)
    return [np.column_stack([axis, side, np.cross(axis, side)])]


def _nearest_turn(axes: Array, target: Array) -> Array:
    turns = axes @ _QUARTER_TURNS
    return turns[np.einsum("nij,ij->n", turns, target).argmax()]


def _outward(group: _Group, parent: _Group, axes: Array) -> Array:
    """Name a box's axes: x points from the hinge, and z is up as far as the hinge's axis allows."""
    hinge, axis, up = group.poses[group.link][:3, 3], _hinge_axis(group), parent.axes[:, 2]
    reach, outward = group.center - hinge, hinge - parent.center
    across = reach - (reach @ axis) * axis
    if np.linalg.norm(across) > 0.25 * np.linalg.norm(reach):  # else the part twists about its own length
        reach = across
    turns = axes @ _QUARTER_TURNS
    pointing = turns[:, :, 0] @ (reach + 1e-6 * outward)
    turns = turns[turns[:, :, 0] @ turns[pointing.argmax(), :, 0] > 0.5]
    y, z = turns[:, :, 1], turns[:, :, 2]
    on_axis = np.abs((z if abs(axis @ up) > math.sqrt(0.5) else y) @ axis)
    # The last term settles a leg that points straight down: lifting it brings it outward.
    return turns[(2 * on_axis + z @ up + 1e-3 * np.cross(y, up) @ outward).argmax()]


def _hinge_axis(group: _Group) -> Array:
    axis = np.array(group.hinge.axis or (1.0, 0.0, 0.0))  # URDF's default
    if not np.linalg.norm(axis) > 0:
        raise BadInput(f"{group.where}: its axis is zero; give the direction that it turns about")
    return group.poses[group.link][:3, :3] @ axis / np.linalg.norm(axis)


def _hinge(group: _Group, box: Part, numbers: dict[str, int], state: Any) -> tuple[Part, Joint]:
    """The part with its servo, and its joint. The part does not give its direction away to an estimator."""
    assert group.parent is not None
    parent, hinge = group.parent, group.poses[group.link][:3, 3]
    axis, turn = _hinge_axis(group) @ group.axes, parent.axes.T @ group.axes
    kind: AxisKind = "unknown"
    direction, zero = 1, 0.0
    if abs(axis @ LIFTING) > _SQUARE:
        kind, direction, zero = "lifting", round(float(axis @ LIFTING)), math.atan2(turn[2, 0], turn[2, 2])
    elif abs(axis @ SWINGING) > _SQUARE:
        yaw = math.atan2(turn[1, 0], turn[0, 0])
        kind, direction, zero = "swinging", round(float(axis @ SWINGING)), math.remainder(yaw, math.pi / 2)
    forward = _typed(axis * direction)
    joint = Joint(
        parent=numbers[parent.link],
        place=_typed((hinge - parent.center) @ parent.axes),
        rotation=rpy_from_rotation(turn @ rotation_about(forward, -zero)),
        anchor=_typed((hinge - group.center) @ group.axes),
        axis=forward,
        direction=direction,
        zero=round(zero, 13) + 0.0,
        state=state,
    )
    return _with_servo(replace(box, axis=kind), group), joint


def _with_servo(part: Part, group: _Group) -> Part:
    """CAD exporters leave effort and velocity at 0. Those, and an endless range, take the defaults."""
    limit = group.hinge.limit
    if limit is not None:
        part = replace(part, speed=abs(limit.velocity) or part.speed, torque=abs(limit.effort) or part.torque)
    if group.hinge.type == "continuous":
        return part
    low, high = (0.0, 0.0) if limit is None else (float(limit.lower), float(limit.upper))
    if not low <= 0 <= high or low == high:
        raise BadInput(
            f"{group.where}: give a <limit> with lower and upper on either side of 0, the resting pose"
        )
    if max(-low, high) > 2.01 * math.pi:
        raise BadInput(f"{group.where}: limits of {low:g} and {high:g} look like degrees; give radians")
    return replace(part, limits=(low, high))


def _imu_rotation(trunk: _Group, own: bool) -> Vector:
    """The first link on the trunk with `imu` in its name, else the root link.

    The imu node takes a sensor's quarter turns out, so they are taken out here too, unless we wrote the file.
    """
    named = (pose for name, pose in trunk.poses.items() if re.search("(?<![a-z])imu(?![a-z])", name.lower()))
    axes = next(named, np.eye(4))[:3, :3]
    return rpy_from_rotation(trunk.axes.T @ (axes if own else _nearest_turn(axes, np.eye(3))))


def _typed(values: Array) -> Vector:
    """0.0475 again, where the change of frames made it 0.047500000000000014."""
    return as_vector(values.round(12))
