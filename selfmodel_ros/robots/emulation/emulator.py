"""A whole emulated robot: servos on a pty, an IMU on a socket, and PyBullet behind both."""

import errno
import math
import os
import select
import socket
import tempfile
import termios
import threading
import time
import tty
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.tilt import up_from_tilt
from selfmodel_ros.robots.config import ImuConfig, RobotConfig
from selfmodel_ros.robots.dynamixel.servo import USUAL_SPEED, Servo
from selfmodel_ros.robots.dynamixel.tables import MODELS
from selfmodel_ros.robots.emulation.chain import Chain
from selfmodel_ros.robots.emulation.chips import EMULATED_CHIPS
from selfmodel_ros.robots.emulation.servo import EmulatedServo
from selfmodel_ros.robots.imu.chips import GRAVITY
from selfmodel_ros.robots.imu.fusion import ImuCalibration
from selfmodel_ros.robots.imu.i2c import READ
from selfmodel_ros.robots.simulated import PERIOD, simulated_bus

BAUDS = {
    getattr(termios, name): int(name[1:]) for name in dir(termios) if name[0] == "B" and name[1:].isdigit()
}
FULL_LOAD_ERROR = math.radians(15)  # a blocked servo this far from its goal pushes with all that it has
PATIENCE = 0.1  # s for a reply; a process answers later than a servo


