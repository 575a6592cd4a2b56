"""One emulated servo's control table. Where the manual is silent, it does the more dangerous thing."""

import math
from contextlib import suppress

from selfmodel_ros.robots.dynamixel.tables import Model

RANGE_ERROR, LIMIT_ERROR, ACCESS_ERROR = 4, 6, 7  # protocol 2.0
ANGLE_LIMIT_BIT = 0x02  # protocol 1.0
ALERT = 0x80


class EmulatedServo:
    """`servo["goal"]` is a register. The other attributes are for causing faults and seeing what happened."""

    def __init__(self, model: Model, zero: float, direction: int = 1) -> None:
        self.model, self.series, self.zero, self.direction = model, model.series, zero, direction
        self.memory = bytearray(256)
        self.connected = True
        self.hides_position = False  # it leaves unanswered every read that covers its position
        self.corrupts = 0  # this many of its next replies
        self.alarm = 0  # hardware error bits
        self.writes: list[tuple[str, int]] = []  # all but the goals
        self.goals_written = 0
        self.heard = 0.0  # the time of the last packet
        self._x_series = self.series.protocol == 2
        factory = {
            "model": model.number,
            "firmware": 46 if self._x_series else 24,
            "id": 1,
            "baud": 1,
            "return_delay": 250,
            "operating_mode": 3,
            "most_effort": self.series.full_effort,
            "highest": self.series.last_tick,
            "status_level": 2,
            "voltage": round(10 * min(model.supply[1] - 1, 12)),
            "temperature": 30,
        }
        for name in factory.keys() & self.series.registers.keys():
            self[name] = factory[name]
        self.reboot()
        self.sense(0.0, 0.0)

    def __getitem__(self, name: str) -> int:
        register = self.series.registers[name]
        return register.decode(self.memory[register.address : register.address + register.size])

    def __setitem__(self, name: str, value: int) -> None:
        register = self.series.registers[name]
        self.memory[register.address : register.address + register.size] = register.encode(value)

    @property
    def baud(self) -> int:
        return next((baud for baud, code in self.series.bauds.items() if code == self["baud"]), 0)

    @property
    def error(self) -> int:
        """What every status carries."""
        return ALERT * bool(self.alarm) if self._x_series else self.alarm

    @property
    def driving(self) -> bool:
        return bool(self["torque"] and self["effort"])

    def reboot(self) -> None:
        """As after a power cut. The goal is not the present position."""
        self.alarm = 0
        for name in ("torque", "led", "speed", "goal", "watchdog", "acceleration", "hardware_error"):
            with suppress(KeyError):
                self[name] = 0
        self["effort"] = self["most_effort"]
        if self._x_series:
            self["status_level"] = 2

    def shut_down(self, bits: int) -> None:
        """The servo's own protection trips."""
        self.alarm = bits
        if self._x_series:
            self["hardware_error"], self["torque"] = bits, 0
        else:
            self["effort"] = 0

    def read(self, address: int, size: int) -> bytes | None:
        if self.hides_position and address <= self.series.registers["position"].address < address + size:
            return None
        return bytes(self.memory[address : address + size])

    def write(self, address: int, data: bytes) -> int:
        """The error that a status would carry; a refused write changes nothing."""
        values = {
            name: register.decode(data[register.address - address :][: register.size])
            for name, register in self.series.registers.items()
            if address <= register.address < address + len(data)
        }
        if self._x_series and address < self.series.registers["torque"].address and self["torque"]:
            return ACCESS_ERROR
        if self._x_series and self["watchdog"] == -1 and values.keys() & {"goal", "effort"}:
            return RANGE_ERROR
        if "goal" in values and not self["lowest"] <= values["goal"] <= self["highest"]:
            return LIMIT_ERROR if self._x_series else ANGLE_LIMIT_BIT
        self.memory[address : address + len(data)] = data
        self.writes += [(name, value) for name, value in values.items() if name != "goal"]
        self.goals_written += "goal" in values
        if self._x_series:
            self["torque"] = self["torque"] and not self.alarm
            if "operating_mode" in values:
                self["speed"] = self["acceleration"] = 0
        else:
            self["torque"] = self["torque"] or "goal" in values
            if values.get("effort"):
                self.alarm = 0
        return 0

    def step(self, now: float, command: float, seconds: float) -> float:
        """Where its profile takes the joint from `command` in this time."""
        if self._x_series and self["torque"] and 0 < self["watchdog"] * 0.02 < now - self.heard:
            self["watchdog"], self["goal"] = -1, self["position"]
        goal = self.direction * (self._shaft(self["goal"]) - self.zero)
        speed = min(self["speed"] * self.series.speed_unit or math.inf, self.model.free_speed)
        return command + min(max(goal - command, -speed * seconds), speed * seconds)

    def sense(self, command: float, load: float) -> None:
        """Take the joint's angle, and its load as a share of the stall torque."""
        ticks = round((self.zero + self.direction * command) / self.series.tick)
        if self._x_series:
            self["position"] = (self.series.last_tick - ticks if self._reversed else ticks) + self[
                "homing_offset"
            ]
        else:
            self["position"] = min(max(ticks, 0), self.series.last_tick)
        most = self["effort"] / self.series.full_effort * self.driving
        size = min(abs(load), most) ** self.model.load_power * self.model.stall_load
        self["load"] = round(math.copysign(size, self.direction * load))

    @property
    def _reversed(self) -> bool:
        return bool(self["drive_mode"] & 1)

    def _shaft(self, ticks: int) -> float:
        if self._x_series:
            ticks -= self["homing_offset"]
            ticks = self.series.last_tick - ticks if self._reversed else ticks
        return ticks * self.series.tick
