"""What a gait is for: the body, the doubts about it, and the direction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.model import Body, objective_error
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.samples import as_built
from selfmodel_ros.body.vectors import as_vector
from selfmodel_ros.gait.cycle import heading_of

MASS_ERROR = 0.08  # standard deviations, added to the ensemble's own differences
JOINT_OFFSET = math.radians(1.2)
OUTLYING = 0.1  # this share of the ensemble has a say in what is safe, but not in what is fast

# The walker knows no momentum. Gaits that hold with the weight this far off centre, as a share of the reach,
# also hold when the body's own swing throws it about.
IMBALANCE = 0.1
CLEARANCE = 0.0075  # added all round each box, as a share of the reach
# Two parallel feet make a ledge on which only a perfect rigid body rests, so each hinge is set askew.
SKEW = (0.05, 0.0, 0.05)  # standard deviations of its roll, pitch and yaw; rad
TORQUE_SHARE = 0.4  # a moving servo has much less than its stall torque


@dataclass(frozen=True)
class Goal:
    body: Body
    ensemble: Sequence[Body]  # equally likely bodies
    direction: str

    @cached_property
    def reach(self) -> float:
        """The body's scale: from the trunk's centre to the farthest part's, 0.2 m for the starfish."""
        return float(np.linalg.norm(self.body.frames()[0], axis=1).max())

    @cached_property
    def typical(self) -> list[Body]:
        nearest = sorted(self.ensemble, key=lambda body: objective_error(body, self.body))
        return nearest[: math.ceil((1 - OUTLYING) * len(nearest))]

    def headway(self, velocity: ArrayLike) -> Array:
        """(..., 3) velocity to m/s in the wanted direction; a turn counts as the farthest part's speed."""
        return np.multiply(velocity, (1, 1, self.reach)) @ heading_of(self.direction)

    def progress(self, velocity: Array) -> Array:
        """Headway, less a price for straying."""
        prices = (1 - np.abs(heading_of(self.direction))) * (0.3, 0.3, self.reach)
        return self.headway(velocity) - np.abs(velocity) @ prices

    def imagine(self, rng: np.random.Generator, torque: float = 1.0) -> Body:
        """A robot that the model might stand for, with this share of its servos' torque."""
        body = self.typical[rng.integers(len(self.typical))]
        body = replace(body, parts=tuple(replace(part, torque=part.torque * torque) for part in body.parts))
        return as_built(body, rng, mass_error=MASS_ERROR, joint_offset=JOINT_OFFSET)

    def padded(self, body: Body) -> Body:
        padding = 2 * CLEARANCE * self.reach
        trunk, *parts = (replace(box, size=as_vector(np.add(box.size, padding))) for box in body.boxes)
        return replace(body, trunk=trunk, parts=tuple(parts))

    def awkward(self, rng: np.random.Generator, bearing: float) -> Body:
        """A padded, weak robot with its hinges askew and its weight off centre towards `bearing`."""
        body = self.padded(self.imagine(rng, TORQUE_SHARE))
        shift = IMBALANCE * self.reach * sum(box.mass for box in body.boxes) / body.trunk.mass
        center = np.add(body.trunk.mass_center, (shift * math.cos(bearing), shift * math.sin(bearing), 0))
        joints = (replace(each, rotation=as_vector(rng.normal(each.rotation, SKEW))) for each in body.joints)
        return Body(replace(body.trunk, mass_center=as_vector(center)), body.parts, tuple(joints))
