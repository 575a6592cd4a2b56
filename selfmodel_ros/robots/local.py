"""A robot whose driver runs in this process."""

import threading

from numpy.typing import ArrayLike

from selfmodel_ros.robots.driver import Driver
from selfmodel_ros.robots.robot import Reading, Robot


class LocalRobot(Robot):
    """A subclass ticks the driver: in `sleep`, or on a thread that holds `lock` meanwhile."""

    def __init__(self, driver: Driver, period: float) -> None:
        self.driver, self.period = driver, period
        self.limits, self.speeds = driver.limits, driver.speeds
        self.lock = threading.Lock()

    def now(self) -> float:
        return self.driver.clock()

    def read(self) -> Reading:
        with self.lock:
            return self.driver.reading()

    def send(self, times: ArrayLike, poses: ArrayLike) -> None:
        with self.lock:
            self.driver.send(times, poses)

    def enable(self) -> None:
        self._finish_lowering()
        with self.lock:
            self.driver.enable()

    def recover(self) -> None:
        self._finish_lowering()
        with self.lock:
            self.driver.clear()

    def stop(self) -> None:
        with self.lock:
            self.driver.stop()
        self._finish_lowering()

    def carry_on(self) -> None:
        with self.lock:
            self.driver.carry_on()

    def _finish_lowering(self) -> None:
        while self.driver.state == "lowering":
            self.sleep(self.period)
