"""The driver over a real servo bus, on the wall's clock."""

import statistics
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from selfmodel_ros.errors import BadInput
from selfmodel_ros.robots.config import RobotConfig
from selfmodel_ros.robots.driver import Driver
from selfmodel_ros.robots.dynamixel.bus import DynamixelBus
from selfmodel_ros.robots.dynamixel.line import Line
from selfmodel_ros.robots.imu.fusion import TiltFilter
from selfmodel_ros.robots.imu.sensor import ImuError, ImuSource
from selfmodel_ros.robots.local import LocalRobot
from selfmodel_ros.robots.robot import Reading

PERIOD = 0.02  # s
HEADROOM = 1.25  # a period is at least this many usual ticks long
SHUTDOWN_SECONDS = 15.0  # the slowest joint from its furthest limit, with time to spare


def robot_clock(config: RobotConfig) -> Callable[[], float]:
    """Seconds since 1970, which never jump, and run fast only for an emulated robot."""
    start, wall = time.monotonic(), time.time()
    return lambda: wall + (time.monotonic() - start) * config.emulated_speed


def physical_driver(config: RobotConfig, clock: Callable[[], float]) -> tuple[Driver, DynamixelBus]:
    """Open the port, or raise BusError. Nothing is written to a servo."""
    if config.emulated_speed != 1 and Path(config.port).resolve().parent != Path("/dev/pts"):
        raise BadInput(f"{config.port} is no emulator, so emulated_speed would race the servos; remove it")
    line = Line(config.port, config.baud, config.series, config.timeout)
    bus = DynamixelBus(line, config.servos, config.safety.load, config.least_voltage, clock)
    speeds = np.array([servo.speed for servo in config.servos])
    safety = config.safety.for_speed(config.emulated_speed)
    return Driver(bus, clock, config.parts.limits, speeds, safety), bus


def shut_down(driver: Driver, bus: DynamixelBus) -> None:
    """Lower the robot and turn torque off; if the lowering fails, torque still goes off."""
    end = time.monotonic() + SHUTDOWN_SECONDS
    try:
        driver.stop()
        while driver.state == "lowering" and time.monotonic() < end:
            time.sleep(PERIOD)
            driver.tick()
    finally:
        with suppress(Exception):  # the error that brought us here says more
            driver.release()
        bus.line.close()


class PhysicalRobot(LocalRobot):
    """A real robot without ROS. After `begin` its driver ticks on a thread, while the caller thinks."""

    physical = True

    def __init__(self, config: RobotConfig, imu: ImuSource, clock: Callable[[], float]) -> None:
        driver, self.bus = physical_driver(config, clock)
        super().__init__(driver, PERIOD * config.emulated_speed)
        self.imu_problem = ""
        self._imu, self._calibration, self._filter = imu, config.imu.calibration, TiltFilter()
        self._speed = config.emulated_speed
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_ticking, daemon=True)
        self._crash: Exception | None = None

    def begin(self) -> None:
        self._thread.start()

    def tick(self) -> None:
        tilt = None
        try:
            force, turn = self._calibration.apply(*self._imu.read())
            tilt = self._filter.update(self.now(), force, turn)
        except ImuError as error:
            self.imu_problem = str(error)
        with self.lock:
            if tilt is not None:
                self.driver.tell_tilt(tilt)
            self.driver.heartbeat()
            self.driver.tick()

    def sleep(self, seconds: float) -> None:
        time.sleep(max(seconds / self._speed, PERIOD))

    def read(self) -> Reading:
        if self._crash:
            raise self._crash
        return super().read()

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join()
        if not self._crash:
            shut_down(self.driver, self.bus)

    def _keep_ticking(self) -> None:
        try:
            due = time.monotonic()
            # Even a slow bus leaves a pause, in which the caller can take the lock.
            while not self._closing.wait(max(due - time.monotonic(), 0.002)):
                due = time.monotonic() + PERIOD
                self.tick()
        except Exception as error:
            with self.lock:
                self._crash = error
                shut_down(self.driver, self.bus)


class Pace:
    """The loop's period: 20 ms, or as much longer as the bus needs."""

    def __init__(self) -> None:
        self.period = PERIOD
        self.rate = 0.0  # Hz achieved
        self.jitter = 0.0  # standard deviation of the intervals; s
        self.overruns = 0  # ticks that took longer than PERIOD
        self._starts: list[float] = []
        self._costs: list[float] = []

    def tell(self, start: float, end: float) -> bool:
        """Note a tick's times. Once a second the figures are renewed, and the answer is True."""
        self._starts.append(start)
        self._costs.append(end - start)
        self.overruns += end - start > PERIOD
        if start - self._starts[0] < 1.0:
            return False
        intervals = np.diff(self._starts)
        self.rate, self.jitter = float(1 / intervals.mean()), float(intervals.std())
        needed = HEADROOM * statistics.median(self._costs)
        if not 0.8 * self.period < needed < 1.1 * self.period:
            self.period = max(PERIOD, round(needed, 3))
        self._starts, self._costs = [start], []
        return True
