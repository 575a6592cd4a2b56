"""The `motor_driver` node's loop rate, jitter and CPU share on the emulated bus. About 100 seconds.

The emulator takes as long as the wire would, and 1 ms more for each reply, as a USB adapter does.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import rclpy
from builtin_interfaces.msg import Duration
from sensor_msgs.msg import JointState
from std_msgs.msg import Empty
from std_srvs.srv import SetBool
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.parts import joint_names
from selfmodel_ros.nodes.shell import to_seconds
from selfmodel_ros.robots.config import config_to_yaml
from selfmodel_ros.robots.emulation.emulator import Emulator

CASES = (  # servo, baud rate, and whether an estimator keeps every core busy
    ("XM430-W350", 1_000_000, False),
    ("XM430-W350", 1_000_000, True),
    ("AX-12A", 1_000_000, False),
    ("AX-12A", 1_000_000, True),
    ("XM430-W350", 57_600, False),
)
ESTIMATOR = """
import numpy as np
from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.modeling.methods import make_estimator
from selfmodel_ros.robots.simulated import simulated_robot
body = load_body("starfish")
robot = simulated_robot(body)
trials = [robot.perform(action) for action in np.random.default_rng(0).uniform(-0.5, 0.5, (8, 8))]
while True:
    make_estimator(body.part_set()).update(trials)
    print(flush=True)
"""


@contextmanager
def python(*words, **options):
    with subprocess.Popen([sys.executable, *words], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def cpu_seconds(process):
    user, system = Path(f"/proc/{process.pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def spin(node, seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        rclpy.spin_once(node, timeout_sec=0.05)


def begin_walking(node):
    beats = node.create_publisher(Empty, "heartbeat", 1)
    node.create_timer(0.2, lambda: beats.publish(Empty()))
    trajectories = node.create_publisher(JointTrajectory, "joint_trajectory", 1)
    torque = node.create_client(SetBool, "torque")
    for _ in range(60):
        answer = torque.call_async(SetBool.Request(data=True))
        spin(node, 1.0)
        if answer.done() and answer.result().success:
            break
    points = [
        JointTrajectoryPoint(
            positions=[-0.4 + 0.2 * (-1) ** second] * 8, time_from_start=Duration(sec=second)
        )
        for second in range(1, 600)
    ]
    trajectories.publish(JointTrajectory(joint_names=joint_names(8), points=points))
    spin(node, 2.0)


def measure(model, baud, busy, seconds):
    with ExitStack() as stack:
        if busy:
            stack.enter_context(python("-c", ESTIMATOR, stdout=subprocess.PIPE)).stdout.readline()
        emulator = stack.enter_context(Emulator(load_body("starfish"), model))
        for servo in emulator.servos:
            servo["baud"] = servo.series.bauds[baud]
        path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "robot.yaml")
        path.write_text(config_to_yaml(replace(emulator.config("starfish"), baud=baud)), encoding="utf-8")
        node = rclpy.create_node("benchmark", namespace=f"benchmark_{os.getpid()}")
        stack.callback(node.destroy_node)
        words = ["--ros-args", "-p", f"config:={path}", "-r", f"__ns:={node.get_namespace()}"]
        nodes = [
            stack.enter_context(python("-m", f"selfmodel_ros.nodes.{name}", *words, "--log-level", "error"))
            for name in ("imu", "motor_driver")
        ]
        states = []
        node.create_subscription(JointState, "joint_states", states.append, 100)
        begin_walking(node)
        states.clear()
        before = np.array([cpu_seconds(each) for each in nodes])
        spin(node, seconds)
        imu, driver = ([cpu_seconds(each) for each in nodes] - before) / seconds
        if not all(servo["torque"] for servo in emulator.servos):
            sys.exit(f"{model} at {baud} baud: the robot did not keep walking")
    intervals = 1000 * np.diff([to_seconds(state.header.stamp) for state in states])  # each tick's start
    missed = sum(math.isnan(angle) for state in states for angle in state.position)
    print(
        f"| {model} | {baud} | {'busy' if busy else 'idle'} | {1000 / intervals.mean():.1f}"
        f" | {intervals.std():.2f} | {intervals.max():.1f} | {missed} | {driver:.0%} | {imu:.0%} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10.0, help="of each case")
    seconds = parser.parse_args().seconds
    os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    rclpy.init(args=[])
    print(
        "| 8 servos | Baud | Estimator | Rate (Hz) | Jitter (ms, sd) | Longest interval (ms) | Missed reads"
        f" | `motor_driver`, of a core | `imu` |\n{'|---' * 9}|"
    )
    for case in CASES:
        measure(*case, seconds)
    rclpy.shutdown()


if __name__ == "__main__":
    main()
