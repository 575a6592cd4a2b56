"""The `driver_state` topic: all that a commander must know of the driver, sent whenever it changes."""

import json
from dataclasses import asdict, dataclass

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from selfmodel_ros.nodes.shell import ERROR, OK, WARN
from selfmodel_ros.robots.fault import Fault


@dataclass(frozen=True)
class DriverState:
    state: str  # off, ready, lowering or lowered
    fault: Fault | None
    moving: bool
    trajectory: str  # the header.frame_id of the last trajectory received
    physical: bool
    period: float  # s
    limits: list[list[float]]  # rad
    speeds: list[float]  # rad/s
    stalls: list[float]  # N m

    @property
    def level(self) -> bytes:
        if self.fault is None:
            return OK
        return WARN if self.fault.passing or self.fault.kind == "stopped" else ERROR

    @property
    def summary(self) -> str:
        return self.fault.message if self.fault else "ready"

    def to_message(self) -> DiagnosticStatus:
        values = [KeyValue(key=key, value=json.dumps(value)) for key, value in asdict(self).items()]
        return DiagnosticStatus(level=self.level, name="driver", message=self.summary, values=values)

    @classmethod
    def from_message(cls, message: DiagnosticStatus) -> "DriverState":
        values = {pair.key: json.loads(pair.value) for pair in message.values}
        return cls(**{**values, "fault": values["fault"] and Fault(**values["fault"])})
