"""The `motor_driver` and `imu` nodes as processes, on the emulated bus."""

import math
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.parts import joint_names
from selfmodel_ros.robots.config import ImuConfig, config_to_yaml
from selfmodel_ros.robots.emulation.emulator import Emulator
from selfmodel_ros.robots.imu.fusion import ImuCalibration

pytest.importorskip("rclpy", reason="ROS 2's rclpy is not installed")

from builtin_interfaces.msg import Duration
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Vector3, Vector3Stamped
from sensor_msgs.msg import Imu
from std_msgs.msg import Empty
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from selfmodel_ros.nodes.shell import ERROR, OK, WARN

NAMES = joint_names(8)
CRASH = """
import signal, sys
from selfmodel_ros.nodes import motor_driver
signal.signal(signal.SIGUSR1, lambda *_: setattr(motor_driver.MotorDriver, "tick", lambda _: 1 / 0))
sys.exit(motor_driver.main())
"""


class Bench:
    """The test is the commander, and the source of a level tilt."""

    def __init__(self, graph, emulator):
        self.graph, self.emulator, self.servos = graph, emulator, emulator.servos
        self.config = emulator.config("starfish")
        self.path = graph.folder / "robot.yaml"
        self.path.write_text(config_to_yaml(self.config), encoding="utf-8")
        self._diagnostics = graph.listen(DiagnosticArray, "/diagnostics")

    def walk(self):
        probe = self.graph.probe
        tilts, beats = (
            probe.create_publisher(Vector3Stamped, "tilt", 1),
            probe.create_publisher(Empty, "heartbeat", 1),
        )
        probe.create_timer(0.1, lambda: (tilts.publish(Vector3Stamped()), beats.publish(Empty())))
        self.trajectories = self.graph.publisher(JointTrajectory, "joint_trajectory")
        self.graph.until(lambda: self.graph.call("torque", True).success)
        self.send(NAMES, *[[-0.6, -0.4] * 4, [-0.4, -0.6] * 4] * 200)
        self.graph.until(lambda: max(self.goals()) < -0.3)

    def send(self, names, *poses):
        points = [
            JointTrajectoryPoint(positions=pose, time_from_start=Duration(sec=second))
            for second, pose in enumerate(poses, 1)
        ]
        self.trajectories.publish(JointTrajectory(joint_names=names, points=points))

    def goals(self):
        pairs = zip(self.config.servos, self.servos, strict=True)
        return [servo.command(emulated["goal"]) for servo, emulated in pairs]

    def is_limp(self):
        return not any(servo["torque"] for servo in self.servos)

    def status(self, name, level, condition=lambda values: True):
        """The message and the values of the next such status."""
        start = len(self._diagnostics)

        def find():
            for status in (status for array in self._diagnostics[start:] for status in array.status):
                values = {pair.key: pair.value for pair in status.values}
                if (status.name, status.level) == (name, level) and condition(values):
                    return status.message, values
            return None

        return self.graph.until(find, seconds=60)


@pytest.fixture
def emulator():
    with Emulator(load_body("starfish"), speed=2) as emulator:
        yield emulator


@pytest.fixture
def bench(emulator, graph):
    return Bench(graph, emulator)


@pytest.mark.parametrize("names", ["SIGINT", "SIGINT SIGINT SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1"])
def test_a_signal_or_an_exception_leaves_the_robot_lowered_with_torque_off(bench, graph, names):
    node = graph.start(sys.executable, "-c", CRASH, "--ros-args", "-p", f"config:={bench.path}")
    bench.walk()
    for name in names.split():
        node.send_signal(signal.Signals[name])
        time.sleep(0.15)
    assert node.finish() == ("ZeroDivisionError" in node.log) == (names == "SIGUSR1")
    assert bench.goals() == pytest.approx([0] * 8, abs=0.002)
    assert bench.is_limp()


