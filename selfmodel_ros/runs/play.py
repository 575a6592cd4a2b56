"""The play mode: the robot learns to move from its joint angles and tilt, with no goal."""

import io
import math
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.homeokinesis.player import Player, Runaway
from selfmodel_ros.homeokinesis.rules import check_duration, checked_rule
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.robots.fault import Halted
from selfmodel_ros.robots.robot import Reading, Robot
from selfmodel_ros.runs.folder import RunFolder
from selfmodel_ros.runs.leash import Leash
from selfmodel_ros.runs.operator import Operator

LOG, SUMMARY = "play.csv", "play.json"
REREADS = 3  # a servo bus drops a packet now and then; no new pose is sent meanwhile
WINDOW = 30  # steps, which is about two cycles
MOVING = math.radians(5)  # the joints' deviation over a window; sensor noise alone gives under 2°


class Policy(Protocol):
    @property
    def error(self) -> float: ...

    def step(self, sensors: Array) -> Array: ...


@dataclass
class Play:
    """One spell of play, and its log. `leash.joints` are the joints that the policy senses and drives."""

    robot: Robot
    leash: Leash
    policy: Policy
    rows: list[Array] = field(default_factory=list)  # time, commands, joints, roll, pitch and error
    faults: list[str] = field(default_factory=list)

    def run(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        """Play until the time is up or `until`, which is asked before each step; then lie flat.

        A simulated robot goes on after a fall or an overload. Any other trouble stops the motors and raises.
        """
        check_duration(seconds, self.robot.physical)
        try:
            self._run(seconds, until)
        except Runaway as error:
            self._stop()
            raise Runaway(f"the motors were stopped: {error}") from None
        except BaseException:
            self._stop()
            raise

    def _stop(self) -> None:
        with suppress(Halted):  # a driver that is gone must not hide what went wrong first
            self.robot.stop()

    def _run(self, seconds: float, until: Callable[[], bool]) -> None:
        robot, leash = self.robot, self.leash
        robot.recover()
        robot.move(leash.rest)
        start = robot.now()
        for _ in range(round(seconds / leash.seconds)):  # a limit that holds even if the clock goes back
            if robot.now() - start >= seconds or until():
                break
            reading = self._read()
            if reading.fault:
                self.faults.append(reading.fault.status)
                if robot.physical:  # the forecast was wrong about this robot, and may be so again
                    raise Halted(reading.fault)
                robot.recover()
                robot.move(leash.rest)
                leash.restart()
                continue
            assert reading.tilt is not None
            motors = self.policy.step(leash.sensors(reading.joints, reading.tilt))
            pose = leash.follow(motors, reading.tilt)
            robot.send([leash.seconds], [pose])
            time, error = reading.time - start, self.policy.error
            self.rows.append(np.concatenate([[time], pose, reading.joints, reading.tilt, [error]]))
            robot.sleep(reading.time + leash.seconds - robot.now())
        if (fault := robot.move(leash.rest)) and (robot.physical or not fault.passing):
            raise Halted(fault)

    def _read(self) -> Reading:
        """A reading with a fault, or with every value that the policy needs."""
        for _ in range(REREADS):
            reading = self.robot.read()
            bad = [f"joint_{at + 1}" for at in self.leash.joints if not math.isfinite(reading.joints[at])]
            if reading.tilt is None or not np.isfinite(reading.tilt).all():
                bad.append("the IMU")
            if reading.fault or not bad:
                return reading
            self.robot.sleep(self.robot.period)
        raise Runaway(f"{bad[0]} gives no finite reading; check its cable")

    @property
    def times(self) -> Array:
        return self._table[:, 0]

    @property
    def commands(self) -> Array:
        return self._table[:, 1 : 1 + len(self.leash.rest)]

    @property
    def measured(self) -> Array:
        return self._table[:, 1 + len(self.leash.rest) : -3]

    @property
    def errors(self) -> Array:
        return self._table[:, -1]

    @property
    def _table(self) -> Array:
        return np.reshape(self.rows, (-1, 2 * len(self.leash.rest) + 4))

    def summary(self) -> dict[str, Any]:
        """Amplitude and speed are root mean squares over the joints, in rad and rad/s."""
        angles, count = self.measured[:, self.leash.joints], len(self.rows)
        if count < 2:
            angles = np.zeros((2, 1))
        windows = np.array_split(angles, max(count // WINDOW, 1))
        return {
            "seconds": float(self.times[-1] + self.leash.seconds) if count else 0.0,
            "amplitude": math.sqrt(angles.var(axis=0).mean()),
            "speed": math.sqrt(np.square(np.diff(angles, axis=0)).mean()) / self.leash.seconds,
            "moving": float(np.mean([window.var(axis=0).mean() > MOVING**2 for window in windows])),
            "held_back": self.leash.held_back / max(count, 1),
            "faults": self.faults,
        }

    def keep(self, folder: RunFolder, rule: str) -> None:
        numbers = range(1, len(self.leash.rest) + 1)
        joints = [f"{kind}_{number}" for kind in ("command", "measured") for number in numbers]
        text, header = io.StringIO(), ",".join(["time", *joints, "roll", "pitch", "error"])
        np.savetxt(text, self._table, fmt="%.7g", delimiter=",", header=header, comments="")
        folder.set_aside(LOG, SUMMARY)
        folder.write(LOG, text.getvalue())
        folder.write_json(SUMMARY, {"rule": rule, **self.summary()})


def new_play(robot: Robot, belief: Belief, rule: str = "", seed: int = 0) -> Play:
    leash = Leash(robot, belief)
    # Compiling takes seconds, which must not pass while the robot is on its legs.
    copy(leash).follow(Player(len(leash.joints)).step(np.zeros(len(leash.joints) + 2)), np.zeros(2))
    return Play(robot, leash, Player(len(leash.joints), rule, seed))


def summary_text(summary: dict[str, Any]) -> str:
    amplitude, speed = math.degrees(summary["amplitude"]), math.degrees(summary["speed"])
    return (
        f"Played for {summary['seconds']:.0f} s, moving {summary['moving']:.0%} of the time, with the joints"
        f" {amplitude:.0f}° from their means at {speed:.0f}°/s."
        f" The check for tipping and collisions held back {summary['held_back']:.0%} of the steps."
    )


def play_in_run(
    folder: RunFolder,
    operator: Operator,
    robot: Robot,
    belief: Belief,
    *,
    rule: str,
    seconds: float,
    until: Callable[[], bool] = lambda: False,
) -> None:
    """Play once the operator allows it, and keep the log however that ends."""
    rule = checked_rule(rule)
    check_duration(seconds, robot.physical)
    operator.pause()
    operator.doing("preparing to play")
    play = new_play(robot, belief, rule, folder.settings["seed"])
    operator.permit(f"play for {seconds:g} s")
    operator.doing(f"playing by the {rule} rule")
    try:
        play.run(seconds, until)
    finally:
        play.keep(folder, rule)
    operator.conclude(f"{summary_text(play.summary())}\nThe log is {folder.path / LOG}")
