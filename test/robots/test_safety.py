"""What keeps a physical robot from harm under the default settings."""

import math
from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros.errors import BadInput
from selfmodel_ros.robots.fault import Halted
from selfmodel_ros.robots.physical import PERIOD, physical_driver

DOWN = np.full(8, math.radians(-25))


def test_torque_comes_on_where_the_joints_are(drive, model):
    robot = drive(model)
    robot.emulator.hold(np.radians([-40, 30, 5, -5, 60, -60, 0, 20]))
    robot.sleep(0.1)
    assert not any(servo.writes or servo.goals_written for servo in robot.servos)
    faults = []
    for servo in robot.servos:  # whenever it pulls, it must already have its goal and its limits

        def write(address, data, servo=servo, write=servo.write):
            error = write(address, data)
            if servo.driving and (servo["goal"] != servo["position"] or not servo["speed"]):
                faults.append(address)
            return error

        servo.write = write
    robot.enable()
    robot.sleep(0.1)
    assert all(robot.torques())
    assert not faults


def test_a_servo_that_ignores_goals_while_limp_only_creeps_until_it_has_one(drive):
    robot, speeds = drive(), []
    servo = robot.servos[0]

    def write(address, data, write=servo.write):
        error = write(address, data) if servo["torque"] or address != 116 else 0
        if servo["torque"] and not servo["goal"]:
            speeds.append(servo["speed"])
        return error

    servo.write = write
    robot.stand()
    assert set(speeds) == {1}


def test_an_x_servo_that_was_turned_past_one_turn_by_hand_does_not_unwind(drive):
    robot = drive()
    robot.emulator.hold(0.0)
    flat = robot.servos[0]["position"]
    robot.servos[0]["position"] = flat - 4096
    robot.start()
    assert robot.servos[0]["goal"] == flat


def test_a_joint_far_outside_its_range_gets_no_torque(drive):
    robot = drive()
    robot.emulator.hold(np.radians([0, 120, 0, 0, 0, 0, 0, 0]))
    with pytest.raises(Halted, match="joint_2 reads 120°"):
        robot.start()
    assert not any(robot.torques())


def test_speed_and_effort_are_limited_in_the_driver_and_in_the_servo(drive, model):
    robot = drive(model).start()
    robot.send([0.0], [2 * DOWN])
    goals = [robot.goals()]
    while robot.read().moving:
        robot.sleep(PERIOD)
        goals.append(robot.goals())
    speed, servo = robot.speeds[0], robot.servos[0]
    assert np.abs(np.diff(goals, axis=0)).max() == pytest.approx(math.degrees(speed) * PERIOD, abs=0.35)
    assert goals[-1] == pytest.approx([-50] * 8, abs=0.3)
    assert speed < servo["speed"] * servo.series.speed_unit < servo.model.free_speed
    assert servo["effort"] == round(0.8 * servo.series.full_effort)


def test_a_late_tick_delays_the_motion_instead_of_jumping(drive):
    robot = drive().start()
    robot.send([1.0], [2 * DOWN])
    before = robot.goals()
    for _ in range(40):
        robot.emulator.step()
    robot.sleep(PERIOD)
    assert 0 < np.abs(robot.goals() - before).max() < 7  # 0.1 s of the line, not 0.8 s


@pytest.mark.parametrize(
    ("times", "last", "cause"),
    [
        ([1, 2], [0] * 7 + [math.nan], "point 2 asks joint_8 for nan°"),
        ([1, 2], [1.3] + [0] * 7, "point 2 asks joint_1 for 74.5°"),
        ([2, 1], [0] * 8, "times must"),
        ([1, math.inf], [0] * 8, "times must"),
    ],
)
def test_a_bad_trajectory_is_refused_whole(drive, times, last, cause):
    robot = drive().start()
    before = robot.goals()
    with pytest.raises(BadInput, match=cause):
        robot.send(times, [DOWN, last])
    robot.sleep(0.1)
    assert (robot.goals() == before).all()


@pytest.mark.parametrize(
    ("register", "value", "kind", "cause"),
    [
        ("temperature", 72, "heat", "joint_2 is at 72 °C"),
        ("voltage", 85, "voltage", "joint_2 has 8.5 V"),
        ("voltage", 168, "voltage", "joint_2 has 16.8 V"),
    ],
)
def test_heat_or_a_wrong_voltage_lowers_the_robot(drive, model, register, value, kind, cause):
    robot = drive(model).walk()
    servo = robot.servos[1]
    usual, servo[register] = servo[register], value
    robot.sleep(2 * PERIOD)
    servo[register] = usual
    robot.sleep(PERIOD)
    assert robot.read().fault is None  # a glitch
    servo[register] = value
    assert cause in robot.ends_lowered(kind).message
    with pytest.raises(Halted, match=cause):
        robot.enable()


