"""From raw readings to the trunk's tilt: the stored calibration, and a complementary filter."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from selfmodel_ros.body.parts import Array, Vector
from selfmodel_ros.body.tilt import rotation_about, tilt_from_up
from selfmodel_ros.robots.imu.chips import GRAVITY

# The filter's time constants, in seconds. At rest the gyro's bias is the larger error; in motion, the jolts.
AT_REST, IN_MOTION = 0.2, 1.0
FULL_MOTION = math.radians(20)  # a second
MOTION_MEMORY = 0.1  # s
LONGEST_GAP = 0.5  # s; after it the gyro no longer knows what happened
PLAUSIBLE_FORCE = (0.1 * GRAVITY, 7 * GRAVITY)  # outside: a dead chip, or a corrupt top bit
PLAUSIBLE_TURN = math.radians(1000)  # a second


@dataclass(frozen=True)
class ImuCalibration:
    """force = axes · ((raw − offset) / scale), and turn = axes · (raw − gyro_bias)."""

    axes: tuple[Vector, Vector, Vector] = (
        (1, 0, 0),
        (0, 1, 0),
        (0, 0, 1),
    )  # the trunk's, in the chip's frame
    offset: Vector = (0.0, 0.0, 0.0)  # m/s²
    scale: Vector = (1.0, 1.0, 1.0)
    gyro_bias: Vector = (0.0, 0.0, 0.0)  # rad/s

    @cached_property
    def _rotation(self) -> Array:
        return np.array(self.axes, dtype=float)

    def apply(self, force: Array, turn: Array) -> tuple[Array, Array]:
        return self._rotation @ ((force - self.offset) / self.scale), self._rotation @ (turn - self.gyro_bias)


class TiltFilter:
    """The gyro carries the upward direction through a move, and the accelerometer draws it back."""

    def __init__(self) -> None:
        self._up = np.zeros(3)
        self._time = -math.inf
        self._motion = 0.0  # the recent peak of the turn; rad/s

    def update(self, time: float, force: Array, turn: Array) -> Array | None:
        """Roll and pitch, or None if the reading cannot be true."""
        strength, rate = math.hypot(*force), math.hypot(*turn)
        if not (PLAUSIBLE_FORCE[0] < strength < PLAUSIBLE_FORCE[1] and rate < PLAUSIBLE_TURN):
            return None
        step, self._time = time - self._time, time
        if not 0 < step < LONGEST_GAP:
            self._up = force
        else:
            if rate:
                self._up = rotation_about(tuple(turn / rate), -rate * step) @ self._up
            self._motion = max(rate, self._motion * math.exp(-step / MOTION_MEMORY))
            constant = AT_REST + (IN_MOTION - AT_REST) * min(self._motion / FULL_MOTION, 1) ** 2
            # Forces are blended, not directions: then a shaking robot's accelerations average out.
            self._up = self._up + (force - self._up) * -math.expm1(-step / constant)
        return tilt_from_up(self._up)
