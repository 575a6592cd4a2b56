"""The `motor_driver` node: the driver over Dynamixel servos. Torque stays off until it is asked for."""

import math
import sys
import time
from dataclasses import replace

from diagnostic_msgs.msg import DiagnosticStatus

from selfmodel_ros.nodes.driver_node import DriverNode
from selfmodel_ros.nodes.shell import ERROR, OK, WARN, run_node
from selfmodel_ros.robots.bus import BusError
from selfmodel_ros.robots.config import load_config
from selfmodel_ros.robots.fault import Fault, Halted
from selfmodel_ros.robots.physical import PERIOD, Pace, physical_driver, robot_clock, shut_down

SLOW_FIX = "`selfmodel doctor` may tell why"


class MotorDriver(DriverNode):
    physical, period = True, PERIOD

    def __init__(self) -> None:
        super().__init__("motor_driver")
        config = load_config(self.parameter("config", "", "the robot's configuration; empty for the user's"))
        port = self.parameter("port", "", "the serial port; empty for the configuration's")
        driver, self.bus = physical_driver(replace(config, port=port or config.port), robot_clock(config))
        self._pace, self._speed = Pace(), config.emulated_speed
        self.period = PERIOD * self._speed
        self.serve(driver)
        self._timer = self.create_timer(PERIOD, self._timer_callback)

    def reboot(self) -> None:
        try:
            self.bus.reboot()
        except BusError as error:
            raise Halted(Fault("bus", str(error))) from None

    def close(self) -> None:
        shut_down(self.driver, self.bus)
        self.announce()

    def diagnose(self) -> list[DiagnosticStatus]:
        servos = [self._servo_status(joint) for joint in range(len(self.bus.servos))]
        return [*super().diagnose(), self._bus_status(), *servos]

    def _timer_callback(self) -> None:
        start, before = time.monotonic(), self._pace.period
        self.tick()
        if self._pace.tell(start, time.monotonic()) and self._pace.period != before:
            self._timer.timer_period_ns = round(self._pace.period * 1e9)
            self.period = self._pace.period * self._speed
            if self._pace.period > before:
                slow = f"ticks overrun 20 ms, so the loop runs at {1 / self._pace.period:.0f} Hz, not 50"
                self.get_logger().warning(f"{slow}; {SLOW_FIX}", throttle_duration_sec=60.0)

    def _bus_status(self) -> DiagnosticStatus:
        pace, line = self._pace, self.bus.line
        values = {
            "rate (Hz)": round(pace.rate, 1),
            "jitter (ms)": round(1000 * pace.jitter, 2),
            "overruns": pace.overruns,
            "corrupt replies": line.corrupt,
        }
        if not line.is_open:
            return self.status("bus", ERROR, f"{line.path} is lost; trying to open it again", values)
        if pace.period > PERIOD:
            return self.status("bus", WARN, f"ticks overrun 20 ms: {pace.rate:.0f} Hz; {SLOW_FIX}", values)
        return self.status("bus", OK, f"{line.path} at {line.baud} baud", values)

    def _servo_status(self, joint: int) -> DiagnosticStatus:
        servo, health, sample = self.bus.servos[joint], self.bus.health[joint], self.driver.sample
        if joint in self.driver.watch.gone:
            level, message = WARN, "given up by the operator"
        elif joint in self.driver.watch.silent():
            level, message = ERROR, "does not answer; check its cable"
        elif trouble := health.trouble():
            level, message = ERROR, trouble.message
        else:
            level, message = OK, servo.model.name
        values = {
            "id": servo.id,
            "angle (deg)": round(math.degrees(sample.angles[joint]), 1),
            "load (share of stall)": round(float(sample.loads[joint]), 2),
            "voltage (V)": health.voltage,
            "temperature (C)": health.temperature,
            "missed readings": health.missed,
        }
        return self.status(f"joint_{joint + 1}", level, message, values)


def main() -> int:
    return run_node(MotorDriver)


if __name__ == "__main__":
    sys.exit(main())
