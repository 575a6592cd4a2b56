"""The limits of safe running, and the watch that is kept on them."""

import math
from dataclasses import dataclass, replace

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.tilt import ABORT_TILT
from selfmodel_ros.robots.bus import Sample
from selfmodel_ros.robots.fault import Fault


@dataclass(frozen=True)
class Safety:
    """Times are in seconds on the driver's clock."""

    tilt: float = ABORT_TILT  # rad
    load: float = 0.95  # share of the stall torque
    load_seconds: float = 0.5  # a start or a footfall may pass the load limit for this long
    servo_seconds: float = 0.5  # of silence
    imu_seconds: float = 0.5
    commander_seconds: float = 2.0
    longest_step: float = 0.1  # a late tick delays the motion, so that the goals never jump

    def for_speed(self, speed: float) -> "Safety":
        """For a clock that runs `speed` times too fast: other processes answer no sooner for that."""
        names = ("servo_seconds", "imu_seconds", "commander_seconds", "longest_step")
        return replace(self, **{name: getattr(self, name) * max(speed, 1.0) for name in names})


class Watch:
    """Remembers when each thing was last known to be well.

    Its clock stands still while the driver itself is held up, so that others are not blamed for that.
    """

    def __init__(self, count: int, safety: Safety) -> None:
        self.safety = safety
        self.gone: set[int] = set()  # joints that the operator has given up
        self.now = self.commanded = 0.0
        self._answered = [0.0] * count
        self._unloaded = [0.0] * count
        self._tilt: Array | None = None
        self._tilt_time = -math.inf

    def advance(self, seconds: float) -> None:
        self.now += min(seconds, self.safety.longest_step)

    def tell_servos(self, sample: Sample) -> None:
        for joint, (angle, load) in enumerate(
            zip(sample.angles.tolist(), sample.loads.tolist(), strict=True)
        ):
            if not math.isnan(angle):
                self._answered[joint] = self.now
                if abs(load) < self.safety.load:
                    self._unloaded[joint] = self.now

    def tell_tilt(self, tilt: Array) -> None:
        if math.isfinite(tilt[0] + tilt[1]):
            self._tilt, self._tilt_time = np.asarray(tilt), self.now

    @property
    def tilt(self) -> Array | None:
        return self._tilt if self.now - self._tilt_time <= self.safety.imu_seconds else None

    def leaning(self) -> bool:
        tilt = self.tilt
        return tilt is not None and math.cos(tilt[0]) * math.cos(tilt[1]) < math.cos(self.safety.tilt)

    def silent(self) -> list[int]:
        limit = self.now - self.safety.servo_seconds
        return [joint for joint, time in enumerate(self._answered) if time < limit and joint not in self.gone]

    def jammed(self) -> list[int]:
        """Joints whose every answer has been an overload for too long."""
        now, limit = self.now, self.now - self.safety.load_seconds
        return [
            joint
            for joint, time in enumerate(self._unloaded)
            if time < limit and self._answered[joint] == now
        ]

    def unfit(self, sample: Sample) -> Fault | None:
        """What forbids torque, whatever the action."""
        if sample.troubles:
            return sample.troubles[0]
        if silent := self.silent():
            return silent_fault(silent)
        if self.tilt is None:
            return Fault("imu", "no tilt arrives; check the imu node and the sensor's wiring")
        return None

    def commander_is_silent(self) -> bool:
        return self.now - self.commanded > self.safety.commander_seconds


def silent_fault(joints: list[int]) -> Fault:
    names = ", ".join(f"joint_{joint + 1}" for joint in joints)
    fix = "check the cable, or call the driver's `carry_on` service to go on without"
    return Fault("silent", f"no answer from {names}; {fix}", joints[0] + 1)
