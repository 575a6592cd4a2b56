"""A daisy chain of emulated servos: bytes in, bytes out."""

import operator
from collections.abc import Sequence
from functools import reduce
from itertools import zip_longest

from selfmodel_ros.robots.emulation import packets
from selfmodel_ros.robots.emulation.packets import BROADCAST, Request
from selfmodel_ros.robots.emulation.servo import EmulatedServo

RETURN_DELAY_UNIT = 2e-6  # s


class Chain:
    def __init__(self, servos: Sequence[EmulatedServo]) -> None:
        self.servos = servos
        self.protocol = servos[0].series.protocol
        self.requests = 0
        self._received = bytearray()
        self._heard = self._delay = 0.0

    def hear(self, data: bytes, baud: int, now: float) -> tuple[bytes, float]:
        """The replies, and the seconds for which the wire is busy with both."""
        if now - self._heard > 0.02:
            self._received.clear()  # a servo gives up on a packet that pauses
        self._received += data
        self._heard, self._delay = now, 0.0
        listeners = [servo for servo in self.servos if servo.connected and servo.baud == baud]
        replies = b""
        for request in packets.take_requests(self.protocol, self._received):
            self.requests += 1
            for servo in listeners:
                servo.heard = now
            replies += self._answer(request, listeners)
        return replies, (len(data) + len(replies)) * 10 / baud + self._delay

    def _answer(self, request: Request, listeners: list[EmulatedServo]) -> bytes:
        ids: dict[int, list[EmulatedServo]] = {}
        for servo in listeners:
            ids.setdefault(servo["id"], []).append(servo)
        width, parameters = self.protocol, request.parameters
        if request.instruction == packets.SYNC_WRITE:
            address, size = self._numbers(parameters)
            for at in range(2 * width, len(parameters), size + 1):
                for servo in ids.get(parameters[at], []):
                    servo.write(address, parameters[at + 1 : at + 1 + size])
            return b""
        if request.instruction == packets.SYNC_READ and self.protocol == 2:
            replies = b""
            for number in parameters[4:]:
                reply = self._together(ids.get(number, []), Request(number, packets.READ, parameters))
                if not reply:  # each servo waits for the one before it
                    break
                replies += reply
            return replies
        if request.id != BROADCAST:
            return self._together(ids.get(request.id, []), request)
        replies = b"".join(self._together(ids[number], request) for number in sorted(ids))
        return replies if request.instruction == packets.PING and self.protocol == 2 else b""

    def _together(self, servos: list[EmulatedServo], request: Request) -> bytes:
        """Servos that share an id talk at once, and a low bit wins. Equal replies then look like one."""
        replies = [self._obey(servo, request) for servo in servos]
        if len(replies) == 1:
            return replies[0]
        return bytes(reduce(operator.and_, column) for column in zip_longest(*replies, fillvalue=0xFF))

    def _obey(self, servo: EmulatedServo, request: Request) -> bytes:
        number, error, width = servo["id"], 0, self.protocol
        data: bytes | None = b""
        if request.instruction == packets.PING:
            level, data = 0, bytes([*servo.memory[:2], servo["firmware"]]) if width == 2 else b""
        elif request.instruction == packets.READ:
            level, data = 1, servo.read(*self._numbers(request.parameters))
        elif request.instruction == packets.WRITE:
            level, error = 2, servo.write(self._numbers(request.parameters)[0], request.parameters[width:])
        elif request.instruction == packets.REBOOT and width == 2:
            level = 2
            servo.reboot()
        else:
            level, error = 2, 2 if width == 2 else 0x40  # an instruction error
        if data is None or servo["status_level"] < level:
            return b""
        self._delay += servo["return_delay"] * RETURN_DELAY_UNIT
        reply = packets.status_packet(self.protocol, number, error | servo.error, data)
        if servo.corrupts:
            servo.corrupts -= 1
            reply = reply[:-1] + bytes([reply[-1] ^ 0x55])
        return reply

    def _numbers(self, parameters: bytes) -> tuple[int, int]:
        """An address and a size."""
        width = self.protocol
        return int.from_bytes(parameters[:width], "little"), int.from_bytes(
            parameters[width : 2 * width], "little"
        )
