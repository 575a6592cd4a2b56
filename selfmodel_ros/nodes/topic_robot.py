"""A robot at the far end of topics. The node spins; a worker thread calls the blocking methods."""

import threading
import time
import uuid
from collections.abc import Callable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration, Time
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Vector3Stamped
from numpy.typing import ArrayLike
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Empty
from std_srvs.srv import SetBool, Trigger
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from selfmodel_ros.body.parts import Array, joint_names
from selfmodel_ros.nodes.driver_state import DriverState
from selfmodel_ros.nodes.shell import LATCHED, to_seconds, to_stamp
from selfmodel_ros.robots.fault import Fault, Halted
from selfmodel_ros.robots.robot import Reading, Robot
from selfmodel_ros.robots.trajectory import checked

SILENCE = 5.0  # wall seconds, after which the driver or the IMU counts as gone
SAME_CLOCK = 0.5  # s; stamps further apart come from two computers, and tell nothing of the tilt's age
NO_DRIVER = Fault("driver", "the driver does not answer; check that it runs, then call `start`")
CLOSED = Fault("driver", "the commanding node is shutting down")


class Closed(Halted):
    """The node is shutting down, so the worker thread should end."""


class TopicRobot(Robot):
    """Its clock is the driver's: the stamps of `joint_states`. Call `connect` before anything else."""

    def __init__(self, node: Node) -> None:
        self._news = threading.Condition()
        self._state: DriverState | None = None
        self._joints: JointState | None = None
        self._tilt: tuple[Array, float] | None = None  # with its stamp
        self._joints_at = self._tilt_at = 0.0  # on this computer's clock
        self._sent = ""
        self._commanding = self._closed = False
        self._trajectories = node.create_publisher(JointTrajectory, "joint_trajectory", 10)
        self._wake_times = node.create_publisher(Time, "wake_time", 1)
        self._heartbeats = node.create_publisher(Empty, "heartbeat", 1)
        self._torque = node.create_client(SetBool, "torque")
        self._services = {name: node.create_client(Trigger, name) for name in ("stop", "clear", "carry_on")}
        node.create_subscription(DiagnosticStatus, "driver_state", self._state_callback, LATCHED)
        node.create_subscription(JointState, "joint_states", self._joints_callback, 1)
        node.create_subscription(Vector3Stamped, "tilt", self._tilt_callback, 1)
        node.create_timer(0.2, self._heartbeat_callback)

    @property
    def connected(self) -> bool:
        heard = self._state is not None and time.monotonic() - self._joints_at < SILENCE
        return heard and self._trajectories.get_subscription_count() > 0

    def connect(self, timeout: float | None = None) -> bool:
        """Wait for the driver and a tilt, and learn the limits. Nothing moves."""
        end = time.monotonic() + (np.inf if timeout is None else timeout)
        while not (self.connected and self._tilt_is_fresh()):
            if time.monotonic() > end:
                return False
            self._pause()
        state = self._driver
        self.physical, self.period = state.physical, state.period
        self.limits, self.speeds = np.array(state.limits), np.array(state.speeds)
        return True

    def close(self) -> None:
        """Ask the driver to stop, and make every blocking call raise Closed. Any thread may call this."""
        if self._commanding:
            self._services["stop"].call_async(Trigger.Request())
        self._commanding, self._closed = False, True

    def now(self) -> float:
        return to_seconds(self._joints.header.stamp) if self._joints else 0.0

    def sleep(self, seconds: float) -> None:
        start = self.now()
        end = start + max(seconds, self.period) - self.period / 2
        if not self.physical:
            self._wake_times.publish(to_stamp(end))  # a simulator hurries on to this time
        while start <= self.now() < end and self.connected:  # the clock goes back if a simulator restarts
            self._pause()
        if self._closed or not self.connected:
            self._pause()

    def read(self) -> Reading:
        state, message = self._driver, self._joints
        assert message is not None
        stamp = to_seconds(message.header.stamp)
        tilt, tilt_stamp = self._tilt if self._tilt and self._tilt_is_fresh() else (None, stamp)
        return Reading(
            stamp,
            np.array(message.position),
            np.divide(message.effort, state.stalls),
            tilt,
            state.fault if self.connected else NO_DRIVER,
            state.moving or (self._sent not in ("", state.trajectory)),
            stamp - tilt_stamp if abs(stamp - tilt_stamp) < SAME_CLOCK else 0.0,
        )

    def send(self, times: ArrayLike, poses: ArrayLike) -> None:
        seconds, angles = checked(times, poses, self.limits)
        if self._closed:
            raise Closed(CLOSED)
        message = JointTrajectory(joint_names=joint_names(len(self.limits)))
        message.header.frame_id = self._sent = uuid.uuid4().hex[:8]
        message.points = [
            JointTrajectoryPoint(positions=pose, time_from_start=to_stamp(second, Duration))
            for second, pose in zip(seconds.tolist(), angles.tolist(), strict=True)
        ]
        self._trajectories.publish(message)

    def enable(self) -> None:
        end = time.monotonic() + SILENCE
        self.connect(SILENCE)
        while True:
            try:
                self._make_ready(self._torque, SetBool.Request(data=True))
                break
            except Halted as halted:  # the driver may hear the IMU a moment after this node does
                if halted.fault.kind != "imu" or time.monotonic() > end:
                    raise
                self.sleep(0.2)
        self._commanding = True

    def recover(self) -> None:
        if self.read().fault:
            self._make_ready(self._services["clear"], Trigger.Request())

    def stop(self) -> None:
        self._call(self._services["stop"], Trigger.Request())
        self._commanding = False
        self._wait(lambda: self._driver.state == "off")

    def carry_on(self) -> None:
        self._call(self._services["carry_on"], Trigger.Request())

    @property
    def _driver(self) -> DriverState:
        if self._state is None:
            raise Halted(NO_DRIVER)
        return self._state

    def _tilt_is_fresh(self) -> bool:
        return self._tilt is not None and time.monotonic() - self._tilt_at < SILENCE

    def _make_ready(self, client: Any, request: Any) -> None:
        self._wait(lambda: self._driver.state != "lowering")
        before = self._driver
        self._call(client, request)
        self._sent = ""
        self._wait(lambda: self._driver.fault is None or self._driver is not before)

    def _call(self, client: Any, request: Any) -> None:
        end = time.monotonic() + SILENCE
        while not client.service_is_ready() and time.monotonic() < end:
            self._pause()
        future = client.call_async(request)
        while not future.done():
            if time.monotonic() > end + SILENCE:
                client.remove_pending_request(future)
                raise Halted(NO_DRIVER)
            self._pause()
        if not future.result().success:
            status, _, message = future.result().message.partition(": ")
            raise Halted(Fault.from_status(status, message))

    def _wait(self, done: Callable[[], bool]) -> None:
        while not done():
            if not self.connected:
                raise Halted(NO_DRIVER)
            self.sleep(0.1)

    def _pause(self) -> None:
        if self._closed:
            raise Closed(CLOSED)
        with self._news:
            self._news.wait(0.05)

    def _state_callback(self, message: DiagnosticStatus) -> None:
        self._state = DriverState.from_message(message)

    def _joints_callback(self, message: JointState) -> None:
        self._joints, self._joints_at = message, time.monotonic()
        with self._news:
            self._news.notify_all()

    def _tilt_callback(self, message: Vector3Stamped) -> None:
        self._tilt = np.array([message.vector.x, message.vector.y]), to_seconds(message.header.stamp)
        self._tilt_at = time.monotonic()

    def _heartbeat_callback(self) -> None:
        if self._commanding:  # a restarted commander must not vouch for what its predecessor left standing
            self._heartbeats.publish(Empty())
