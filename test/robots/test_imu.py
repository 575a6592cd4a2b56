"""The IMU code against chips that are emulated register by register."""

import math
from contextlib import closing

import numpy as np
import pytest

from selfmodel_ros.body.tilt import up_from_tilt
from selfmodel_ros.errors import BadInput
from selfmodel_ros.robots.commissioning.imu import UPS, calibrate
from selfmodel_ros.robots.imu.chips import CHIPS, GRAVITY
from selfmodel_ros.robots.imu.fusion import TiltFilter
from selfmodel_ros.robots.imu.sensor import ImuError, Sensor, find_sensor


def random_rotation(rng):
    q = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    return q * np.linalg.det(q)


@pytest.mark.parametrize("name", CHIPS)
def test_each_chip_is_found_woken_and_read_in_si_units(emulate, name):
    emulator = emulate(chip=name)
    chip = emulator.chip
    chip.noise, chip.force, chip.turn = 0, np.array([3.0, -4.0, 8.0]), np.array([0.5, -1.0, 2.0])
    chip.gyro_scale = 1
    if chip.page_register >= 0:  # as an earlier program may leave it
        chip.page = {"bno055": 0x01, "icm20948": 0x20}[name]
    with closing(find_sensor(emulator.i2c)) as sensor:
        force, turn = emulator.config("").imu.calibration.apply(*sensor.read())
    assert (sensor.chip.name, sensor.warning) == (name, "")
    assert force == pytest.approx(chip.force, abs=0.01)
    assert turn == pytest.approx(chip.turn, abs=0.001)


def test_a_raw_131_is_one_degree_a_second(emulate, monkeypatch):
    emulator = emulate()
    with closing(find_sensor(emulator.i2c)) as sensor:
        sensor.read()
        monkeypatch.setattr(emulator.chip, "_show", lambda *_: None)
        registers = emulator.chip.pages[0]
        registers[0x43:0x49] = bytes.fromhex("0083 FF7D 0000")
        assert registers[0x1B] == 0  # ±250 °/s
        assert sensor.read()[1] == pytest.approx([0.01745, -0.01745, 0], abs=1e-5)


@pytest.mark.parametrize("identity", [0x98, 0x70, 0x72])
def test_a_look_alike_is_accepted_with_a_warning(emulate, identity):
    emulator = emulate()
    emulator.chip.identity = identity
    with closing(find_sensor(emulator.i2c)) as sensor:
        sensor.read()
    assert f"reads 0x{identity:02X}, where mpu6050 has 0x68; taken for a compatible" in sensor.warning


def test_an_unknown_chip_is_refused_with_both_identities_and_left_alone(emulate):
    emulator = emulate()
    emulator.chip.identity = 0xFF
    for use in (Sensor(CHIPS["mpu6050"], emulator.i2c, 0x68).read, lambda: find_sensor(emulator.i2c)):
        with pytest.raises(ImuError, match="reads 0xFF, where mpu6050 has 0x68"):
            use()
    assert emulator.chip.pages[0][0x6B] == 0x40


def test_one_bus_fault_is_ridden_out_and_a_long_one_makes_the_tilt_stale(drive):
    robot = drive().walk()
    robot.emulator.chip.failing = 1
    robot.sleep(0.1)
    assert "Remote I/O error" in robot.imu_problem
    assert robot.read().fault is None
    robot.emulator.chip.failing = math.inf
    robot.sleep(2.0)
    assert robot.read().tilt is None
    robot.ends_lowered("imu")
    robot.emulator.chip.failing = 0
    robot.stand()


@pytest.mark.parametrize("name", CHIPS)
def test_a_chip_that_resets_is_woken_and_its_zeros_are_never_a_tilt(emulate, drive, name):
    robot = drive(emulate(chip=name))
    robot.emulator.hold(0.0, tilt=(0.3, -0.2))
    robot.sleep(0.2)
    robot.emulator.chip.reset()
    for _ in range(5):
        robot.sleep(0.02)
        assert robot.read().tilt == pytest.approx([0.3, -0.2], abs=0.01)
    assert "asleep or reset" in robot.imu_problem
    robot.emulator.hold(0.0, tilt=(-0.1, 0.1))
    robot.sleep(1.2)
    assert robot.read().tilt == pytest.approx([-0.1, 0.1], abs=0.01)


def test_a_frozen_chip_does_not_pass_for_a_still_robot(drive):
    robot = drive().start()
    robot.emulator.hold(0.0)
    robot.emulator.chip.noise = 0
    robot.sleep(0.44)
    assert not robot.imu_problem
    robot.sleep(0.1)
    assert "no longer change" in robot.imu_problem


@pytest.mark.parametrize("force", [(0, 0, 0), (0, 0, math.nan), (0, 327, 9.8)])
def test_a_reading_that_cannot_be_gravity_gives_no_tilt(force):
    assert TiltFilter().update(0.0, np.array(force, dtype=float), np.zeros(3)) is None


def test_the_filter_follows_a_turn_without_lag():
    tilt_filter = TiltFilter()
    for time in np.arange(0, 0.5, 0.02):
        tilt = tilt_filter.update(time, GRAVITY * up_from_tilt((time, 0)), np.array([1.0, 0, 0]))
        assert tilt == pytest.approx([time, 0], abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_sloppy_poses_calibrate_a_cheap_chip_however_it_is_mounted(seed):
    rng = np.random.default_rng(seed)
    axes, scale, offset = random_rotation(rng), rng.uniform(0.85, 1.15, 3), rng.uniform(-1.5, 1.5, 3)

    def raw(ups):
        return GRAVITY * ups / np.linalg.norm(ups, axis=-1, keepdims=True) @ axes * scale + offset

    held = UPS + np.vstack([np.zeros(3), rng.normal(0, 0.08, (len(UPS) - 1, 3))])
    found = calibrate(raw(held), np.zeros(3))
    assert found.scale == pytest.approx(scale, abs=1e-6)
    assert found.offset == pytest.approx(offset, abs=1e-5)
    assert found.axes[2] == pytest.approx(axes[2], abs=1e-6)
    assert found.axes[0] @ axes[0] > math.cos(math.radians(12))
    with pytest.raises(BadInput, match="left and right were mixed up"):
        calibrate(raw(held * [1, -1, 1]), np.zeros(3))
