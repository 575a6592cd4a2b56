"""The supported IMU chips, as data. Each is run at about 100 Hz, within ±4 g, as a plain sensor."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

GRAVITY = 9.80665  # m/s²


@dataclass(frozen=True)
class Chip:
    name: str
    addresses: tuple[int, ...]
    identity_register: int
    identities: Mapping[int, str]
    wake: tuple[tuple[int, int, float], ...]  # register, value, and seconds to wait after writing it
    awake: tuple[int, int, int]  # register, mask and value that hold until the chip is reset
    data_register: int
    layout: str  # for `struct`: six numbers, with the bytes between them skipped
    accel_unit: float  # m/s² a count
    gyro_unit: float  # rad/s a count
    gyro_first: bool = False
    look_alikes: Mapping[int, str] = field(default_factory=dict)
    page: tuple[int, tuple[int, ...]] | None = None  # the page register, and what it reads off page 0


MPU6050 = Chip(
    name="mpu6050",
    addresses=(0x68, 0x69),
    identity_register=0x75,
    identities={0x68: "MPU-6050"},
    look_alikes={
        0x70: "MPU-6500",
        0x71: "MPU-9250",
        0x73: "MPU-9255",
        0x72: "clone of the MPU-6050",
        0x98: "clone of the MPU-6050",
    },
    wake=(
        (0x6B, 0x01, 0.1),  # awake, on the gyro's clock
        (0x6C, 0x00, 0.0),  # no axis on standby
        (0x19, 0x09, 0.0),  # 1 kHz / (1 + 9)
        (0x1A, 0x04, 0.0),  # 20 Hz low-pass
        (0x1B, 0x00, 0.0),  # ±250 °/s
        (0x1C, 0x08, 0.0),  # ±4 g
        (0x1D, 0x04, 0.05),  # the relatives' separate low-pass for the accelerometer
    ),
    awake=(0x6B, 0xFF, 0x01),
    data_register=0x3B,
    layout=">3h2x3h",
    accel_unit=GRAVITY / 8192,
    gyro_unit=math.radians(1 / 131),
)

# Its fusion modes recalibrate themselves as they run, which would move the tilt between two trials.
BNO055 = Chip(
    name="bno055",
    addresses=(0x28, 0x29),
    identity_register=0x00,
    identities={0xA0: "BNO055"},
    wake=(
        (0x3D, 0x00, 0.025),  # configuration mode
        (0x3E, 0x00, 0.0),  # normal power
        (0x3B, 0x00, 0.0),  # m/s² and °/s
        (0x41, 0x24, 0.0),  # its own axes
        (0x42, 0x00, 0.0),  # and their own signs
        (0x3D, 0x07, 0.6),  # all three sensors, without fusion
    ),
    awake=(0x3D, 0x0F, 0x07),
    data_register=0x08,
    layout="<3h6x3h",
    accel_unit=0.01,
    gyro_unit=math.radians(1 / 16),
    page=(0x07, (0x01,)),
)

LSM6 = Chip(
    name="lsm6",
    addresses=(0x6A, 0x6B),
    identity_register=0x0F,
    identities={0x6C: "LSM6DSOX", 0x69: "LSM6DS3", 0x6A: "LSM6DS3TR-C"},
    wake=(
        (0x12, 0x44, 0.0),  # both bytes from one sample; addresses count up
        (0x10, 0x48, 0.0),  # 104 Hz, ±4 g
        (0x11, 0x44, 0.1),  # 104 Hz, ±500 °/s
    ),
    awake=(0x10, 0xFF, 0x48),
    data_register=0x22,
    layout="<6h",
    accel_unit=GRAVITY * 0.122e-3,
    gyro_unit=math.radians(17.5e-3),
    gyro_first=True,
)

ICM20948 = Chip(
    name="icm20948",
    addresses=(0x69, 0x68),
    identity_register=0x00,
    identities={0xEA: "ICM-20948"},
    wake=(
        (0x06, 0x01, 0.05),  # awake, on the best clock
        (0x07, 0x00, 0.0),  # no axis off
        (0x7F, 0x20, 0.0),  # bank 2
        (0x01, 0x21, 0.0),  # ±250 °/s, 24 Hz low-pass
        (0x14, 0x23, 0.0),  # ±4 g, 24 Hz low-pass
        (0x7F, 0x00, 0.05),
    ),
    awake=(0x06, 0xFF, 0x01),
    data_register=0x2D,
    layout=">6h",
    accel_unit=GRAVITY / 8192,
    gyro_unit=math.radians(1 / 131),
    page=(0x7F, (0x10, 0x20, 0x30)),
)

CHIPS = {chip.name: chip for chip in (MPU6050, BNO055, LSM6, ICM20948)}
