"""IMU chips at the level of their registers, with the errors of cheap ones.

The numbers are written out again, apart from the driver's tables, so that a slip in either shows.
"""

import math
import struct
from abc import ABC, abstractmethod
from collections import defaultdict

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.robots.imu.chips import GRAVITY


class EmulatedChip(ABC):
    """It comes up asleep, mounted on its side. `force` and `turn` are the truth, in the trunk's axes."""

    address: int
    identity: int
    page_register = -1

    def __init__(self, rng: np.random.Generator) -> None:
        self.axes = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # rows: the trunk's, in the chip's frame
        self.scale = rng.uniform(0.85, 1.15, 3)
        self.offset = rng.uniform(-1.0, 1.0, 3)  # m/s²
        self.gyro_scale = rng.uniform(0.97, 1.03, 3)
        self.gyro_bias = np.radians(rng.uniform(-4, 4, 3))
        self.noise = 1.0  # times 0.025 m/s² and 0.1 °/s
        self.force, self.turn = np.array([0, 0, GRAVITY]), np.zeros(3)
        self.failing = 0.0  # this many of its next transfers go unacknowledged
        self._rng = rng
        self.reset()

    def reset(self) -> None:
        self.page = 0
        self.pages: dict[int, bytearray] = defaultdict(lambda: bytearray(256))
        self._power_on(self.pages[0])

    def read(self, register: int, length: int) -> bytes:
        if register == self.page_register:
            return bytes([self.page])
        force = self.force @ self.axes * self.scale + self.offset + self.noise * self._rng.normal(0, 0.025, 3)
        turn = np.degrees(self.turn @ self.axes * self.gyro_scale + self.gyro_bias)
        self._show(self.pages[0], force / GRAVITY, turn + self.noise * self._rng.normal(0, 0.1, 3))
        return bytes(self.pages[self.page][register : register + length])

    def write(self, register: int, value: int) -> None:
        if register == self.page_register:
            self.page = value
        else:
            self.pages[self.page][register] = value

    @abstractmethod
    def _power_on(self, registers: bytearray) -> None: ...

    @abstractmethod
    def _show(self, registers: bytearray, g: Array, degrees: Array) -> None:
        """Fill the identity and the data registers, from a force in g and a turn in °/s."""


def _put(registers: bytearray, address: int, order: str, counts: Array) -> None:
    struct.pack_into(
        f"{order}3h", registers, address, *(round(min(max(count, -32768), 32767)) for count in counts)
    )


class Mpu6050(EmulatedChip):
    address, identity = 0x68, 0x68

    def _power_on(self, registers: bytearray) -> None:
        registers[0x6B] = 0x40

    def _show(self, registers: bytearray, g: Array, degrees: Array) -> None:
        registers[0x75], awake = self.identity, not registers[0x6B] & 0x40
        _put(registers, 0x3B, ">", awake * g * (16384 >> (registers[0x1C] >> 3 & 3)))
        _put(registers, 0x43, ">", awake * degrees * (131, 65.5, 32.8, 16.4)[registers[0x1B] >> 3 & 3])


class Bno055(EmulatedChip):
    address, identity, page_register = 0x28, 0xA0, 0x07

    def _power_on(self, registers: bytearray) -> None:
        registers[0x3B] = 0x80

    def _show(self, registers: bytearray, g: Array, degrees: Array) -> None:
        registers[0x00], mode, units = self.identity, registers[0x3D] & 0x0F, registers[0x3B]
        _put(registers, 0x08, "<", (mode not in (0, 2, 3, 6)) * g * (1000 if units & 1 else 100 * GRAVITY))
        per_degree = 900 * math.pi / 180 if units & 2 else 16
        _put(registers, 0x14, "<", (mode in (3, 5, 6, 7, 8, 11, 12)) * degrees * per_degree)


class Lsm6(EmulatedChip):
    address, identity = 0x6A, 0x6C

    def _power_on(self, registers: bytearray) -> None:
        registers[0x12] = 0x04

    def _show(self, registers: bytearray, g: Array, degrees: Array) -> None:
        registers[0x0F], accel, gyro = self.identity, registers[0x10], registers[0x11]
        _put(registers, 0x22, "<", (gyro > 0x0F) * degrees * 1000 / (8.75, 17.5, 35, 70)[gyro >> 2 & 3])
        _put(registers, 0x28, "<", (accel > 0x0F) * g * 1000 / (0.061, 0.488, 0.122, 0.244)[accel >> 2 & 3])


class Icm20948(EmulatedChip):
    address, identity, page_register = 0x69, 0xEA, 0x7F

    def _power_on(self, registers: bytearray) -> None:
        registers[0x06] = 0x41

    def _show(self, registers: bytearray, g: Array, degrees: Array) -> None:
        registers[0x00], awake, ranges = self.identity, not registers[0x06] & 0x40, self.pages[0x20]
        _put(registers, 0x2D, ">", awake * g * (16384 >> (ranges[0x14] >> 1 & 3)))
        _put(registers, 0x33, ">", awake * degrees * (131, 65.5, 32.8, 16.4)[ranges[0x01] >> 1 & 3])


EMULATED_CHIPS: dict[str, type[EmulatedChip]] = {
    "mpu6050": Mpu6050,
    "bno055": Bno055,
    "lsm6": Lsm6,
    "icm20948": Icm20948,
}
