"""Named registers over the SDK, without its traps: a failed read is absent, never 0."""

import errno
import os
import select
import termios
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import serial
from dynamixel_sdk import COMM_RX_CORRUPT, COMM_SUCCESS, PacketHandler, PortHandler

from selfmodel_ros.robots.bus import BusError, BusLost
from selfmodel_ros.robots.dynamixel.tables import TIMEOUT, Series

Values = dict[str, int]  # by register name; "error" is the status packet's error byte

TRIES = 3
REFUSALS = {1: "failed", 2: "instruction", 3: "CRC", 4: "range", 5: "length", 6: "limit", 7: "access"}
REFUSAL_BITS = {0x02: "angle limit", 0x08: "range", 0x10: "checksum", 0x40: "instruction"}  # protocol 1.0


class PortBusy(BusLost):
    """Another program has the port."""


class _Port(PortHandler):
    """Opens exclusively, and sleeps where the SDK would spin."""

    def __init__(self, path: str, baud: int, timeout: float) -> None:
        super().__init__(path)
        self.ser = serial.Serial(path, baud, timeout=0, write_timeout=1.0, exclusive=True)
        self.is_open, self.baudrate, self.timeout = True, baud, timeout
        self._deadline, self._received = 0.0, b""
        with suppress(ValueError):  # only real adapters have a latency timer; this cuts it from 16 ms to 1
            self.ser.set_low_latency_mode(True)

    def clearPort(self) -> None:
        self._received = b""
        self.ser.reset_input_buffer()

    def readPort(self, length: int) -> bytes:
        if length > 0 and not self._received:
            waiting = max(self._deadline - time.monotonic(), 0.0)
            if select.select([self.ser.fd], [], [], waiting)[0]:
                self._received = os.read(self.ser.fd, 4096)
                if not self._received:
                    raise OSError(errno.ENODEV, "the device is gone")
        data, self._received = self._received[: max(length, 0)], self._received[max(length, 0) :]
        return data

    def setPacketTimeout(self, packet_length: int) -> None:
        self.setPacketTimeoutMillis(1000 * ((packet_length + 32) * 10 / self.baudrate + self.timeout))

    def setPacketTimeoutMillis(self, msec: float) -> None:
        self._deadline = time.monotonic() + msec / 1000

    def isPacketTimeout(self) -> bool:
        return not self._received and time.monotonic() >= self._deadline


