"""Both ends of the wire against the examples and control tables of emanual.robotis.com."""

import pytest
from dynamixel_sdk import COMM_SUCCESS, GroupSyncRead, PacketHandler, PortHandler
from hypothesis import given, settings
from hypothesis import strategies as st

from selfmodel_ros.robots.dynamixel.line import Line
from selfmodel_ros.robots.dynamixel.tables import AX_SERIES, MODELS, X_SERIES
from selfmodel_ros.robots.emulation.packets import Request, status_packet, take_requests

BAUD = 1_000_000


def packets(*bodies):
    return b"".join(bytes.fromhex(f"FFFFFD00 {body}") for body in bodies)


@pytest.fixture
def tap(emulate, monkeypatch):
    """An emulator, and a list of each exchange on its wire."""

    def make(model):
        emulator, wire = emulate(model), []
        hear = emulator.chain.hear

        def overhear(data, *rest):
            replies, seconds = hear(data, *rest)
            wire.append((data, replies))
            return replies, seconds

        monkeypatch.setattr(emulator.chain, "hear", overhear)
        return emulator, wire

    return make


def test_the_driver_and_the_emulator_exchange_the_manuals_protocol_2_packets(tap):
    emulator, wire = tap("XM430-W350")
    first, second = emulator.servos[:2]
    first["position"], second["position"] = 166, 2079
    with Line(emulator.port, BAUD, X_SERIES, timeout=1) as line:
        assert line.read([1], ["position"]) == {1: {"error": 0, "position": 166}}
        line.write(1, "goal", 512)
        assert first["goal"] == 512
        assert [values["position"] for values in line.read([1, 2], ["position"]).values()] == [166, 2079]
        line.write_all("goal", {1: 150, 2: 170})
        emulator.catch_up()
    assert (first["goal"], second["goal"]) == (150, 170)
    position_1 = "01 0800 55 00 A6000000 8CC0"
    assert wire == [
        (packets("01 0700 02 8400 0400 1D15"), packets(position_1)),
        (packets("01 0900 03 7400 00020000 CA89"), packets("01 0400 55 00 A10C")),
        (packets("FE 0900 82 8400 0400 0102 CEFA"), packets(position_1, "02 0800 55 00 1F080000 BABE")),
        (packets("FE 1100 83 7400 0400 0196000000 02AA000000 8287"), b""),
    ]


def test_the_driver_and_the_emulator_exchange_the_manuals_protocol_1_packets(tap):
    emulator, wire = tap("AX-12A")
    emulator.servos[0]["temperature"] = 32
    with Line(emulator.port, BAUD, AX_SERIES, timeout=1) as line:
        assert line.read([1], ["temperature"])[1]["temperature"] == 32
    assert wire == [(bytes.fromhex("FFFF 01 04 02 2B01 CC"), bytes.fromhex("FFFF 01 03 00 20 DB"))]


def test_the_plain_sdk_can_use_the_emulator(tap, monkeypatch):
    monkeypatch.setattr("dynamixel_sdk.port_handler.LATENCY_TIMER", 500)  # ms, for a busy computer
    emulator, wire = tap("XM430-W350")
    emulator.servos[0]["model"], emulator.servos[0]["firmware"] = 1030, 38
    emulator.servos[1]["position"] = -131073  # FF FF FD FF, which must be stuffed
    port, sdk = PortHandler(emulator.port), PacketHandler(2.0)
    assert port.openPort()
    assert sdk.ping(port, 1) == (1030, COMM_SUCCESS, 0)
    assert wire[0] == (packets("01 0300 01 194E"), packets("01 0700 55 00 060426 655D"))
    group = GroupSyncRead(port, sdk, 132, 4)
    for servo in (1, 2):
        group.addParam(servo)
    assert group.txRxPacket() == COMM_SUCCESS
    assert group.getData(2, 132, 4) == 0xFFFDFFFF
    assert b"\xff\xff\xfd\xfd" in wire[-1][1]
    port.closePort()


def test_a_stuffed_request_is_found_in_noise_and_a_corrupt_one_is_dropped():
    good = packets("01 0A00 03 7400 FFFFFDFD00 21E7")
    received = bytearray(b"\x00\xff" + good[:-1] + b"\x00" + good + good[:9])
    assert take_requests(2, received) == [Request(1, 3, bytes.fromhex("7400 FFFFFD00"))]
    assert received == good[:9]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.sampled_from([0xFF, 0xFD, 0x00, 0x55]), max_size=12).map(bytes))
def test_any_data_survive_stuffing(data):
    assert take_requests(2, bytearray(status_packet(2, 7, 0, data))) == [Request(7, 0x55, b"\0" + data)]


@pytest.mark.parametrize(
    ("series", "manual"),
    [
        (
            X_SERIES,
            "model 0/2, firmware 6/1, id 7/1, baud 8/1, return_delay 9/1, drive_mode 10/1,"
            " operating_mode 11/1, homing_offset 20/4, most_effort 36/2, highest 48/4, lowest 52/4,"
            " torque 64/1, led 65/1, status_level 68/1, hardware_error 70/1, watchdog 98/1, effort 100/2,"
            " acceleration 108/4, speed 112/4, goal 116/4, load 126/2, position 132/4, voltage 144/2,"
            " temperature 146/1",
        ),
        (
            AX_SERIES,
            "model 0/2, firmware 2/1, id 3/1, baud 4/1, return_delay 5/1, lowest 6/2, highest 8/2,"
            " most_effort 14/2, status_level 16/1, torque 24/1, led 25/1, goal 30/2, speed 32/2, effort 34/2,"
            " position 36/2, load 40/2, voltage 42/1, temperature 43/1",
        ),
    ],
    ids=["X", "AX"],
)
def test_the_control_tables_are_the_manuals(series, manual):
    """The emulator shares these tables, so no other test would show a wrong address."""
    assert ", ".join(f"{name} {at.address}/{at.size}" for name, at in series.registers.items()) == manual


@pytest.mark.parametrize("name", MODELS)
def test_every_model_reaches_a_pose_even_behind_an_adapter_that_echoes(name, emulate, drive):
    emulator = emulate(name)
    emulator.echo = True
    robot = drive(emulator).stand()
    robot.sleep(0.2)
    assert robot.read().joints == pytest.approx(emulator.bus.world.joints()[0], abs=0.006)
    assert robot.read().joints == pytest.approx([-0.436] * 8, abs=0.03)
