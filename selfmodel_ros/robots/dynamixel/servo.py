"""One servo of a robot, and the conversion between its ticks and its joint's commands."""

import math
from dataclasses import dataclass

from selfmodel_ros.robots.dynamixel.tables import Model

USUAL_SPEED = 0.4  # of the no-load speed, which leaves the rest of the voltage for carrying a load


@dataclass(frozen=True)
class Servo:
    """shaft = zero + direction · command, where the shaft's angle counts from the servo's tick 0."""

    id: int
    model: Model
    direction: int
    zero: float  # rad
    limits: tuple[float, float]  # of the command; rad
    speed: float  # rad/s

    def ticks(self, command: float) -> int:
        return round((self.zero + self.direction * command) / self.model.series.tick)

    def command(self, ticks: int) -> float:
        """Within half a turn: with torque off, an X servo counts on past one turn."""
        return self.direction * math.remainder(ticks * self.model.series.tick - self.zero, 2 * math.pi)

    @property
    def span(self) -> tuple[int, int]:
        """The lowest and the highest goal."""
        low, high = sorted(self.ticks(limit) for limit in self.limits)
        return low, high
