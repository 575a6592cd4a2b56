"""The topics and services that the simulated and the physical driver have in common."""

from collections.abc import Callable
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Vector3Stamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Empty
from std_srvs.srv import SetBool, Trigger
from trajectory_msgs.msg import JointTrajectory

from selfmodel_ros.body.parts import joint_names
from selfmodel_ros.errors import BadInput
from selfmodel_ros.nodes.driver_state import DriverState
from selfmodel_ros.nodes.shell import LATCHED, OK, ShellNode, to_seconds, to_stamp
from selfmodel_ros.robots.driver import STOPPED, Driver
from selfmodel_ros.robots.fault import Fault, Halted

LOWERING = "lowering the robot; torque then goes off"


class DriverNode(ShellNode):
    """A subclass makes its driver, calls `serve`, and then calls `tick` every period."""

    physical: bool
    period: float

    def serve(self, driver: Driver) -> None:
        self.driver = driver
        self._names = joint_names(len(driver.limits))
        self._limits, self._speeds = driver.limits.tolist(), driver.speeds.tolist()
        self._trajectory = ""
        self._refused = 0
        self._announced: DriverState | None = None
        self._joint_states = self.create_publisher(JointState, "joint_states", 10)
        self._states = self.create_publisher(DiagnosticStatus, "driver_state", LATCHED)
        self.create_subscription(JointTrajectory, "joint_trajectory", self._trajectory_callback, 1)
        self.create_subscription(Vector3Stamped, "tilt", self.tilt_callback, 1)
        self.create_subscription(Empty, "heartbeat", lambda _: driver.heartbeat(), 1)
        self.offer("stop", self._stop)
        self.offer("clear", driver.clear)
        self.offer("reboot", self._reboot)
        self.offer("carry_on", self._carry_on)
        self.create_service(SetBool, "torque", self._torque_callback)
        self.announce()

    def offer(self, name: str, action: Callable[[], str | None]) -> None:
        self.create_service(Trigger, name, lambda _, response: self._answer(action, response))

    def tick(self) -> None:
        self.driver.tick()
        sample = self.driver.sample
        torques = sample.loads * self.driver.bus.stalls
        message = JointState(name=self._names, position=sample.angles.tolist(), effort=torques.tolist())
        message.header.stamp = to_stamp(self.stamp())
        self.announce()
        self._joint_states.publish(message)

    def stamp(self) -> float:
        """The time of the last tick, as other nodes see it."""
        return self.driver.time

    def reboot(self) -> None:
        """Clear the servos' own alarms; torque is off."""

    def announce(self) -> None:
        driver, before = self.driver, self._announced
        state = DriverState(
            driver.state,
            driver.fault,
            driver.reading().moving,
            self._trajectory,
            self.physical,
            self.period,
            self._limits,
            self._speeds,
            driver.bus.stalls.tolist(),
        )
        if state == before:
            return
        self._announced = state
        self._states.publish(state.to_message())
        if before and state.fault != before.fault:
            if state.fault == STOPPED:
                self.get_logger().info("torque is off" if state.state == "off" else LOWERING)
            elif state.level != OK:
                self.get_logger().warning(state.summary)
            self.publish_diagnostics()

    def diagnose(self) -> list[DiagnosticStatus]:
        state = self._announced
        assert state is not None
        values = {"state": state.state, "refused trajectories": self._refused}
        return [self.status("driver", state.level, state.summary, values)]

    def tilt_callback(self, message: Vector3Stamped) -> None:
        self.driver.tell_tilt(np.array([message.vector.x, message.vector.y]))

    def _trajectory_callback(self, message: JointTrajectory) -> None:
        self._trajectory = message.header.frame_id
        names = list(message.joint_names)
        try:
            if sorted(names) != sorted(self._names):
                raise BadInput(f"it names {names}; name each of joint_1 to joint_{len(self._names)} once")
            if any(len(point.positions) != len(names) for point in message.points):
                raise BadInput(f"every point needs {len(names)} positions")
            columns = [names.index(name) for name in self._names]
            self.driver.send(
                [to_seconds(point.time_from_start) for point in message.points],
                [[point.positions[column] for column in columns] for point in message.points],
            )
            if self.driver.state == "off":
                text = "ignored a trajectory, since torque is off; call `start`"
                self.get_logger().warning(text, throttle_duration_sec=5.0)
        except BadInput as error:
            self._refused += 1
            self.get_logger().error(f"refused a trajectory: {error}", throttle_duration_sec=1.0)
            if self._trajectory and self.driver.state == "ready":  # its sender waits for the outcome
                self.driver.stop(Fault("refused", f"the driver refused a trajectory: {error}"))
        self.announce()

    def _torque_callback(self, request: SetBool.Request, response: SetBool.Response) -> Any:
        return self._answer(self.driver.enable if request.data else self.driver.release, response)

    def _stop(self) -> str:
        self.driver.stop()
        return LOWERING

    def _reboot(self) -> str:
        if self.driver.state != "off":
            raise Halted(Fault("refused", "a reboot would drop the robot; call `stop` first"))
        self.reboot()
        return "rebooted; call `start` to go on"

    def _carry_on(self) -> str:
        gone = ", ".join(self._names[number - 1] for number in self.driver.carry_on())
        return f"going on without {gone}; call `start`" if gone else "every servo answers"

    def _answer(self, action: Callable[[], str | None], response: Any) -> Any:
        try:
            response.success, response.message = True, action() or ""
        except Halted as halted:
            response.success, response.message = False, f"{halted.fault.status}: {halted}"
        self.announce()
        return response
