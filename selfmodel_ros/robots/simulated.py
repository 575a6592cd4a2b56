"""The driver over PyBullet, on simulated time."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from selfmodel_ros.body.damage import Damage, damaged
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.samples import as_built
from selfmodel_ros.body.tilt import up_from_tilt
from selfmodel_ros.physics.world import World
from selfmodel_ros.robots.bus import Sample
from selfmodel_ros.robots.driver import Driver
from selfmodel_ros.robots.fault import Fault
from selfmodel_ros.robots.local import LocalRobot
from selfmodel_ros.robots.watch import Safety

PERIOD = 0.02  # s
STEPS = 5  # of the physics in a period
TILT_NOISE = math.radians(0.2)


class SimulatedBus:
    """Each servo reads its own shaft, and a lost part's servo follows its goals unless it is `silent`."""

    def __init__(self, body: Body, rng: np.random.Generator, tilt_noise: float = TILT_NOISE) -> None:
        self.world = World(body, time_step=PERIOD / STEPS)
        self.silent: set[int] = set()
        self._rng, self._tilt_noise = rng, tilt_noise
        self._tilt_error = rng.normal(0, tilt_noise, 2)
        self._goals = np.zeros(len(body))
        self._engaged = np.ones(len(body), dtype=bool)
        self._sound_zeros = [0.0] * len(body)
        self._righted: Fault | None = None
        self._up = up_from_tilt(self.world.tilt())
        self._note_faults()

    def read(self) -> Sample:
        angles, _, torques = self.world.joints()
        for joint in self._lost:
            angles[joint], torques[joint] = self._goals[joint], 0.0
        for joint, angle in self._stuck.items():
            angles[joint] = angle
        for joint in self.silent:
            angles[joint] = torques[joint] = math.nan
        return Sample(angles, torques / self.stalls)

    def write(self, goals: Array) -> None:
        if goals is not self._goals:
            self._goals = goals
            self.world.set_targets(goals)
            # A new error for each pose, since a real robot's scatter does not average out while it holds one.
            self._tilt_error = self._rng.normal(0, self._tilt_noise, 2)

    def prepare(self) -> None:
        """Nothing is stored in these servos."""

    def engage(self, joints: Sequence[int], angles: Array) -> None:
        self.write(angles)
        self._power(joints, True)

    def release(self, joints: Sequence[int]) -> None:
        self._power(joints, False)

    def holding(self) -> list[int]:
        return np.flatnonzero(self._engaged).tolist()

    def abandon(self, joints: Sequence[int]) -> None:
        self._power(joints, False)

    def advance(self, fault: Fault | None) -> None:
        """Let a period pass. A robot that leant too far is set upright once it is flat."""
        self.world.step(STEPS)
        if fault and fault.kind == "tilt" and fault is not self._righted and not self._goals.any():
            self._righted = fault
            self.set_upright()

    def tilt(self) -> Array:
        return self.world.tilt() + self._tilt_error

    def imu(self) -> tuple[Array, Array]:
        """Specific force and turn, as means over the last period: single samples would alias footfalls."""
        force, turn = self.world.imu()
        before, self._up = self._up, up_from_tilt(self.world.tilt())
        middle = (before + self._up) / 2
        return force, np.cross(self._up, before) / PERIOD + middle * (middle @ turn)

    def damage(self, fault: str | Damage, silent: bool = False) -> None:
        """With `silent`, the servos of lost parts are torn off with them."""
        self.world.swap(damaged(self.world.body, fault))
        self._note_faults()
        if silent:
            self.silent.update(self._lost)

    def set_upright(self) -> None:
        self.world.reset(self._goals)
        self.world.set_torque(self._engaged)
        self.world.advance(0.6)

    def _power(self, joints: Sequence[int], on: bool) -> None:
        self._engaged[list(joints)] = on
        self.world.set_torque(self._engaged)

    def _note_faults(self) -> None:
        body = self.world.body
        self.stalls = np.array([part.torque for part in body.parts])
        self._lost = [number - 1 for number in body.lost]
        self._stuck = {}
        for at, joint in enumerate(body.joints):
            if joint.state == "stuck":
                self._stuck[at] = joint.direction * (joint.zero - self._sound_zeros[at])
            else:
                self._sound_zeros[at] = joint.zero


def simulated_driver(bus: SimulatedBus, safety: Safety) -> Driver:
    """The robot has settled by the time that its clock starts."""
    world, body = bus.world, bus.world.body
    bus.set_upright()
    start = world.time
    speeds = np.array([part.speed for part in body.parts])
    return Driver(bus, lambda: world.time - start, body.limits, speeds, safety)


class SimulatedRobot(LocalRobot):
    physical = False

    def __init__(self, bus: SimulatedBus) -> None:
        super().__init__(simulated_driver(bus, Safety()), PERIOD)
        self.bus, self.world = bus, bus.world
        self.damage = bus.damage
        self.sleep(PERIOD)
        self.enable()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def body(self) -> Body:
        """The truth, with its errors and damage: for scoring only."""
        return self.world.body

    def sleep(self, seconds: float) -> None:
        for _ in range(max(1, round(seconds / self.period))):
            self.advance()
            self.driver.heartbeat()
            self.driver.tick()

    def advance(self) -> None:
        """Let one period pass, and tell the driver the tilt."""
        self.bus.advance(self.driver.fault)
        self.driver.tell_tilt(self.bus.tilt())

    def close(self) -> None:
        self.world.close()


def simulated_robot(body: Body, seed: int = 0, **errors: float) -> SimulatedRobot:
    """A robot built to this design, ready to move; `errors` are those of `simulated_bus`."""
    return SimulatedRobot(simulated_bus(body, seed, **errors))


def simulated_bus(body: Body, seed: int, tilt_noise: float = TILT_NOISE, **errors: float) -> SimulatedBus:
    """`tilt_noise`, and `mass_error` and `joint_offset` as in `as_built`, are standard deviations."""
    rng = np.random.default_rng([seed, 7])  # apart from the stream of an estimator with the same seed
    return SimulatedBus(as_built(body, rng, **errors), rng, tilt_noise)
