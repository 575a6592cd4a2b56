"""What a servo's own readings say about it."""

from dataclasses import dataclass

from selfmodel_ros.robots.dynamixel.line import Values
from selfmodel_ros.robots.dynamixel.tables import Model
from selfmodel_ros.robots.fault import Fault

HEAT_MARGIN = 10  # °C below the servo's own shutdown, which would drop the robot
OVERVOLTAGE = 0.7  # V above the rated supply; a full three-cell battery gives 12.6
READINGS_IN_A_ROW = 5  # the supply dips as a move begins, and temperatures glitch


@dataclass
class Health:
    model: Model
    joint: int  # 1..n
    least_voltage: float
    voltage: float = 0.0
    temperature: int = 0
    alarm: str = ""  # the servo's own
    lapse: str = ""  # why it no longer does as it was told; forgotten when it is engaged again
    missed: int = 0  # readings
    _bad_readings: int = 0

    def tell(self, values: Values) -> None:
        self.voltage, self.temperature = values["voltage"] / 10, values["temperature"]
        self._bad_readings = self._bad_readings + 1 if self.complaint() else 0

    def complaint(self) -> Fault | None:
        """Judged by the last reading alone."""
        name, low, high = (
            f"joint_{self.joint}",
            max(self.least_voltage, self.model.supply[0]),
            self.model.supply[1],
        )
        if self.temperature >= self.model.hottest - HEAT_MARGIN:
            return Fault("heat", f"{name} is at {self.temperature} °C; let it cool", self.joint)
        if self.voltage < low:
            fix = "charge the battery, or use a stronger supply"
            return Fault("voltage", f"{name} has {self.voltage:.1f} V, under {low:.1f} V; {fix}", self.joint)
        if self.voltage > high + OVERVOLTAGE:
            fix = f"give the {self.model.name} at most {high:g} V"
            return Fault("voltage", f"{name} has {self.voltage:.1f} V; {fix}", self.joint)
        return None

    def trouble(self) -> Fault | None:
        if self.alarm:
            fix = "remove the cause, then call the driver's `reboot` service or switch the power off and on"
            return Fault("servo", f"joint_{self.joint} reports {self.alarm}; {fix}", self.joint)
        if self.lapse:
            return Fault("servo", f"joint_{self.joint} {self.lapse}", self.joint)
        return self.complaint() if self._bad_readings >= READINGS_IN_A_ROW else None


def alarm_text(model: Model, bits: int) -> str:
    return " and ".join(name for bit, name in model.series.alarms.items() if bits & bit)