class Emulator:
    """Runs on a thread until closed. Each servo is as strong as its part says, whatever its model.

    With `fresh`, the servos are as the factory ships them, so they all have id 1. At a `speed` of 0, time
    passes only in `step`.
    """

    def __init__(
        self,
        body: Body,
        model: str = "XM430-W350",
        chip: str = "mpu6050",
        *,
        seed: int = 0,
        speed: float = 1.0,
        fresh: bool = False,
    ) -> None:
        rng = np.random.default_rng(seed)
        self.design, self.speed = body, speed
        self.latency = 0.001  # s by which the USB adapter delays each reply
        self.echo = False  # some adapters hear themselves
        self.bus = simulated_bus(body, seed, tilt_noise=0.0)
        self.chip_name, self.chip = chip, EMULATED_CHIPS[chip](rng)
        series = MODELS[model].series
        zeros = series.tick * (series.last_tick / 2) + np.radians(rng.uniform(-10, 10, len(body)))
        self.servos = [
            EmulatedServo(MODELS[model], zero, (-1) ** at) for at, zero in enumerate(zeros.tolist())
        ]
        for number, servo in enumerate([] if fresh else self.servos, 1):
            servo["id"], servo["baud"], servo["return_delay"] = number, series.bauds[1_000_000], 0
        self.chain = Chain(self.servos)
        self.lock = threading.RLock()  # hold it to change several things at once
        self._held, self._steps = False, 0
        self._commands = np.zeros(len(body))

        self._folder = tempfile.TemporaryDirectory(prefix="selfmodel-")  # short: a socket's path is limited
        self.port, self.i2c = (str(Path(self._folder.name, name)) for name in ("ttyUSB0", "i2c-1"))
        self._pty: tuple[int, ...] = ()
        self.plug()
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._listener.bind(self.i2c)
        self._listener.listen()
        self._clients: list[socket.socket] = []
        self._running = True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._running = False
        self._thread.join()
        self.unplug()
        for each in (self._listener, *self._clients):
            each.close()
        self._folder.cleanup()
        self.bus.world.close()

    def config(self, parts_file: str) -> RobotConfig:
        """What a faultless `selfmodel setup` would find."""
        servos = tuple(
            Servo(at, each.model, each.direction, each.zero, part.limits, USUAL_SPEED * each.model.free_speed)
            for at, (each, part) in enumerate(zip(self.servos, self.design.parts, strict=True), 1)
        )
        chip = self.chip
        errors: Any = (tuple(each.tolist()) for each in (chip.axes, chip.offset, chip.scale, chip.gyro_bias))
        imu = ImuConfig(self.chip_name, self.i2c, chip.address, calibration=ImuCalibration(*errors))
        parts = self.design.part_set()
        config = RobotConfig("emulated", parts_file, parts, self.port, 1_000_000, servos, imu)
        return replace(config, emulated_speed=self.speed or 1, timeout=PATIENCE)

    def plug(self) -> None:
        """Offer a new pty at `port`."""
        with self.lock:
            self._pty = os.openpty()
            tty.setraw(self._pty[1])
            os.set_blocking(self._pty[0], False)
            Path(self.port).symlink_to(os.ttyname(self._pty[1]))

    def unplug(self) -> None:
        with self.lock:
            Path(self.port).unlink(missing_ok=True)
            for end in self._pty:
                os.close(end)
            self._pty = ()

    def damage(self, fault: str) -> None:
        """As `PART:KIND[:AMOUNT]`. A lost part takes its servo with it."""
        with self.lock:
            self.bus.damage(fault, silent=True)
            for joint in self.bus.silent:
                self.servos[joint].connected = False

    def hold(self, commands: ArrayLike, tilt: ArrayLike = (0.0, 0.0)) -> None:
        """Keep the robot in a pose by hand, until `put_down`."""
        with self.lock:
            self._held = True
            for servo, command in zip(self.servos, np.broadcast_to(commands, len(self.servos)), strict=True):
                servo.sense(command, 0.0)
            self.chip.force, self.chip.turn = GRAVITY * up_from_tilt(tilt), np.zeros(3)

    def put_down(self) -> None:
        self._held = False

    def clock(self) -> float:
        """The servos' own."""
        return time.monotonic() if self.speed else self._steps * PERIOD

    def catch_up(self) -> None:
        """Let the servos hear all that was sent."""
        with self.lock:
            while self._pty and select.select(self._pty[:1], [], [], 0)[0]:
                self._serve_servos(self._pty[0])

    def step(self) -> None:
        """Let a period pass."""
        with self.lock:
            self.catch_up()
            self._steps += 1
            if not self._held:
                self._drive()
                self._sense()

    def _run(self) -> None:
        due = time.monotonic()
        while self._running:
            sources: list[Any] = [*self._pty[:1], self._listener, *self._clients]
            try:
                ready = select.select(sources, [], [], max(due - time.monotonic(), 0.0))[0]
            except OSError:  # unplugged meanwhile
                continue
            with self.lock:
                for source in ready:
                    if source is self._listener:
                        self._clients.append(self._listener.accept()[0])
                    elif source in self._clients:
                        self._serve_i2c(source)
                    elif source in self._pty:
                        self._serve_servos(source)
                if (now := time.monotonic()) >= due:
                    if self.speed:
                        self.step()
                    due = max(due + PERIOD / (self.speed or 1), now - 0.1)  # a busy computer slows the world

    def _serve_servos(self, pty: int) -> None:
        with suppress(BlockingIOError):
            data, baud = os.read(pty, 4096), BAUDS[termios.tcgetattr(pty)[5]]
            replies, seconds = self.chain.hear(data, baud, self.clock())
            if self.speed:
                time.sleep((seconds + self.latency * bool(replies)) / self.speed)
            os.write(pty, data * self.echo + replies)

    def _serve_i2c(self, client: socket.socket) -> None:
        try:
            kind, address, register, value = client.recv(4)
            chip, data = self.chip, b""
            if address != chip.address or chip.failing:
                chip.failing = max(chip.failing - 1, 0)
                client.send(bytes([errno.EREMOTEIO]))
                return
            if kind == READ:
                data = chip.read(register, value)
            else:
                chip.write(register, value)
            client.send(b"\0" + data)
        except (OSError, ValueError):  # it has hung up
            self._clients.remove(client)
            client.close()

    def _drive(self) -> None:
        bus, now = self.bus, self.clock()
        driving = [joint for joint, servo in enumerate(self.servos) if servo.driving]
        if driving != bus.holding():
            bus.release(range(len(self.servos)))
            bus.engage(driving, self._commands)
        for joint in driving:
            self._commands[joint] = self.servos[joint].step(now, self._commands[joint], PERIOD)
        bus.write(self._commands.copy())
        bus.advance(None)

    def _sense(self) -> None:
        bus, chip = self.bus, self.chip
        sample = bus.read()
        for joint, (angle, load) in enumerate(
            zip(sample.angles.tolist(), sample.loads.tolist(), strict=True)
        ):
            if not math.isnan(angle):
                if bus.world.body.joints[joint].state == "stuck":
                    load = (self._commands[joint] - angle) / FULL_LOAD_ERROR
                self.servos[joint].sense(angle, load)
                if not self.servos[joint].driving:
                    self._commands[joint] = angle
        # A driver that polls in real time sees only one in `speed` of these steps, so they are blended.
        (force, turn), share = bus.imu(), 1 / (self.speed or 1)
        chip.force = chip.force + share * (force - chip.force)
        chip.turn = chip.turn + share * (turn - chip.turn)
