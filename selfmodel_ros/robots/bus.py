"""What the driver needs of a set of servos. Joints are indexed from 0 here, and angles are commands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from selfmodel_ros.body.parts import Array
from selfmodel_ros.errors import SelfModelError
from selfmodel_ros.robots.fault import Fault


class BusError(SelfModelError):
    """A servo refused what it was told, or the bus failed."""


class BusLost(BusError):
    """The port is closed, so nothing can reach the servos."""


@dataclass(frozen=True)
class Sample:
    angles: Array  # rad; NaN for a servo that did not answer
    loads: Array  # signed share of the stall torque
    troubles: Sequence[Fault] = ()  # heat, voltage and the servos' own alarms


class Bus(Protocol):
    """Any call may raise BusError."""

    stalls: Array  # each servo's stall torque; N m

    def read(self) -> Sample: ...

    def write(self, goals: Array) -> None:
        """Give goals to the servos that are engaged, and to no others."""

    def prepare(self) -> None:
        """Correct stored settings that would spoil position control. Readings may change with them."""

    def engage(self, joints: Sequence[int], angles: Array) -> None:
        """Turn torque on, holding these joints at their entries of `angles`."""

    def release(self, joints: Sequence[int]) -> None:
        """Turn torque off."""

    def holding(self) -> list[int]:
        """The joints whose torque is on, perhaps since an earlier driver's time."""

    def abandon(self, joints: Sequence[int]) -> None:
        """Spend no more time on servos that are gone."""
