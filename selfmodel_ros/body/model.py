"""A body: parts joined into a tree."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.parts import Array, PartSet, Vector
from selfmodel_ros.body.tilt import rotation_about, rotation_from_rpy
from selfmodel_ros.errors import BadInput

JointState = Literal["sound", "stuck", "limp", "lost"]

FACES = ("front", "left", "back", "right")  # face k looks k quarter turns to the left of its part's x axis
FACE_NORMALS = ((1, 0), (0, 1), (-1, 0), (0, -1))
LIFTING: Vector = (0.0, -1.0, 0.0)
SWINGING: Vector = (0.0, 0.0, 1.0)


@dataclass(frozen=True)
class Joint:
    """A hinge. part = parent · move(place) · turn(rotation) · turn(axis, angle) · move(−anchor).

    angle = direction · command + zero. A stuck joint stays at `zero`, a limp one yields to any load, and a
    lost one takes its part, and all that hangs on it, off the body.
    """

    parent: int
    place: Vector  # the hinge in the parent's frame; m
    rotation: Vector  # roll, pitch and yaw of the part in the parent's frame, at angle 0
    anchor: Vector  # the hinge in the part's own frame; m
    axis: Vector = LIFTING  # unit vector in the part's frame
    direction: int = 1
    zero: float = 0.0
    state: JointState = "sound"

    @property
    def face(self) -> int:
        """The face of the parent that the part points away from; an index into FACES."""
        return round(self.rotation[2] / (math.pi / 2)) % 4

    @property
    def gain(self) -> int:
        """Radians of angle for each radian of command."""
        return 0 if self.state == "stuck" else self.direction


def attach(parts: PartSet, number: int, parent: int, face: int, along: float = 0.0) -> Joint:
    """Hinge a part squarely on a face at mid-height; `along` runs anticlockwise over it, from −1 to 1."""
    part, (length, width, _) = parts.boxes[number], parts.boxes[parent].size
    x, y = FACE_NORMALS[face]
    return Joint(
        parent=parent,
        place=((x - y * along) * length / 2, (y + x * along) * width / 2, 0.0),
        rotation=(0.0, 0.0, math.atan2(y, x)),
        anchor=(-part.size[0] / 2, 0.0, 0.0),
        axis=SWINGING if part.axis == "swinging" else LIFTING,
        direction=part.direction or 1,
    )


@dataclass(frozen=True)
class Body(PartSet):
    """A tree of parts on a trunk. `joints[i - 1]` holds part i; a parent may have any number."""

    joints: tuple[Joint, ...]
    imu_rotation: Vector = (0.0, 0.0, 0.0)  # roll, pitch and yaw of the sensor in the trunk's frame
    tilt_gain: float = 1.0  # the sensor reads this times the true tilt

    def __post_init__(self) -> None:
        if len(self.joints) != len(self.parts):
            raise BadInput(f"{len(self.parts)} parts need as many joints, not {len(self.joints)}")
        if loose := set(range(1, len(self) + 1)) - set(self.order):
            raise BadInput(f"parts {sorted(loose)} are not connected to the trunk; check their parents")

    @property
    def parents(self) -> list[int]:
        return [joint.parent for joint in self.joints]

    @property
    def faces(self) -> list[int]:
        return [joint.face for joint in self.joints]

    @property
    def structure(self) -> tuple[tuple[int, int], ...]:
        """Each part's parent and face. A model is right when this equals the robot's."""
        return tuple((joint.parent, joint.face) for joint in self.joints)

    @cached_property
    def order(self) -> tuple[int, ...]:
        """Part numbers, parents before their children."""
        return self.branch(0)[1:]

    def branch(self, number: int) -> tuple[int, ...]:
        """A part and all that hangs on it, parents first."""
        found = [number]
        for parent in found:
            found.extend(child for child, joint in enumerate(self.joints, 1) if joint.parent == parent)
        return tuple(found)

    @property
    def lost(self) -> set[int]:
        """The parts that are no longer on the body."""
        torn = (number for number, joint in enumerate(self.joints, 1) if joint.state == "lost")
        return {number for root in torn for number in self.branch(root)}

    def part_set(self) -> PartSet:
        """The parts without the tree: all that an estimator may see."""
        return PartSet(self.trunk, self.parts)

    def frames(self, commands: ArrayLike | None = None) -> tuple[Array, Array]:
        """(n + 1, 3) centres and (n + 1, 3, 3) rotations in the trunk's frame; every angle 0 by default."""
        centers, rotations = np.zeros((len(self) + 1, 3)), np.tile(np.eye(3), (len(self) + 1, 1, 1))
        for number in self.order:
            joint = self.joints[number - 1]
            angle = 0.0 if commands is None else joint.gain * np.asarray(commands)[number - 1] + joint.zero
            above = rotations[joint.parent]
            rotations[number] = above @ rotation_from_rpy(joint.rotation) @ rotation_about(joint.axis, angle)
            centers[number] = centers[joint.parent] + above @ joint.place - rotations[number] @ joint.anchor
        return centers, rotations

    def flat_centers(self) -> Array:
        """(n, 2) metres, with all joints at zero, in the trunk's frame."""
        return self.frames()[0][1:, :2]


def objective_error(model: Body, truth: Body) -> float:
    """Bongard's objective error: the mean distance between the parts' flat centres, in metres."""
    return float(np.linalg.norm(model.flat_centers() - truth.flat_centers(), axis=1).mean())
