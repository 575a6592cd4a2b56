"""An I2C bus: the kernel's through smbus2, or the emulator's behind a Unix socket."""

import errno
import os
import socket
from pathlib import Path
from typing import Protocol

READ, WRITE = 0, 1


class I2C(Protocol):
    """The part of smbus2's SMBus that we use. Faults raise OSError."""

    def read_i2c_block_data(self, address: int, register: int, length: int, /) -> list[int]: ...

    def write_byte_data(self, address: int, register: int, value: int, /) -> None: ...

    def close(self) -> None: ...


class SocketI2C:
    """A request is (READ or WRITE, address, register, length or value); a reply, an errno and the data."""

    def __init__(self, path: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        try:
            self._socket.connect(path)
        except OSError:
            self.close()
            raise
        self._socket.settimeout(5.0)

    def read_i2c_block_data(self, address: int, register: int, length: int, /) -> list[int]:
        return self._exchange(READ, address, register, length)

    def write_byte_data(self, address: int, register: int, value: int, /) -> None:
        self._exchange(WRITE, address, register, value)

    def close(self) -> None:
        self._socket.close()

    def _exchange(self, *request: int) -> list[int]:
        self._socket.send(bytes(request))
        error, *data = self._socket.recv(64) or [errno.ENODEV]
        if error:
            raise OSError(error, os.strerror(error))
        return data


def open_i2c(path: str) -> I2C:
    if Path(path).is_socket():
        return SocketI2C(path)
    from smbus2 import SMBus

    return SMBus(path)


def cannot_open(path: str, error: OSError) -> str:
    """What to tell the user."""
    if isinstance(error, PermissionError):
        return f"{path}: permission denied; run `sudo usermod -aG i2c,dialout $USER` and log in again"
    return f"{path}: {error.strerror or error}; turn I2C on (`dtparam=i2c_arm=on` on a Raspberry Pi)"
