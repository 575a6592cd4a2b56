"""One IMU chip on an I2C bus: found, woken, read, and woken again after a fault."""

import struct
import time
from contextlib import closing, suppress
from typing import Protocol

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.errors import SelfModelError
from selfmodel_ros.robots.imu.chips import CHIPS, Chip
from selfmodel_ros.robots.imu.i2c import I2C, cannot_open, open_i2c

FROZEN = 25  # equal readings in a row; a living chip's noise never allows so many
FAULTS_RIDDEN_OUT = 3  # in a row; then the bus is opened and the chip is woken again


class ImuError(SelfModelError):
    """This reading failed; a later one may not."""


class ImuSource(Protocol):
    def read(self) -> tuple[Array, Array]:
        """Specific force (m/s²) and angular velocity (rad/s), uncalibrated, or ImuError."""

    def close(self) -> None: ...


class Sensor:
    def __init__(self, chip: Chip, bus: str, address: int) -> None:
        self.chip, self.bus, self.address = chip, bus, address
        self.model = ""
        self.warning = ""
        self._i2c: I2C | None = None
        self._faults = self._repeats = 0
        self._last: list[int] = []

    def read(self) -> tuple[Array, Array]:
        try:
            reading = self._read(self._i2c or self._wake())
        except OSError as error:
            self._faults += 1
            if self._faults >= FAULTS_RIDDEN_OUT:
                self.close()
            raise ImuError(f"{self._place}: {error.strerror or error}; check the IMU's four wires") from None
        self._faults = 0
        return reading

    def close(self) -> None:
        if self._i2c:
            self._i2c.close()
        self._i2c = None

    @property
    def _place(self) -> str:
        return f"{self.bus}, address 0x{self.address:02X}"

    def _read(self, i2c: I2C) -> tuple[Array, Array]:
        chip = self.chip
        data = i2c.read_i2c_block_data(self.address, chip.data_register, struct.calcsize(chip.layout))
        first, second = np.reshape(struct.unpack(chip.layout, bytes(data)), (2, 3))
        accel, gyro = (second, first) if chip.gyro_first else (first, second)
        register, mask, value = chip.awake  # asked after the data, so that it vouches for them
        if _byte(i2c, self.address, register) & mask != value or not accel.any():
            self.close()
            raise ImuError(f"{self._place}: the chip was asleep or reset; check its supply if this recurs")
        self._repeats, self._last = (self._repeats + 1) * (data == self._last), data
        if self._repeats >= FROZEN:
            self.close()
            raise ImuError(f"{self._place}: the readings no longer change; switch the chip off and on")
        return accel * chip.accel_unit, gyro * chip.gyro_unit

    def _wake(self) -> I2C:
        i2c = _open(self.bus)
        try:
            self._check_identity(_identity(i2c, self.chip, self.address))
            for register, value, seconds in self.chip.wake:
                i2c.write_byte_data(self.address, register, value)
                time.sleep(seconds)
        except BaseException:
            i2c.close()
            raise
        self._i2c = i2c
        return i2c

    def _check_identity(self, found: int) -> None:
        chip = self.chip
        if found in chip.identities:
            self.model, self.warning = chip.identities[found], ""
        elif found in chip.look_alikes:
            self.model = chip.look_alikes[found]
            self.warning = f"{_wrong_identity(chip, found)}; taken for a compatible {self.model}"
        else:
            fix = "check the wiring, or run `selfmodel setup`"
            raise ImuError(f"{self._place}: {_wrong_identity(chip, found)}; {fix}")


def find_sensor(bus: str) -> Sensor:
    """The first supported chip that answers at one of its own addresses, or ImuError."""
    strangers = []
    with closing(_open(bus)) as i2c:
        for chip in CHIPS.values():
            for address in chip.addresses:
                with suppress(OSError):
                    found = _identity(i2c, chip, address)
                    if found in chip.identities or found in chip.look_alikes:
                        return Sensor(chip, bus, address)
                    strangers.append(f"at 0x{address:02X}, {_wrong_identity(chip, found)}")
    raise ImuError(f"{bus}: {'; '.join(strangers) or 'no supported IMU answers'}; check the four wires")


def _open(bus: str) -> I2C:
    try:
        return open_i2c(bus)
    except OSError as error:
        raise ImuError(cannot_open(bus, error)) from None


def _wrong_identity(chip: Chip, found: int) -> str:
    expected = " or ".join(f"0x{identity:02X}" for identity in chip.identities)
    return f"the identity register reads 0x{found:02X}, where {chip.name} has {expected}"


def _identity(i2c: I2C, chip: Chip, address: int) -> int:
    if chip.page and _byte(i2c, address, chip.page[0]) in chip.page[1]:  # left there by an earlier program
        i2c.write_byte_data(address, chip.page[0], 0)
    return _byte(i2c, address, chip.identity_register)


def _byte(i2c: I2C, address: int, register: int) -> int:
    return i2c.read_i2c_block_data(address, register, 1)[0]
