"""One IMU chip on an I2C bus: found, woken, read, and woken again after a fault."""

import struct
import time
from collections.abc import Iterator

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.errors import SelfModelError
from selfmodel_ros.robots.imu.chips import CHIPS, Chip
from selfmodel_ros.robots.imu.i2c import I2C, cannot_open, open_i2c

FAULTS_RIDDEN_OUT = 3  # in a row; then the bus is opened and the chip is woken again


class ImuError(SelfModelError):
    """This reading failed; a later one may not."""


class Sensor:
    def __init__(self, chip: Chip, bus: str, address: int) -> None:
        self.chip, self.bus, self.address = chip, bus, address
        self.model = ""
        self.warning = ""
        self.wakings = 0
        self._i2c: I2C | None = None
        self._faults = 0

    def read(self) -> tuple[Array, Array]:
        """Specific force (m/s²) and angular velocity (rad/s), uncalibrated, in the chip's axes."""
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
        return accel * chip.accel_unit, gyro * chip.gyro_unit

    def _wake(self) -> I2C:
        try:
            i2c = open_i2c(self.bus)
        except OSError as error:
            raise ImuError(cannot_open(self.bus, error)) from None
        try:
            self._check_identity(_identity(i2c, self.chip, self.address))
            for register, value, seconds in self.chip.wake:
                i2c.write_byte_data(self.address, register, value)
                time.sleep(seconds)
        except BaseException:
            i2c.close()
            raise
        self._i2c = i2c
        self.wakings += 1
        return i2c

    def _check_identity(self, found: int) -> None:
        chip = self.chip
        expected = " or ".join(f"0x{identity:02X}" for identity in chip.identities)
        if found in chip.identities:
            self.model, self.warning = chip.identities[found], ""
        elif found in chip.look_alikes:
            self.model = chip.look_alikes[found]
            self.warning = f"the chip says 0x{found:02X}, not {expected}: taken for a compatible {self.model}"
        else:
            raise ImuError(
                f"{self._place}: the identity register reads 0x{found:02X}, where {chip.name} has {expected};"
                " check the wiring, or run `selfmodel setup`"
            )


def find_sensors(bus: str) -> Iterator[Sensor]:
    """The supported chips that answer at their own addresses. Raises OSError if the bus does not open."""
    i2c = open_i2c(bus)
    try:
        taken = set()
        for chip in CHIPS.values():
            for address in chip.addresses:
                try:
                    found = address not in taken and _identity(i2c, chip, address)
                except OSError:
                    continue
                if found in chip.identities or found in chip.look_alikes:
                    taken.add(address)
                    yield Sensor(chip, bus, address)
    finally:
        i2c.close()


def _identity(i2c: I2C, chip: Chip, address: int) -> int:
    if chip.page and _byte(i2c, address, chip.page[0]) in chip.page[1]:  # left there by an earlier program
        i2c.write_byte_data(address, chip.page[0], 0)
    return _byte(i2c, address, chip.identity_register)


def _byte(i2c: I2C, address: int, register: int) -> int:
    return i2c.read_i2c_block_data(address, register, 1)[0]
