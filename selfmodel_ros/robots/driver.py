"""The one driver: it follows trajectories within the limits, and lowers the robot when anything is wrong."""

import math
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.parts import Array
from selfmodel_ros.robots.bus import Bus, BusError, BusLost, Sample
from selfmodel_ros.robots.fault import Fault, Halted
from selfmodel_ros.robots.robot import Reading
from selfmodel_ros.robots.trajectory import Trajectory, checked
from selfmodel_ros.robots.watch import Safety, Watch, silent_fault

# off: no goals are sent. ready: trajectories are followed. lowering: on the way to flat after a fault.
# lowered: flat and holding, until a passing fault is cleared.
State = Literal["off", "ready", "lowering", "lowered"]

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)  # the host must `stop` on each
LOWERING_SPEED = math.radians(60)
SETTLE_SECONDS = 0.4  # at flat before torque goes off: the servos lag behind their goals
RIGHTING_SECONDS = 2.0  # for a robot that leant too far to rock back
ASTRAY = math.radians(30)  # a limp joint may sag this far past its limit; further, its zero is in doubt
NOT_STARTED = Fault("stopped", "the robot has not been started; call `start`")
STOPPED = Fault("stopped", "the robot was stopped; call `start` to go on")


class Driver:
    """Call `tick` at the loop's rate, and everything else from the same thread."""

    def __init__(
        self, bus: Bus, clock: Callable[[], float], limits: Array, speeds: Array, safety: Safety
    ) -> None:
        self.bus, self.clock, self.limits, self.speeds = bus, clock, limits, speeds
        self.state: State = "off"
        self.fault: Fault | None = NOT_STARTED
        self.time = clock()  # of the last tick
        self.watch = Watch(len(limits), safety)
        self._nothing = Sample(np.full(len(limits), np.nan), np.full(len(limits), np.nan))
        self.sample = self._nothing
        self._flat = np.clip(0.0, *limits.T)
        self._goals = self._flat
        self._trajectory: Trajectory | None = None
        self._down_by = 0.0  # when the lowering ends
        self._released: set[int] = set()  # jammed joints

    def reading(self) -> Reading:
        tilt, moving = self.watch.tilt, self._trajectory is not None
        return Reading(self.time, self.sample.angles, self.sample.loads, tilt, self.fault, moving)

    def tell_tilt(self, tilt: Array) -> None:
        self.watch.tell_tilt(tilt)

    def heartbeat(self) -> None:
        self.watch.commanded = self.watch.now

    def send(self, times: ArrayLike, poses: ArrayLike) -> None:
        """A bad trajectory raises BadInput and changes nothing. After a fault, a good one is ignored."""
        seconds, angles = checked(times, poses, self.limits)
        if self.state == "ready":
            self.heartbeat()
            self._trajectory = Trajectory(self.watch.now, self._goals, seconds, angles, self.speeds)

    def tick(self) -> None:
        now = self.clock()
        self.watch.advance(now - self.time)
        self.time = now
        with self._minding_the_bus():
            self.sample = self.bus.read()
            self.watch.tell_servos(self.sample)
            if self.state != "off":
                self._guard()
                self._follow()

    def enable(self) -> None:
        """Forget any fault and turn torque on where the joints are, or raise Halted."""
        if self.state == "lowering":
            raise Halted(Fault("stopped", "the robot is still being lowered; try again in a moment"))
        if self.state != "ready":
            self._engage(sorted(set(range(len(self.limits))) - self.watch.gone))
        self.heartbeat()

    def clear(self) -> None:
        """Forget a passing fault once the robot is down. Any other raises Halted."""
        if self.state == "lowered":
            self._engage(sorted(self._released))
        if self.fault:
            raise Halted(self.fault)

    def stop(self, fault: Fault = STOPPED) -> None:
        """Lower the robot. Torque then goes off, unless the fault is a passing one."""
        with self._minding_the_bus():
            if self.state == "off":
                self._take_over(fault)
                return
            if self.fault is None or (self.fault.passing and not fault.passing):
                self.fault = fault
            if self.state != "lowering":
                self._lower()

    def release(self) -> None:
        """Torque off at once."""
        self.state, self._trajectory = "off", None
        if self.fault is None or self.fault == NOT_STARTED or self.fault.passing:
            self.fault = STOPPED
        with self._minding_the_bus():
            self.bus.release(range(len(self.limits)))

    def carry_on(self) -> list[int]:
        """Give up the servos that are silent now, and return their joints' numbers."""
        silent = self.watch.silent()
        if len(silent) + len(self.watch.gone) == len(self.limits):
            raise Halted(Fault("bus", "no servo answers at all; check the power and the first cable"))
        self.watch.gone.update(silent)
        self.bus.abandon(silent)
        if self.fault and self.fault.kind == "silent":
            self.fault = STOPPED
        return [joint + 1 for joint in silent]

    @contextmanager
    def _minding_the_bus(self) -> Iterator[None]:
        try:
            yield
        except BusError as error:
            if self.state != "off" and not isinstance(error, BusLost):
                with suppress(BusError):  # or they would hold on with nobody watching
                    self.bus.release(range(len(self.limits)))
            self.state, self.fault = "off", Fault("bus", str(error))
            self._trajectory, self.sample = None, self._nothing

    def _engage(self, joints: list[int]) -> None:
        with self._minding_the_bus():
            self.bus.prepare()
            sample = self.bus.read()
            self.watch.tell_servos(sample)
            unread = [joint for joint in joints if math.isnan(sample.angles[joint])]
            fault = silent_fault(unread) if unread else self.watch.unfit(sample)
            if fault is None and self.state == "off":
                fault = self._astray(joints, sample)
            if fault is None and self.watch.leaning():
                fault = Fault("tipped", "the robot has tipped over; set it upright and call `start`")
            if fault and self.state == "lowered":
                self.stop(fault)
            if fault:
                raise Halted(fault)
            self._hold(joints, sample)
            self.state, self.fault, self._released = "ready", None, set()
        if self.fault:
            raise Halted(self.fault)

    def _astray(self, joints: list[int], sample: Sample) -> Fault | None:
        for joint in joints:
            angle, (low, high) = sample.angles[joint], self.limits[joint]
            if not low - ASTRAY < angle < high + ASTRAY:
                fix = "move it nearer flat by hand; if it is flat already, run `selfmodel setup`"
                return Fault("servo", f"joint_{joint + 1} reads {math.degrees(angle):.0f}°; {fix}", joint + 1)
        return None

    def _hold(self, joints: list[int], sample: Sample) -> None:
        self._goals = self._goals.copy()
        self._goals[joints] = sample.angles[joints]
        try:
            self.bus.engage(joints, self._goals)
        except BusError:
            self.bus.release(joints)  # some may have come on, and nobody would watch them
            raise

    def _take_over(self, fault: Fault) -> None:
        """A killed driver or a lost bus may have left the robot standing."""
        if self.bus.holding():
            self.bus.prepare()
        sample = self.bus.read()
        holding = [joint for joint in self.bus.holding() if not math.isnan(sample.angles[joint])]
        if holding and not self._astray(holding, sample):
            self._hold(holding, sample)
            self.fault = STOPPED if fault.passing else fault
            self._lower()
        else:
            self.release()

    def _lower(self) -> None:
        speeds = np.minimum(self.speeds, LOWERING_SPEED)
        seconds = float((np.abs(self._goals - self._flat) / speeds).max())
        times, poses = np.array([seconds, seconds + SETTLE_SECONDS]), np.array([self._flat, self._flat])
        self._trajectory = Trajectory(self.watch.now, self._goals, times, poses, speeds)
        self.state, self._down_by = "lowering", self._trajectory.end

    def _guard(self) -> None:
        if jammed := [joint for joint in self.watch.jammed() if joint not in self._released]:
            self.bus.release(jammed)  # first, or lowering would fight it too
            self._released.update(jammed)
            number = jammed[0] + 1
            self.stop(Fault("overload", f"joint_{number} is overloaded; check what blocks it", number))
        if fault := self.watch.unfit(self.sample):
            self.stop(fault)
        elif self.state == "ready" and self.watch.leaning():
            self.stop(Fault("tilt", f"the robot leant more than {math.degrees(self.watch.safety.tilt):.0f}°"))
        elif self.watch.commander_is_silent() and (self._trajectory or (self._goals != self._flat).any()):
            self.stop(Fault("commander", "the commanding node fell silent; call `start` once it is back"))

    def _follow(self) -> None:
        if self._trajectory is not None:
            self._goals = self._trajectory.at(self.watch.now + 1e-9)
            if self.watch.now + 1e-9 >= self._trajectory.end:
                self._trajectory = None
        self.bus.write(self._goals)
        if self.state == "lowering" and self._trajectory is None:
            if not (self.fault and self.fault.passing):
                self.release()
            elif not self.watch.leaning() or self.watch.now > self._down_by + RIGHTING_SECONDS:
                self.state = "lowered"
