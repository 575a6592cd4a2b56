"""A simulated robot at play, watched from above, and the coloured noise that it is compared with."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from selfmodel_ros.body.damage import Damage
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.robots.simulated import SimulatedRobot, simulated_robot
from selfmodel_ros.runs.leash import Leash
from selfmodel_ros.runs.model_file import certain_of
from selfmodel_ros.runs.play import Play, new_play

CELL = 0.1  # m; the side of a square of floor, which is the starfish's trunk
AWAY = 0.2  # m; a robot that has come this far from a place has not just rocked about it
GLANCE = 5.0  # s over which progress is measured, so that swaying does not count
CORRECTION = 0.02  # of the noise's settings, in a step


@dataclass(frozen=True)
class Outing:
    play: Play
    track: Array  # (steps, 2) the trunk's place on the floor; m
    damaged_at: float | None  # s

    @property
    def ground(self) -> Array:
        """The area of the squares that the trunk's centre has entered, after each step; m²."""
        first = np.unique(np.round(self.track / CELL).astype(int), axis=0, return_index=True)[1]
        return np.bincount(first, minlength=len(self.track)).cumsum() * CELL**2

    def pace(self, start: float = 0.0, end: float = np.inf) -> float:
        """The mean speed over the floor between two times; m/s."""
        track = self.track[(self.play.times >= start) & (self.play.times < end)]
        steps = min(round(GLANCE / self.play.leash.seconds), len(track) - 1)
        if steps < 1:
            return 0.0
        distances = np.linalg.norm(track[steps:] - track[:-steps], axis=1)
        return float(distances.mean() / (steps * self.play.leash.seconds))

    def seconds_to_leave(self, start: float) -> float | None:
        """How long the robot took to get AWAY from where it was at a time, if it ever did."""
        later = self.play.times >= start
        away = np.linalg.norm(self.track[later] - self.track[later][:1], axis=1) >= AWAY
        return float(self.play.times[later][away.argmax()] - start) if away.any() else None


def outing_at_play(body: Body, rule: str, seconds: float, seed: int, damage: Damage | None = None) -> Outing:
    """The damage comes half-way. Neither the learner nor its model of the body is told."""
    return _watch(body, seconds, seed, damage, lambda robot: new_play(robot, certain_of(body), rule, seed))


def outing_of_noise(
    body: Body, like: Play, seconds: float, seed: int, damage: Damage | None = None
) -> Outing:
    """The same robot on the same leash, driven by noise."""

    def begin(robot: SimulatedRobot) -> Play:
        leash = Leash(robot, certain_of(body))
        return Play(robot, leash, Noise(leash.as_motors(like.measured), seed))

    return _watch(body, seconds, seed, damage, begin)


def _watch(
    body: Body, seconds: float, seed: int, damage: Damage | None, begin: Callable[[SimulatedRobot], Play]
) -> Outing:
    with simulated_robot(body, seed) as robot:
        play, places, pending = begin(robot), {}, [damage] if damage else []

        def look() -> bool:
            if pending and play.rows and play.rows[-1][0] >= seconds / 2:
                robot.damage(pending.pop())
            places[len(play.rows)] = robot.world.pose()[0][:2]
            return False

        play.run(seconds, look)
    moves = np.diff([places[row] for row in range(len(play.rows))], axis=0)
    moves[np.diff(play.times) > 1.5 * play.leash.seconds] = 0  # a fallen robot is carried back to the start
    return Outing(play, np.vstack([[0, 0], moves.cumsum(axis=0)]), seconds / 2 if damage else None)


class Noise:
    """An Ornstein–Uhlenbeck process for each joint, with that joint's mean, deviation and root-mean-square
    speed in the given (steps, joints) values. The leash takes a little off both, so they are slowly
    corrected by what the joints really do."""

    error = 0.0

    def __init__(self, like: Array, seed: int) -> None:
        self._mean = like.mean(axis=0)
        # Variances: of the values, and of their changes in a step.
        self._goal = np.array([like.var(axis=0), np.square(np.diff(like, axis=0)).mean(axis=0)]) + 1e-9
        self._middle, self._variances = self._mean.copy(), self._goal.copy()
        self._state, self._last = np.zeros(len(self._mean)), self._mean
        self._rng = np.random.default_rng([seed, 1930])

    def step(self, sensors: Array) -> Array:
        joints, last, self._last = sensors[:-2], self._last, sensors[:-2]
        got = np.square([joints - self._mean, joints - last])
        self._variances *= np.exp(CORRECTION * np.maximum(1 - got / self._goal, -10))
        self._middle += CORRECTION * (self._mean - joints)
        memory = np.clip(1 - self._variances[1] / self._variances[0] / 2, 0, 1)
        self._state = memory * self._state + np.sqrt(1 - memory**2) * self._rng.normal(size=len(joints))
        return self._middle + np.sqrt(self._variances[0]) * self._state
