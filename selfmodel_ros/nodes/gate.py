"""The operator of the `exploration` node: its log, its /diagnostics, and the `start` service."""

import math
import threading
import time
from typing import TYPE_CHECKING

from diagnostic_msgs.msg import DiagnosticStatus
from std_srvs.srv import Trigger

from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import BadInput
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.nodes.driver_state import DriverState
from selfmodel_ros.nodes.shell import ERROR, LATCHED, OK, WARN
from selfmodel_ros.nodes.topic_robot import CLOSED, Closed, TopicRobot
from selfmodel_ros.nodes.worker import WorkerNode
from selfmodel_ros.robots.driver import STOPPED
from selfmodel_ros.robots.fault import Halted
from selfmodel_ros.runs.operator import Operator
from selfmodel_ros.runs.words import progress_text, trial_text

if TYPE_CHECKING:
    from selfmodel_ros.modeling.diagnosis.noticing import Noticer

EARLY_START = 30.0  # s for which a `start` that came while the nodes were still coming up stays good


class Gate(Operator):
    """Only this turns torque on. For a physical robot, each time takes a `start`, or the one autostart."""

    def __init__(
        self, node: WorkerNode, robot: TopicRobot, physical: bool, autostart: bool, confirm: bool
    ) -> None:
        self._node, self._robot, self._physical, self._confirm = node, robot, physical, confirm
        self._good_until = math.inf if autostart and not confirm else -math.inf  # of an unused go-ahead
        self._news = threading.Condition()
        self._awaited = ""  # the step that waits for `start`
        self._begun = self._has_torque = False
        self._activity, self._alarm, self._rows = "starting", "", 0
        self._noticer: Noticer | None = None
        self._driver: DriverState | None = None
        node.create_service(Trigger, "start", self._start_callback)
        node.create_subscription(DiagnosticStatus, "driver_state", self._driver_callback, LATCHED)

    def statuses(self) -> list[DiagnosticStatus]:
        level, text = (
            (WARN, f"waiting for `start` to {self._awaited}") if self._awaited else (OK, self._activity)
        )
        statuses = [self._node.status("run", level, text, {"trials": self._rows})]
        if self._noticer is not None:
            level, text = (ERROR, self._alarm) if self._alarm else (OK, "moves as its model predicts")
            statuses.append(
                self._node.status("body", level, text, {"surprise": round(self._noticer.surprise, 3)})
            )
        return statuses

    def doing(self, activity: str) -> None:
        self._activity = activity

    def say(self, text: str) -> None:
        self._node.say(text)

    conclude = say

    def tried(self, number: int, trial: Trial) -> None:
        self._rows = number
        self.say(trial_text(number, trial))

    def believed(self, belief: Belief) -> None:
        if belief.actions:
            self.say(f"           {progress_text(belief)}")

    def watching(self, noticer: "Noticer") -> None:
        self._noticer = noticer

    def alarmed(self, alarm: str) -> None:
        self._alarm = alarm
        if alarm:
            self._node.get_logger().warning(f"Noticed: {alarm}")
        self._node.publish_diagnostics()

    def permit(self, step: str) -> None:
        if not self._has_torque:
            self._turn_on(step, ask=self._physical or self._confirm or not self._begun)
        elif (fault := self._robot.read().fault) and not fault.passing:
            self.revive(Halted(fault), step)
        elif self._confirm:
            self._await_start(step)

    def pause(self) -> None:
        if self._physical and (self._has_torque or (self._driver and self._driver.state != "off")):
            self.rest()

    def revive(self, halted: Halted, step: str = "go on") -> None:
        if isinstance(halted, Closed) or self._node.closing.is_set():
            raise Closed(CLOSED)
        self._node.get_logger().warning(str(halted))
        # A simulator is started again unasked, unless a person stopped it.
        self._turn_on(step, ask=self._physical or self._confirm or halted.fault == STOPPED)

    def rest(self) -> None:
        """Lower the robot and turn torque off."""
        self._has_torque = False
        try:
            self._robot.stop()
        except Closed:
            raise
        except Halted as halted:  # a driver that is gone has nothing to stop
            self._node.get_logger().warning(str(halted))

    def _turn_on(self, step: str, ask: bool) -> None:
        self._has_torque = False
        while not self._has_torque:
            self._activity = "waiting for the driver and the IMU"
            self._robot.connect()
            if ask:
                self._await_start(step)
            try:
                self._robot.enable()
                self._has_torque = True
            except Closed:
                raise
            except Halted as halted:
                self._node.get_logger().error(str(halted))
                ask = self._physical
                self._node.closing.wait(0.0 if ask else 1.0)

    def _await_start(self, step: str) -> None:
        self._awaited = step
        if time.monotonic() > self._good_until:
            name = self._node.resolve_service_name("start")
            calls = f"`ros2 service call {name} std_srvs/srv/Trigger` or `selfmodel call {name}`"
            self._node.get_logger().warning(f"To {step}, keep clear of the robot and run {calls}")
            self._node.publish_diagnostics()
        with self._news:
            while time.monotonic() > self._good_until:
                if self._node.closing.is_set():
                    raise Closed(CLOSED)
                self._news.wait(0.2)
            self._begun, self._awaited, self._good_until = True, "", -math.inf

    def _start_callback(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        # A call that nothing waits for is refused: kept, it would undo the next fault or `stop`.
        with self._news:
            response.success = bool(self._awaited) or not self._begun
            response.message = f"nothing waits for `start`; the node is {self._activity}"
            if response.success:
                response.message = f"going to {self._awaited or 'begin'}"
                self._good_until = max(self._good_until, time.monotonic() + EARLY_START)
                self._news.notify()
        return response

    def _driver_callback(self, message: DiagnosticStatus) -> None:
        before, self._driver = self._driver, DriverState.from_message(message)
        if before and before.fault != self._driver.fault == STOPPED:
            with self._news:
                self._good_until = -math.inf  # `stop` also withdraws a go-ahead that is yet to be used
        # A simulation starts by itself and takes risks, so it must never reach a real robot.
        if self._driver.physical != self._physical:
            found, fix = (
                ("simulated", "leave out config") if self._physical else ("physical", "give its config")
            )
            raise BadInput(f"the driver in this namespace is {found}; {fix}, or use another namespace")
