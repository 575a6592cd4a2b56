"""The servos' side of both Dynamixel protocols. It shares no code with the SDK that it is to test."""

from typing import NamedTuple

PING, READ, WRITE, REBOOT, STATUS, SYNC_READ, SYNC_WRITE = 0x01, 0x02, 0x03, 0x08, 0x55, 0x82, 0x83
BROADCAST = 0xFE
HEADERS = {1: b"\xff\xff", 2: b"\xff\xff\xfd\x00"}
MARK, STUFFED = b"\xff\xff\xfd", b"\xff\xff\xfd\xfd"


class Request(NamedTuple):
    id: int
    instruction: int
    parameters: bytes


def _crc_of_byte(byte: int) -> int:
    crc = byte << 8
    for _ in range(8):
        crc = (crc << 1 ^ (0x8005 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


_CRCS = [_crc_of_byte(byte) for byte in range(256)]


def _check(protocol: int, packet: bytes) -> bytes:
    if protocol == 1:
        return bytes([~sum(packet[2:]) & 0xFF])
    crc = 0
    for byte in packet:
        crc = (crc << 8 & 0xFFFF) ^ _CRCS[crc >> 8 ^ byte]
    return crc.to_bytes(2, "little")


def status_packet(protocol: int, servo: int, error: int, data: bytes = b"") -> bytes:
    body = bytes([error]) + data
    if protocol == 2:
        body = (bytes([STATUS]) + body).replace(MARK, STUFFED)
    # The length and the checksum each take as many bytes as the protocol's number.
    packet = HEADERS[protocol] + bytes([servo]) + (len(body) + protocol).to_bytes(protocol, "little") + body
    return packet + _check(protocol, packet)


def take_requests(protocol: int, received: bytearray) -> list[Request]:
    """Remove the whole packets from `received`; noise and packets that fail their check are dropped."""
    header, requests = HEADERS[protocol], []
    body_at = len(header) + 1 + protocol
    while (start := received.find(header)) >= 0:
        del received[:start]
        end = body_at + int.from_bytes(received[body_at - protocol : body_at], "little")
        if len(received) < end:
            break
        packet = bytes(received[: end - protocol])
        if len(packet) > body_at and received[end - protocol : end] == _check(protocol, packet):
            body = packet[body_at:].replace(STUFFED, MARK) if protocol == 2 else packet[body_at:]
            requests.append(Request(packet[len(header)], body[0], body[1:]))
            del received[:end]
        else:
            del received[:1]
    return requests
