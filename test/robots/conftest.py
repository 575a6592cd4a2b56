"""The real driver, SDK and IMU code against the emulator, on a clock that only the test advances."""

import math
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.robots.emulation.emulator import Emulator
from selfmodel_ros.robots.imu.chips import CHIPS
from selfmodel_ros.robots.imu.sensor import Sensor
from selfmodel_ros.robots.physical import PERIOD, PhysicalRobot


class SteppedRobot(PhysicalRobot):
    """A reply has a second to come, for a busy computer. A test with silent servos allows less."""

    def __init__(self, emulator, timeout=1.0, **changes):
        self.emulator, self.servos = emulator, emulator.servos
        self.config = replace(emulator.config(""), timeout=timeout, **changes)
        self.sensor = Sensor(CHIPS[emulator.chip_name], emulator.i2c, emulator.chip.address)
        super().__init__(self.config, self.sensor, emulator.clock)

    def sleep(self, seconds):
        for _ in range(max(1, round(seconds / PERIOD))):
            self.emulator.step()
            self.tick()
        self.emulator.catch_up()

    def until(self, condition, seconds=5.0):
        end = self.now() + seconds
        while not condition():
            assert self.now() < end, "waited in vain"
            self.sleep(PERIOD)

    def start(self):
        self.sleep(0.1)
        self.enable()
        return self

    def stand(self):
        assert self.start().move(np.full(len(self.servos), math.radians(-25))) is None
        return self

    def walk(self):
        """In the middle of a long cycle."""
        pose = np.radians(np.resize([-30, -15], len(self.servos)))
        self.start().send(0.3 * np.arange(1, 101), [pose, pose[::-1]] * 50)
        self.sleep(0.4)
        return self

    def torques(self):
        return [servo["torque"] for servo in self.servos]

    def goals(self):
        """The last goal that each servo was given, as a command in degrees."""
        pairs = zip(self.config.servos, self.servos, strict=True)
        return np.degrees([servo.command(emulated["goal"]) for servo, emulated in pairs])

    def ends_lowered(self, kind, but=()):
        """The fault of this kind, once every joint but these has been brought flat and let go."""
        self.until(lambda: self.driver.state == "off")
        others = [joint for joint in range(len(self.servos)) if joint not in but]
        assert self.read().fault.kind == kind
        assert np.abs(self.goals()[others]).max() < 0.3
        assert not any(self.torques()[joint] for joint in others)
        return self.read().fault

    def kill(self):
        self.bus.line.close()
        self.sensor.close()


@pytest.fixture
def emulate():
    with ExitStack() as stack:
        yield lambda model="XM430-W350", body="starfish", speed=0, **options: stack.enter_context(
            Emulator(load_body(body) if isinstance(body, str) else body, model, speed=speed, **options)
        )


@pytest.fixture
def drive(emulate):
    """A driver for this emulator, or for a new starfish with this model of servo."""
    with ExitStack() as stack:

        def make(emulator="XM430-W350", **options):
            robot = SteppedRobot(emulate(emulator) if isinstance(emulator, str) else emulator, **options)
            stack.enter_context(closing(robot.sensor))
            stack.enter_context(closing(robot.bus.line))
            return robot

        yield make


@pytest.fixture(params=["XM430-W350", "AX-12A"])
def model(request):
    """One for each protocol."""
    return request.param
