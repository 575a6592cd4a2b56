"""A robot whose driver runs in this process, one tick for each period slept."""

from abc import abstractmethod

from numpy.typing import ArrayLike

from selfmodel_ros.robots.driver import Driver
from selfmodel_ros.robots.robot import Reading, Robot


class LocalRobot(Robot):
    def __init__(self, driver: Driver, period: float) -> None:
        self.driver, self.period = driver, period
        self.limits, self.speeds = driver.limits, driver.speeds

    @abstractmethod
    def advance(self) -> None:
        """Let one period pass, and tell the driver the tilt."""

    def now(self) -> float:
        return self.driver.clock()

    def sleep(self, seconds: float) -> None:
        for _ in range(max(1, round(seconds / self.period))):
            self.advance()
            self.driver.heartbeat()
            self.driver.tick()

    def read(self) -> Reading:
        return self.driver.reading()

    def send(self, times: ArrayLike, poses: ArrayLike) -> None:
        self.driver.send(times, poses)

    def enable(self) -> None:
        self._finish_lowering()
        self.driver.enable()

    def recover(self) -> None:
        self._finish_lowering()
        self.driver.clear()

    def stop(self) -> None:
        self.driver.stop()
        self._finish_lowering()

    def carry_on(self) -> None:
        self.driver.carry_on()

    def _finish_lowering(self) -> None:
        while self.driver.state == "lowering":
            self.sleep(self.period)
