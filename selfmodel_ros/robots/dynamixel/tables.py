"""Control tables and servo models, as data (emanual.robotis.com)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

RPM = 2 * math.pi / 60  # rad/s
TIMEOUT = 0.035  # s for a reply, beyond its time on the wire: twice a USB adapter's default latency


@dataclass(frozen=True)
class Register:
    address: int
    size: int = 1
    sign: Literal["none", "twos", "bit 10"] = "none"

    def decode(self, data: bytes | bytearray) -> int:
        value = int.from_bytes(data, "little", signed=self.sign == "twos")
        return -(value & 0x3FF) if self.sign == "bit 10" and value & 0x400 else value

    def encode(self, value: int) -> bytes:
        if self.sign == "bit 10" and value < 0:
            value = 0x400 - value
        return value.to_bytes(self.size, "little", signed=self.sign == "twos")


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    protocol: int
    registers: Mapping[str, Register]
    bauds: Mapping[int, int]  # the register's value for each rate, the likeliest rates first
    factory_baud: int
    tick: float  # rad
    last_tick: int
    speed_unit: float  # rad/s
    full_effort: int  # the value of `effort` that leaves the motor unrestricted
    alarms: Mapping[int, str]  # bits of `hardware_error` (2.0) or of every status (1.0)


X_SERIES = Series(
    name="X",
    protocol=2,
    registers={
        "model": Register(0, 2),
        "firmware": Register(6),
        "id": Register(7),
        "baud": Register(8),
        "return_delay": Register(9),
        "drive_mode": Register(10),
        "operating_mode": Register(11),
        "homing_offset": Register(20, 4, "twos"),
        "most_effort": Register(36, 2),  # PWM Limit
        "highest": Register(48, 4),
        "lowest": Register(52, 4),
        "torque": Register(64),
        "led": Register(65),
        "status_level": Register(68),
        "hardware_error": Register(70),
        "watchdog": Register(98, 1, "twos"),
        "effort": Register(100, 2, "twos"),  # Goal PWM, which caps the output in position control
        "acceleration": Register(108, 4),
        "speed": Register(112, 4),
        "goal": Register(116, 4, "twos"),
        "load": Register(126, 2, "twos"),
        "position": Register(132, 4, "twos"),
        "voltage": Register(144, 2),
        "temperature": Register(146),
    },
    bauds={1_000_000: 3, 57_600: 1, 115_200: 2, 2_000_000: 4, 3_000_000: 5, 4_000_000: 6, 9_600: 0},
    factory_baud=57_600,
    tick=2 * math.pi / 4096,
    last_tick=4095,
    speed_unit=0.229 * RPM,
    full_effort=885,
    alarms={
        0x01: "input voltage",
        0x04: "overheating",
        0x08: "encoder",
        0x10: "electrical shock or too little power",
        0x20: "overload",
    },
)

AX_SERIES = Series(
    name="AX",
    protocol=1,
    registers={
        "model": Register(0, 2),
        "firmware": Register(2),
        "id": Register(3),
        "baud": Register(4),
        "return_delay": Register(5),
        "lowest": Register(6, 2),
        "highest": Register(8, 2),
        "most_effort": Register(14, 2),  # Max Torque
        "status_level": Register(16),
        "torque": Register(24),
        "led": Register(25),
        "goal": Register(30, 2),
        "speed": Register(32, 2),
        "effort": Register(34, 2),  # Torque Limit
        "position": Register(36, 2),
        "load": Register(40, 2, "bit 10"),
        "voltage": Register(42),
        "temperature": Register(43),
    },
    bauds={1_000_000: 1, 57_600: 34, 115_200: 16, 500_000: 3, 19_200: 103, 9_600: 207},
    factory_baud=1_000_000,
    tick=math.radians(300) / 1023,
    last_tick=1023,
    speed_unit=0.111 * RPM,
    full_effort=1023,
    alarms={0x01: "input voltage", 0x04: "overheating", 0x20: "overload"},
)


@dataclass(frozen=True)
class Model:
    name: str
    number: int
    series: Series
    stall: float  # N m
    free_speed: float  # rad/s
    supply: tuple[float, float]  # V
    hottest: int  # °C; the servo shuts itself down there
    stall_load: float  # what `load` reads at stall: its full scale, or the stall current in its unit
    load_power: int = 1  # 2 if `load` is the supply's current: duty times the motor's, so duty² when jammed

    def load_share(self, load: int) -> float:
        """The signed share of the stall torque."""
        return math.copysign((abs(load) / self.stall_load) ** (1 / self.load_power), load)


MODELS = {
    model.name: model
    for model in (
        Model("XL330-M288", 1200, X_SERIES, 0.52, 103 * RPM, (3.7, 6.0), 70, 1470, load_power=2),
        Model("XL430-W250", 1060, X_SERIES, 1.4, 57 * RPM, (6.5, 12.0), 72, 1000),
        Model("XM430-W350", 1020, X_SERIES, 4.1, 46 * RPM, (10.0, 14.8), 80, 2300 / 2.69),
        Model("AX-12A", 12, AX_SERIES, 1.5, 59 * RPM, (9.0, 12.0), 70, 1023),
        Model("AX-18A", 18, AX_SERIES, 1.8, 97 * RPM, (9.0, 12.0), 75, 1023),
    )
}
MODEL_NUMBERS = {model.number: model for model in MODELS.values()}
