"""What is known before the robot moves: its parts, but not how they are joined."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Vector = tuple[float, float, float]
AxisKind = Literal["lifting", "swinging", "unknown"]

MAX_PARTS = 16


@dataclass(frozen=True)
class Part:
    """A box and the servo that moves it. Its frame is at the box's centre, with x pointing from the hinge."""

    size: Vector  # length, width, height; m
    mass: float  # kg
    name: str = ""
    mass_center: Vector = (0.0, 0.0, 0.0)  # from the box's centre; m
    axis: AxisKind = "lifting"
    direction: int | None = None  # +1: a positive command lifts, or swings to the left; None: unknown
    limits: tuple[float, float] = (-math.radians(70), math.radians(70))  # of the command; rad
    speed: float = math.radians(190)  # rad/s
    torque: float = 1.4  # N m


@dataclass(frozen=True)
class PartSet:
    """The contents of a parts file. `parts[i - 1]` is part i, moved by `joint_i`; the trunk is part 0."""

    trunk: Part
    parts: tuple[Part, ...]

    def __len__(self) -> int:
        return len(self.parts)

    @property
    def boxes(self) -> tuple[Part, ...]:
        """The trunk and the parts, indexed by part number."""
        return (self.trunk, *self.parts)

    @property
    def limits(self) -> Array:
        """(n, 2) lowest and highest command."""
        return np.array([part.limits for part in self.parts])


def joint_names(count: int) -> list[str]:
    """The names in `joint_states` and in every URDF that we write."""
    return [f"joint_{number}" for number in range(1, count + 1)]