def test_bad_trajectories_a_second_driver_stop_and_torque_off(bench, graph):
    graph.node("motor_driver", config=bench.path)
    bench.status("motor_driver: joint_8", OK)
    assert not any(servo.writes or servo.goals_written for servo in bench.servos)
    assert "no tilt arrives" in graph.call("torque", True).message
    bench.walk()

    second = graph.node("motor_driver", config=bench.path)
    assert second.finish() == 1
    assert "another program has this port" in second.log
    up = [0.5] * 8
    bad = ((NAMES, up, [*up[1:], math.nan]), (NAMES, up, [*up[1:], 1.3]), ([*NAMES[1:], "elbow"], up))
    for count, trajectory in enumerate(bad, 1):
        bench.send(*trajectory)
        bench.status(
            "motor_driver: driver", OK, lambda values, n=count: values["refused trajectories"] == str(n)
        )
        assert max(bench.goals()) < -0.3

    assert graph.call("torque", False).success
    assert bench.is_limp()
    assert max(bench.goals()) < -0.3
    bench.walk()
    assert not graph.call("reboot").success
    assert graph.call("stop").success
    graph.until(bench.is_limp)
    assert bench.goals() == pytest.approx([0] * 8, abs=0.002)


def test_an_alarm_and_a_slow_bus_show_in_the_diagnostics(bench, graph, emulator):
    node = graph.node("motor_driver", config=bench.path)
    bench.walk()
    with emulator.lock:
        bench.servos[2].shut_down(0x20)
    assert "joint_3 reports overload" in bench.status("motor_driver: joint_3", ERROR)[0]
    graph.until(bench.is_limp)
    assert graph.call("reboot").success
    assert bench.status("motor_driver: joint_3", OK)[1]["voltage (V)"] == "12.0"

    emulator.latency = 0.032 * emulator.speed  # 16 ms each way
    _, values = bench.status("motor_driver: bus", WARN, lambda values: float(values["rate (Hz)"]) < 30)
    assert int(values["overruns"]) > 0
    assert "not 50" in node.log


def test_the_imu_node_publishes_si_units_and_falls_silent_with_its_chip(bench, graph, emulator):
    emulator.hold(0.0, tilt=(0.3, -0.2))
    emulator.chip.identity, emulator.chip.gyro_scale = 0x98, 1
    tilts, data = graph.listen(Vector3Stamped, "tilt"), graph.listen(Imu, "imu/data")
    graph.node("imu", config=bench.path)
    assert "0x98" in bench.status("imu: tilt", WARN)[0]
    assert (tilts[-1].vector.x, tilts[-1].vector.y) == pytest.approx((0.3, -0.2), abs=0.01)

    emulator.chip.failing = math.inf
    assert "Remote I/O error" in bench.status("imu: tilt", ERROR)[0]
    count = len(tilts)
    bench.status("imu: tilt", ERROR)
    assert len(tilts) == count
    data.clear()
    emulator.chip.turn, emulator.chip.failing = np.radians([0, 0, 1]), 0
    graph.until(lambda: len(data) > 25 and len(tilts) > count)
    assert np.mean([each.angular_velocity.z for each in data]) == pytest.approx(0.01745, abs=0.002)


def test_the_hardware_nodes_and_commands_load_neither_numba_nor_pybullet():
    names = ("nodes.motor_driver", "nodes.imu", "cli.setup", "cli.doctor")
    code = f"import sys, {', '.join(f'selfmodel_ros.{name}' for name in names)}; print(*sys.modules)"
    assert not {b"numba", b"pybullet"} & set(subprocess.check_output([sys.executable, "-c", code]).split())


def test_any_imu_topic_serves_the_node_and_the_commands(bench, graph, emulator):
    on_its_side = ImuCalibration(axes=((0, 0, 1), (1, 0, 0), (0, 1, 0)))
    config = replace(bench.config, imu=ImuConfig(topic="/camera/imu", calibration=on_its_side))
    bench.path.write_text(config_to_yaml(config), encoding="utf-8")
    message = Imu(linear_acceleration=Vector3(x=9.8 * math.sin(0.2), y=9.8 * math.cos(0.2)))
    publisher = graph.probe.create_publisher(Imu, "/camera/imu", 1)
    graph.probe.create_timer(0.02, lambda: publisher.publish(message))
    tilts = graph.listen(Vector3Stamped, "tilt")
    node, doctor = graph.node("imu", config=bench.path), graph.command("doctor", "--config", bench.path)
    graph.until(lambda: tilts, alive=[node])
    assert (tilts[-1].vector.x, tilts[-1].vector.y) == pytest.approx((0.2, 0))
    doctor.finish()
    assert "roll 11.5°" in doctor.log