def test_too_much_tilt_ends_the_action_without_a_reading(drive):
    robot = drive()
    robot.driver.watch.safety = replace(robot.driver.watch.safety, tilt=math.radians(10))
    one_leg = np.radians([-60, 0, 0, 0, 0, 0, 0, 0])
    trial = robot.start().perform(one_leg)
    assert (trial.status, trial.tilt) == ("tilt", None)
    assert np.abs(robot.goals()).max() < 0.3
    gentle = robot.perform(one_leg / 5)
    assert 0.01 < np.abs(gentle.tilt).max() < math.radians(10)


def test_a_robot_on_its_back_is_not_driven(drive):
    robot = drive().walk()
    robot.emulator.hold(0.0, tilt=(3.0, 0.0))
    robot.until(lambda: robot.read().fault)
    with pytest.raises(Halted, match="tipped over"):
        robot.recover()
    robot.ends_lowered("tipped")


@pytest.mark.parametrize("model", ["XM430-W350", "XL330-M288", "XL430-W250", "AX-12A"])
def test_a_jammed_joint_is_released_before_the_others_are_lowered(drive, model):
    robot = drive(model).start()
    robot.emulator.damage("5:stuck")
    robot.send([0.5], [DOWN])
    robot.until(lambda: robot.read().fault)
    assert robot.read().fault.status == "overload joint_5"
    assert robot.torques() == [1, 1, 1, 1, 0, 1, 1, 1]
    assert robot.goals()[0] < -20
    robot.until(lambda: robot.driver.state == "lowered")
    assert robot.torques()[4] == 0
    assert np.abs(np.delete(robot.goals(), 4)).max() < 0.3


def test_an_imu_that_dies_while_a_pose_is_held_gives_no_reading(drive, monkeypatch):
    robot = drive().start()
    move = robot.move

    def move_and_fail(pose):
        fault = move(pose)
        robot.emulator.chip.failing = math.inf
        return fault

    monkeypatch.setattr(robot, "move", move_and_fail)
    trial = robot.perform(DOWN)
    assert (trial.status, trial.tilt) == ("imu", None)
    robot.ends_lowered("imu")
    with pytest.raises(Halted, match="no tilt arrives"):
        robot.perform(DOWN / 2)


def test_a_silent_commander_lowers_the_robot(drive, monkeypatch):
    robot = drive().walk()
    monkeypatch.setattr(robot.driver, "heartbeat", lambda: None)
    robot.ends_lowered("commander")


def test_stop_lowers_the_robot_gently_before_torque_goes_off(drive, model):
    robot = drive(model).stand()
    robot.driver.stop()
    robot.send([0.1], [DOWN])
    robot.sleep(0.2)
    assert all(robot.torques())
    assert robot.goals() == pytest.approx([-13.5] * 8, abs=1.5)
    robot.ends_lowered("stopped")


def test_torque_off_acts_at_once(drive, model):
    robot = drive(model).walk()
    robot.driver.release()
    assert not any(robot.torques())
    robot.sleep(0.1)  # a goal would turn an AX servo on again
    assert not any(robot.torques())


def test_the_robot_goes_on_without_a_torn_off_servo_only_once_the_operator_confirms(drive, model):
    robot = drive(model, timeout=0.1).walk()
    robot.emulator.damage("5:lost")
    robot.ends_lowered("silent", but=[4])
    with pytest.raises(Halted, match=r"joint_5.*`carry_on`"):
        robot.enable()
    robot.carry_on()
    assert not any(np.delete(robot.torques(), 4))
    robot.enable()
    trial = robot.perform(DOWN)
    assert trial.tilt is not None
    assert np.isnan(trial.measured).tolist() == [joint == 4 for joint in range(8)]


def test_an_emulators_speed_is_refused_on_any_other_port(emulate, tmp_path):
    config = replace(emulate().config(""), port=str(tmp_path / "ttyUSB0"), emulated_speed=4)
    with pytest.raises(BadInput, match="is no emulator"):
        physical_driver(config, float)
