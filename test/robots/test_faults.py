"""Faults that users of these servos meet. Those of the IMU are in test_imu.py; signals and /diagnostics
are in test/nodes/test_motor_driver.py."""

import numpy as np
import pytest

from selfmodel_ros.robots.bus import BusError
from selfmodel_ros.robots.dynamixel import line
from selfmodel_ros.robots.fault import Halted
from selfmodel_ros.robots.physical import Pace, shut_down

BRIEF = 0.1  # s of waiting for a servo that will not answer


def is_untouched(robot):
    return not any(servo.writes or servo.goals_written for servo in robot.servos)


@pytest.mark.parametrize("hidden", [range(8), [6]], ids=["all", "one"])
def test_without_every_position_there_is_no_goal_and_no_torque(drive, model, hidden):
    robot = drive(model, timeout=BRIEF / len(hidden))
    for joint in hidden:
        robot.servos[joint].hides_position = True
    with pytest.raises(Halted, match=r"no answer from .*joint_7"):
        robot.start()
    robot.send([0.1], [[0.1] * 8])
    robot.sleep(0.1)
    assert is_untouched(robot)


def test_a_corrupt_reply_is_counted_and_never_becomes_an_angle(drive, model):
    robot = drive(model, timeout=0.3).stand()
    robot.servos[2].corrupts = 2 if model[0] == "X" else 1  # an X servo is asked again singly
    robot.sleep(0.02)
    assert np.isnan(robot.read().joints).tolist() == [joint == 2 for joint in range(8)]
    assert robot.bus.line.corrupt >= 1
    assert robot.bus.health[2].missed == 1
    robot.sleep(0.02)
    assert np.degrees(robot.read().joints) == pytest.approx([-25] * 8, abs=2)
    assert robot.read().fault is None


def test_a_silent_servo_alone_is_blamed_and_ends_the_walk(drive, model):
    robot = drive(model, timeout=BRIEF).walk()
    robot.servos[4].connected = False
    robot.until(lambda: robot.read().fault, seconds=0.6)
    assert robot.driver.watch.silent() == [4]
    fault = robot.ends_lowered("silent", but=[4])
    assert fault.joint == 5
    assert fault.message.startswith("no answer from joint_5;")
    with pytest.raises(Halted, match="joint_5"):
        robot.enable()


