"""What the life cycle drives: the same robot in this process and over topics."""

import math
from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.robots.fault import Fault, Halted

ACTION_SPEED = math.radians(60)  # of the joint that has furthest to go; slow enough to be statics
SHORTEST_MOVE = 0.4  # s
STILL_SECONDS = 0.3  # a reading is the mean over this time
STILL_DRIFT = math.radians(0.1)  # between the two halves of that time, beyond what noise explains
STILL_SCATTER = math.radians(1.0)  # more than this is rocking, whatever its mean does
STILL_JOINTS = math.radians(0.7)  # two ticks of an AX servo's sensor
PATIENCE = 6.0  # s; then a robot that still moves gives no reading


@dataclass(frozen=True)
class Reading:
    """The newest of everything that the robot senses."""

    time: float  # s, on the robot's clock
    joints: Array  # (n,) rad; NaN for a servo that did not answer
    loads: Array  # (n,) signed share of the stall torque
    tilt: Array | None  # roll and pitch; None while the IMU is stale
    fault: Fault | None = None  # set from the moment that the driver gives up, until `recover` or `enable`
    moving: bool = False  # the last trajectory has yet to reach its end
    tilt_age: float = 0.0  # s by which the tilt is older than the joints


class Performer(Protocol):
    """All that identification and diagnosis need. A recording can be this much of a robot."""

    physical: bool

    @property
    def candidates(self) -> Array | None:
        """The only actions on offer, or None if any will do."""

    def perform(self, command: ArrayLike, phase: str = "identify") -> Trial: ...


class Robot(ABC):
    """Time passes only in `sleep`. On a fault the driver lowers the robot and ignores `send`."""

    physical: bool
    limits: Array  # (n, 2) lowest and highest command; rad
    speeds: Array  # (n,) rad/s
    period: float  # s between two readings
    candidates: Array | None = None

    @abstractmethod
    def now(self) -> float:
        """Seconds on the robot's clock, which may run faster than the wall's."""

    @abstractmethod
    def sleep(self, seconds: float) -> None:
        """Let at least one period pass."""

    @abstractmethod
    def read(self) -> Reading: ...

    @abstractmethod
    def send(self, times: ArrayLike, poses: ArrayLike) -> None:
        """Replace the motion by straight lines from the present goal through (k, n) poses, reached (k,)
        seconds from now. A line that is too fast takes longer. A bad trajectory raises BadInput."""

    @abstractmethod
    def enable(self) -> None:
        """The operator's go-ahead: forget any fault and turn torque on, or raise Halted."""

    @abstractmethod
    def recover(self) -> None:
        """Wait until the robot is down and forget a passing fault. Any other raises Halted."""

    @abstractmethod
    def stop(self) -> None:
        """Lower the robot and turn torque off."""

    @abstractmethod
    def carry_on(self) -> None:
        """The operator's word that the servos now silent are gone for good. `enable` may follow."""

    @property
    def flat(self) -> Array:
        return np.clip(0.0, *self.limits.T)

    def move(self, pose: ArrayLike) -> Fault | None:
        """Go gently to a pose, all joints arriving together, unless a fault ends it."""
        goal = np.asarray(pose, dtype=float)
        distance = np.nan_to_num(np.abs(goal - self.read().joints))
        seconds = max(SHORTEST_MOVE, float((distance / np.minimum(self.speeds, ACTION_SPEED)).max()))
        self.send([seconds], [goal])
        end = self.now() + seconds
        while (reading := self.read()).moving and not reading.fault:
            self.sleep(min(end - self.now(), 0.2))
        return reading.fault

    def perform(self, command: ArrayLike, phase: str = "identify") -> Trial:
        """Move from flat, wait until still, average, and return to flat.

        A fault gives a trial without a tilt. If it needs the operator, the next call raises Halted.
        """
        self.recover()
        goal = np.asarray(command, dtype=float)
        if np.nan_to_num(np.abs(self.read().joints - self.flat)).max() > math.radians(15):
            self.move(self.flat)  # after a walk, say: the path picks the resting face
            self.recover()
        trial = self._measure(goal, phase)
        if not self.read().fault:
            self.move(self.flat)
        if (fault := self.read().fault) and fault.passing:
            try:
                self.recover()
            except Halted:
                return trial  # it must reach the log first; the next call raises again
        return trial

    def _measure(self, goal: Array, phase: str) -> Trial:
        command = tuple(goal.tolist())
        fault = self.move(goal)
        window: deque[Reading] = deque()
        deadline = self.now() + PATIENCE
        while fault is None:
            self.sleep(self.period)
            reading = self.read()
            fault = reading.fault
            if fault or reading.tilt is None or (window and reading.tilt is window[-1].tilt):
                continue  # a sensor that has just died would look perfectly still
            window.append(reading)
            while len(window) > 6 and window[1].time <= reading.time - STILL_SECONDS + 1e-6:
                window.popleft()
            if _is_still(window):
                roll, pitch = np.mean([each.tilt for each in window], axis=0).tolist()  # type: ignore[arg-type]
                return Trial(command, (roll, pitch), _mean_joints(window), phase)
            if reading.time > deadline:
                fault = Fault("restless", f"the robot did not come to rest within {PATIENCE:g} s")
        return Trial(command, None, None, phase, fault.status)


def _is_still(window: deque[Reading]) -> bool:
    if len(window) < 6 or window[-1].time - window[0].time < STILL_SECONDS - 1e-6:
        return False
    tilts = np.array([reading.tilt for reading in window])
    half = len(tilts) // 2
    drift = np.abs(tilts[:half].mean(axis=0) - tilts[half:].mean(axis=0))
    noise = np.diff(tilts, 2, axis=0).std(axis=0) / math.sqrt(6)  # second differences ignore smooth motion
    scatter = tilts.std(axis=0)
    travel = np.nan_to_num(np.abs(window[-1].joints - window[0].joints))
    return bool(
        (drift <= STILL_DRIFT + 2 * noise / math.sqrt(half)).all()
        and (scatter <= np.minimum(STILL_SCATTER, STILL_DRIFT + 3 * noise)).all()
        and travel.max() <= STILL_JOINTS
    )


def _mean_joints(window: deque[Reading]) -> tuple[float, ...]:
    """NaN only for a servo that never answered."""
    joints = np.array([reading.joints for reading in window])
    answers = np.isfinite(joints).sum(axis=0)
    return tuple(np.where(answers, np.nansum(joints, axis=0) / np.maximum(answers, 1), np.nan).tolist())
