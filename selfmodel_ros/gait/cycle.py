"""A gait: poses joined by straight lines, round and round."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.parts import Array, Vector
from selfmodel_ros.errors import BadInput

# Forward, leftward and anticlockwise, in the trunk's frame: the x, y and yaw of `cmd_vel`.
DIRECTIONS: dict[str, Vector] = {
    "forward": (1, 0, 0),
    "backward": (-1, 0, 0),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
    "turn_left": (0, 0, 1),
    "turn_right": (0, 0, -1),
}
ENTRY_SPEED = math.radians(120)  # between flat and the cycle, of the joint that has furthest to go


class CannotWalk(BadInput):
    """No safe gait takes this body in the wanted direction."""


class TooUncertain(BadInput):
    """The model needs more actions before a gait can be trusted."""


def heading_of(direction: str) -> Array:
    if direction not in DIRECTIONS:
        raise BadInput(f"there is no direction {direction!r}; choose from {', '.join(DIRECTIONS)}")
    return np.array(DIRECTIONS[direction], dtype=float)


def along_cycle(poses: Array, lines: ArrayLike) -> Array:
    """The pose after this many of the cycle's straight lines, which need not be whole."""
    whole, share = np.divmod(np.asarray(lines, dtype=float), 1)
    start = whole.astype(int) % len(poses)
    return poses[start] + share[..., None] * (poses[(start + 1) % len(poses)] - poses[start])


@dataclass(frozen=True, eq=False)
class Gait:
    """The robot enters it by a straight line from flat to the first pose."""

    poses: Array  # (k, n) commands; rad
    seconds_per_pose: float
    direction: str = "forward"
    body_hash: str = ""
    velocity: Vector = (0.0, 0.0, 0.0)  # as rehearsed: forward and leftward in m/s, and the turn in rad/s

    @property
    def stride(self) -> float:
        """Seconds for one cycle."""
        return len(self.poses) * self.seconds_per_pose

    @property
    def speed(self) -> float:
        """In its own direction; m/s, or rad/s for a turn."""
        return float(heading_of(self.direction) @ self.velocity)

    @property
    def joint_speeds(self) -> Array:
        """(n,) the fastest that each joint is asked to move; rad/s."""
        return np.abs(self.poses - np.roll(self.poses, 1, axis=0)).max(axis=0) / self.seconds_per_pose

    @property
    def speed_text(self) -> str:
        turning = self.direction.startswith("turn")
        return f"{math.degrees(self.speed):.0f}°/s" if turning else f"{100 * self.speed:.1f} cm/s"

    def __str__(self) -> str:
        return f"{self.direction} {self.speed_text}"

    def at(self, seconds: ArrayLike) -> Array:
        """The commands at these times after the first pose."""
        return along_cycle(self.poses, np.divide(seconds, self.seconds_per_pose))


def entry_seconds(gait: Gait, flat: Array, pose: int = 0) -> float:
    """How long the way between flat and one of the poses takes."""
    return max(float(np.abs(gait.poses[pose] - flat).max()) / ENTRY_SPEED, 0.1)