@pytest.mark.parametrize(
    ("model", "address", "data", "name", "value"),
    [
        ("XM430-W350", 126, "F7FF", "load", -9),
        ("XM430-W350", 132, "FBFFFFFF", "position", -5),
        ("AX-12A", 40, "0904", "load", -9),
    ],
)
def test_negative_values_are_decoded(drive, model, address, data, name, value):
    robot = drive(model)
    robot.servos[0].memory[address : address + len(data) // 2] = bytes.fromhex(data)
    assert robot.bus.line.read([1], [name])[1][name] == value


def test_an_interrupt_between_request_and_reply_does_not_block_the_shutdown(drive, model, monkeypatch):
    robot = drive(model).stand()

    def interrupt(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(line._Port, "readPort", interrupt)
    with pytest.raises(KeyboardInterrupt):
        robot.sleep(0.02)
    monkeypatch.setattr("time.sleep", lambda _: robot.emulator.step())
    shut_down(robot.driver, robot.bus)
    robot.ends_lowered("stopped")


def test_a_second_driver_is_refused_and_the_first_is_undisturbed(drive):
    robot = drive().walk()
    with pytest.raises(BusError, match="another program has this port, perhaps a second driver"):
        drive(robot.emulator)
    robot.sleep(0.2)
    assert robot.read().moving
    assert not any(health.missed for health in robot.bus.health)


def test_a_lost_bus_is_opened_again_and_the_robot_moves_only_on_request(drive, model):
    robot = drive(model).walk()
    robot.emulator.unplug()
    robot.sleep(0.04)
    assert "the bus is lost" in robot.read().fault.message
    assert np.isnan(robot.read().joints).all()
    robot.sleep(0.6)
    robot.emulator.plug()
    written = [servo.goals_written for servo in robot.servos]
    robot.until(lambda: np.isfinite(robot.read().joints).all(), seconds=1)
    robot.send([0.1], [[0.0] * 8])
    robot.sleep(0.6)
    assert [servo.goals_written for servo in robot.servos] == written
    assert robot.read().fault.kind == "bus"
    robot.enable()
    assert robot.move([0.2] * 8) is None
    assert robot.goals() == pytest.approx([11.5] * 8, abs=0.3)


def test_a_servo_that_shuts_itself_down_is_named_with_the_cause(drive, model):
    robot = drive(model).walk()
    robot.servos[2].shut_down(0x20)
    fault = robot.ends_lowered("servo", but=[2])
    assert fault.message.startswith("joint_3 reports overload")
    assert not any(robot.torques())


def test_alerts_keep_their_data_and_a_reboot_clears_them(drive, model):
    robot = drive(model)
    for servo in robot.servos:
        servo.shut_down(0x04)
    with pytest.raises(Halted, match=r"joint_1 reports overheating.*`reboot`"):
        robot.start()
    assert robot.read().joints == pytest.approx(robot.emulator.bus.world.joints()[0], abs=0.006)
    robot.bus.reboot()
    assert not any(robot.torques())
    robot.stand()


def test_stored_settings_are_changed_only_with_torque_off(drive):
    robot = drive()
    servo = robot.servos[1]
    servo["torque"], servo["operating_mode"], servo["goal"] = 1, 4, servo["position"]
    with pytest.raises(BusError, match=r"servo 2 refused \(access error\) operating_mode = 3"):
        robot.bus.line.write(2, "operating_mode", 3)
    robot.start()
    assert servo.writes[:2] == [("torque", 0), ("operating_mode", 3)]


def test_a_refused_setting_leaves_torque_off(drive, monkeypatch):
    robot = drive()
    robot.servos[1]["drive_mode"] = 4
    monkeypatch.setattr(robot.servos[1], "write", lambda *_: 7)
    with pytest.raises(Halted, match=r"servo 2 refused \(access error\)"):
        robot.start()
    assert not any(robot.torques())


def test_a_restart_neither_drops_a_standing_robot_nor_writes_its_eeprom(drive, model):
    killed = drive(model).stand()
    killed.kill()
    for servo in killed.servos:
        servo.writes, servo.goals_written = [], 0
    for _ in range(60):  # so that the watchdogs trip
        killed.emulator.step()
    robot = drive(killed.emulator)
    robot.sleep(0.2)
    assert is_untouched(robot)
    robot.enable()
    robot.sleep(0.6)
    writes = {write for servo in robot.servos for write in servo.writes}
    assert ("torque", 0) not in writes
    assert {name for name, _ in writes} <= {"torque", "speed", "acceleration", "effort", "watchdog"}
    assert robot.goals() == pytest.approx([-25] * 8, abs=2)
    assert robot.read().fault is None


def test_a_restarted_driver_lowers_what_a_killed_one_left_standing(drive, model):
    killed = drive(model).stand()
    killed.kill()
    robot = drive(killed.emulator)
    robot.sleep(0.1)
    robot.stop()
    robot.ends_lowered("stopped")


def test_a_silent_host_stops_a_long_move_and_leaves_torque_on(drive, model):
    robot = drive(model).start()
    robot.send([10.0], [[-1.0] * 8])
    robot.sleep(1.0)
    last = robot.goals()
    for _ in range(100):
        robot.emulator.step()
    assert np.degrees(robot.emulator.bus.world.joints()[0]) == pytest.approx(last, abs=2)
    assert all(robot.torques())
    if model[0] == "X":
        assert [servo["watchdog"] for servo in robot.servos] == [-1] * 8
        assert "watchdog" in robot.ends_lowered("servo").message


def test_a_servo_that_restarts_is_not_driven_without_its_limits(drive, model):
    robot = drive(model).walk()
    robot.servos[3].reboot()
    assert "joint_4 restarted" in robot.ends_lowered("servo", but=[3]).message
    assert not any(robot.torques())


def test_another_model_than_the_configurations_is_refused(drive):
    robot = drive()
    robot.servos[0]["model"] = 1200
    with pytest.raises(Halted, match="servo 1 is XL330-M288, not the configuration's XM430-W350"):
        robot.start()
    assert not any(robot.torques())


def test_eight_x_servos_take_two_transfers_a_tick(drive):
    robot = drive().walk()
    before = robot.emulator.chain.requests
    robot.sleep(1.0)
    assert robot.emulator.chain.requests - before <= 2 * 50 + 2  # and a look at the watchdogs


@pytest.mark.parametrize(("cost", "rate", "overruns"), [(0.005, 50, False), (0.032, 25, True)])
def test_the_loop_slows_to_what_the_bus_allows_and_back(cost, rate, overruns):
    pace, now = Pace(), 0.0
    for each, expected in ((cost, rate), (0.005, 50)):
        for _ in range(150):
            pace.tell(now, now + each)
            now += max(pace.period, each)
        assert pace.rate == pytest.approx(expected)
    assert bool(pace.overruns) == overruns
