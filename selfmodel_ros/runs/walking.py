"""The walking mode: play the gaits that add up to the commanded velocity, and lie down when there is none."""

import math
import time
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from selfmodel_ros.body.parts import Vector
from selfmodel_ros.errors import BadInput
from selfmodel_ros.gait.cycle import Gait, entry_seconds, heading_of
from selfmodel_ros.gait.safety import CycleCheck
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.physics.forecast import safe
from selfmodel_ros.physics.walker import without_limp_parts
from selfmodel_ros.robots.fault import Fault
from selfmodel_ros.robots.robot import Robot
from selfmodel_ros.runs.gait_file import require_fit

COMMAND_LIFETIME = 0.75  # s; a held key first repeats after up to 0.66 s
POLL = 0.05  # s between two looks at the command
SLOWEST_TEMPO = 0.1  # as a share of the rehearsed one
NEGLIGIBLE = 0.05  # a command below this share of a gait's speed counts as zero
BOUT = 4.0  # s; how far one gait may get ahead of its share of a mixed command, since changing takes time

STILL: Vector = (0.0, 0.0, 0.0)


class CommandedVelocity:
    """The last `cmd_vel`, until it is stale. One thread may tell while another asks."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._last = (-math.inf, STILL)

    def tell(self, forward: float, left: float, turn: float) -> None:
        """m/s, m/s and rad/s. Anything that is not finite means stop."""
        self._last = (self._clock(), (forward, left, turn) if math.isfinite(forward + left + turn) else STILL)

    def __call__(self) -> Vector:
        told, velocity = self._last
        return velocity if self._clock() - told <= COMMAND_LIFETIME else STILL


class Steering:
    """Shares the time between the gaits, in proportion to how much of each the command asks for."""

    def __init__(self, gaits: Sequence[Gait]) -> None:
        self._per_speed = np.array([heading_of(gait.direction) / max(gait.speed, 1e-3) for gait in gaits])
        self._owed = np.zeros(len(gaits))  # s

    def choose(self, velocity: Vector, present: int | None, elapsed: float) -> tuple[int | None, float]:
        """The gait to play, if any, and its tempo, after `elapsed` seconds of the present one."""
        demand = self._per_speed @ velocity
        demand = np.where(demand > NEGLIGIBLE, np.minimum(demand, 1), 0)
        if not demand.any():
            return None, 1.0
        self._owed = np.where(demand > 0, self._owed + elapsed * demand / demand.sum(), 0)
        if present is not None and demand[present]:
            self._owed[present] -= elapsed
        if present is None or not demand[present] or self._owed.max() - self._owed[present] > BOUT:
            present = int(np.where(demand > 0, self._owed + demand, -np.inf).argmax())
        return present, float(np.clip(demand.sum(), SLOWEST_TEMPO, 1))


def walk(
    robot: Robot,
    gaits: Sequence[Gait],
    belief: Belief,
    velocity: Callable[[], Vector],
    until: Callable[[], bool],
    say: Callable[[str], None] | None = None,
) -> Fault | None:
    """Follow `velocity` and return flat once `until` is true, or return the fault that ended the walk.

    A physical robot plays only gaits that pass the check for tipping and collisions.
    """
    require_fit(gaits, belief.best, robot.limits, "the gait")
    bodies = belief.guard or belief.ensemble
    if robot.physical:
        is_safe = CycleCheck(bodies)
        if unsafe := [gait.direction for gait in gaits if not is_safe(gait.poses[None])[0]]:
            raise BadInput(
                f"the {unsafe[0]} gait could tip the robot or make parts collide; rehearse it anew"
            )
    bearing = [without_limp_parts(body) for body in bodies]
    exits = [safe(bearing, gait.poses) for gait in gaits]
    return _Walk(robot, gaits, exits, velocity, until, say).run()


class _Walk:
    """Gaits begin and end at flat, since only the lines between flat and a pose have been checked."""

    def __init__(
        self,
        robot: Robot,
        gaits: Sequence[Gait],
        exits: Sequence[NDArray[np.bool_]],
        velocity: Callable[[], Vector],
        until: Callable[[], bool],
        say: Callable[[str], None] | None,
    ) -> None:
        self._robot, self._gaits, self._exits = robot, gaits, exits
        self._velocity, self._until, self._say = velocity, until, say
        self._steering = Steering(gaits)
        self._chosen: int | None = None
        self._tempo, self._ended, self._unmet = 1.0, False, False

    def run(self) -> Fault | None:
        robot = self._robot
        if np.nan_to_num(np.abs(robot.read().joints - robot.flat)).max() > math.radians(15):
            robot.move(robot.flat)
        self._listen(0)
        while not self._ended:
            if self._chosen is None:
                self._pass(POLL)
            else:
                self._play(self._chosen)
        return robot.read().fault

    def _play(self, index: int) -> None:
        """One line is always queued behind the present one, so the motion never pauses."""
        robot, gait = self._robot, self._gaits[index]
        entry = entry_seconds(gait, robot.flat)
        pose, arrival = 0, robot.now() + entry
        while not (self._may_leave(index, pose) or robot.read().fault):
            following = (pose + 1) % len(gait.poses)
            # The driver slows a line that is too fast for this robot, and we must keep time with it.
            least = float((np.abs(gait.poses[following] - gait.poses[pose]) / robot.speeds).max())
            line, left = max(gait.seconds_per_pose / self._tempo, least), max(arrival - robot.now(), 0.0)
            robot.send([left, left + line], gait.poses[[pose, following]])
            arrival = robot.now() + left
            # The next message waits until the pose is well passed: sooner, a delay would cut the corner.
            while robot.now() < arrival + 0.3 * line and not robot.read().fault:
                if robot.now() < arrival and self._may_leave(index, pose):
                    break
                self._pass(POLL)
            else:
                pose, arrival = following, arrival + line
        left = float(np.clip(arrival - robot.now(), 0, entry))
        robot.send([left, left + entry_seconds(gait, robot.flat, pose)], [gait.poses[pose], robot.flat])
        self._pass(POLL)
        while (reading := robot.read()).moving and not reading.fault:
            self._pass(POLL)

    def _may_leave(self, index: int, pose: int) -> bool:
        return (self._ended or self._chosen != index) and (pose == 0 or bool(self._exits[index][pose]))

    def _pass(self, seconds: float) -> None:
        start = self._robot.now()
        self._robot.sleep(seconds)
        self._listen(self._robot.now() - start)

    def _listen(self, elapsed: float) -> None:
        self._ended = self._until() or self._ended or self._robot.read().fault is not None
        velocity = self._velocity()
        self._chosen, self._tempo = self._steering.choose(velocity, self._chosen, elapsed)
        was_unmet, self._unmet = self._unmet, self._chosen is None and max(map(abs, velocity)) > 0.05
        if self._unmet and not was_unmet and self._say:
            self._say(
                f"No gait goes that way; there are: {', '.join(gait.direction for gait in self._gaits)}."
            )
