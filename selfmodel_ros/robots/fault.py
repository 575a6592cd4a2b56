"""Why a robot stopped doing what it was asked."""

from dataclasses import dataclass
from typing import Literal, cast

from selfmodel_ros.errors import SelfModelError

FaultKind = Literal[
    "tilt", "overload", "restless", "refused",
    "tipped", "heat", "voltage", "servo", "silent", "bus", "imu", "commander", "driver", "stopped",
]  # fmt: skip

# These are the action's fault, so another action may follow. All others wait for the operator.
PASSING = ("tilt", "overload", "restless", "refused")


@dataclass(frozen=True)
class Fault:
    kind: FaultKind
    message: str  # one line with the cause and the fix
    joint: int = 0  # the joint to blame, 1..n; 0 for none

    @property
    def passing(self) -> bool:
        return self.kind in PASSING

    @property
    def status(self) -> str:
        """A trial's status, such as `tilt` or `overload joint_3`."""
        return f"{self.kind} joint_{self.joint}" if self.joint else self.kind

    @classmethod
    def from_status(cls, status: str, message: str = "") -> "Fault":
        kind, _, joint = status.partition(" joint_")
        return cls(cast(FaultKind, kind), message or status, int(joint) if joint.isdigit() else 0)


class Halted(SelfModelError):
    """The robot is down, and moves again only at the operator's request."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault

    def __str__(self) -> str:
        return self.fault.message