class Line:
    """One series of servos on one serial port. Losing the port raises BusError, and closes it."""

    def __init__(self, path: str, baud: int, series: Series, timeout: float = TIMEOUT) -> None:
        self.path, self.baud, self.series, self._timeout = path, baud, series, timeout
        self.corrupt = 0  # replies that failed their checksum
        self._sdk = PacketHandler(float(series.protocol))
        self._port: _Port | None = None
        self.open()

    def __enter__(self) -> "Line":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_open(self) -> bool:
        return self._port is not None

    def open(self) -> None:
        try:
            self._port = _Port(self.path, self.baud, self._timeout)
        except (OSError, termios.error) as error:
            if error.args[0] in (errno.EWOULDBLOCK, errno.EBUSY):
                fix = "perhaps a second driver; stop that one first"
                raise PortBusy(f"{self.path}: another program has this port, {fix}") from None
            raise BusLost(f"{self.path}: {_why_closed(error.args[0])}") from None

    def close(self) -> None:
        port, self._port = self._port, None
        if port:
            with suppress(OSError, termios.error):
                port.closePort()

    def read(self, ids: Sequence[int], names: Sequence[str], tries: int = 1) -> dict[int, Values]:
        """The registers of those servos that answer: in one transfer where the protocol has one."""
        registers = [self.series.registers[name] for name in names]
        start = min(register.address for register in registers)
        size = max(register.address + register.size for register in registers) - start
        size += size == 2  # an adapter's echo of a protocol 1.0 request would pass for two bytes of data
        replies: dict[int, tuple[int, bytes]] = {}
        with self._using() as port:
            if self.series.protocol == 2 and len(ids) > 1:
                self._sdk.syncReadTx(port, start, size, list(ids), len(ids), False)
                replies = self._receive(port, ids, size)
            for servo in [*ids] * tries:  # singly, since one silent servo silences all after it in a group
                if servo not in replies:
                    self._sdk.readTx(port, servo, start, size)
                    replies |= self._receive(port, [servo], size)
        return {
            servo: {"error": error}
            | {
                name: register.decode(data[register.address - start :][: register.size])
                for name, register in zip(names, registers, strict=True)
            }
            for servo, (error, data) in replies.items()
        }

    def write(self, servo: int, name: str, value: int) -> None:
        """An acknowledged write. A refusal or silence raises BusError."""
        register = self.series.registers[name]
        for _ in range(TRIES):
            with self._using() as port:
                self._sdk.writeTxOnly(port, servo, register.address, register.size, register.encode(value))
                port.setPacketTimeout(11)
                reply = self._receive(port, [servo], 0).get(servo)
            if reply and not self._refusal(reply[0]):
                return
        outcome = f"refused ({self._refusal(reply[0])} error)" if reply else "did not acknowledge"
        raise BusError(f"servo {servo} {outcome} {name} = {value}; run `selfmodel doctor`")

    def write_all(self, name: str, values: Mapping[int, int]) -> None:
        """One packet for all the servos, which none acknowledges."""
        if values:
            register = self.series.registers[name]
            data = [byte for servo, value in values.items() for byte in (servo, *register.encode(value))]
            with self._using() as port:
                self._sdk.syncWriteTxOnly(port, register.address, register.size, data, len(data))

    def reboot(self, servo: int) -> None:
        with self._using() as port:
            self._sdk.reboot(port, servo)

    def roll_call(self, ids: Sequence[int]) -> list[int]:
        """Who answers. Protocol 2.0 hears from every id at once; 1.0 must ask each of `ids` in turn."""
        if self.series.protocol == 1:
            return list(self.read(ids, ["model"]))
        with self._using() as port:
            return sorted(self._sdk.broadcastPing(port)[0])

    @contextmanager
    def _using(self) -> Iterator[_Port]:
        port, lost = self._port, "the bus is lost; plug it in again, then call `start`"
        if port is None:
            raise BusLost(f"{self.path}: {lost}")
        try:
            yield port
        except (OSError, termios.error):
            self.close()
            raise BusLost(f"{self.path}: {lost}") from None
        finally:
            port.is_using = False  # the SDK leaves it set if a transfer is interrupted

    def _receive(self, port: _Port, ids: Sequence[int], size: int) -> dict[int, tuple[int, bytes]]:
        """Error bytes and data. The SDK's own readers drop the former, and return a CRC for missing data."""
        replies: dict[int, tuple[int, bytes]] = {}
        for _ in range(2 * len(ids) + 2):  # with room for echoes and stragglers
            if self.series.protocol == 2:
                packet, result = self._sdk.rxPacket(port, False)
            else:
                packet, result = self._sdk.rxPacket(port)
            if result == COMM_RX_CORRUPT:
                self.corrupt += 1
                continue
            if result != COMM_SUCCESS:
                break
            if self.series.protocol == 2:
                servo, length, body = packet[4], packet[5] + 256 * packet[6] - 4, packet[8:]
            else:
                servo, length, body = packet[2], packet[3] - 2, packet[4:]
            if servo in ids and length == size:
                replies[servo] = body[0], bytes(body[1 : 1 + size])
                if servo == ids[-1]:
                    break
        port.is_using = False
        return replies

    def _refusal(self, error: int) -> str:
        if self.series.protocol == 2:
            return REFUSALS.get(error & 0x7F, "")
        return ", ".join(name for bit, name in REFUSAL_BITS.items() if error & bit)


def _why_closed(code: object) -> str:
    if code == errno.EACCES:
        return "permission denied; run `sudo usermod -aG dialout $USER` and log in again"
    if code == errno.ENOENT:
        return "no such port; plug the adapter in, or name its port (see /dev/serial/by-id)"
    return "cannot be opened as a serial port; check the name and the adapter"
