"""False alarms and missed damage while the starfish walks in PyBullet.

    python benchmarks/noticing.py [--first 1000] [--minutes 30]

Six gaits are rehearsed, one for each direction. Their robots have masses, joint offsets and noise that the
noticer does not know.
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from diagnosis import STARFISH, identified, random_fault

from selfmodel_ros.body.damage import KINDS
from selfmodel_ros.gait.cycle import DIRECTIONS, Gait
from selfmodel_ros.gait.search import find_gait
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.physics.engine import pybullet
from selfmodel_ros.robots.simulated import SimulatedRobot, simulated_robot
from selfmodel_ros.runs.diagnosis import noticer_for, watch
from selfmodel_ros.runs.model_file import certain_of
from selfmodel_ros.runs.walking import walk

BELIEF = certain_of(STARFISH)
SLOPE = math.radians(3)
NUDGE_SPEED, NUDGE_TURN, BETWEEN_NUDGES = 0.3, 2.0, 15.0  # m/s, rad/s, s
PATIENCE = 20.0  # s of walking after the damage


def stroll(
    robot: SimulatedRobot,
    belief: Belief,
    gait: Gait,
    seconds: float,
    meanwhile: Callable[[], None] = lambda: None,
) -> tuple[str, float, float]:
    """What ended the walk early, if anything; its seconds; and the greatest surprise that lasted."""
    noticer, start = noticer_for(belief, [gait]), robot.now()
    is_alarmed, surprises, ended = watch(robot, noticer), [0.0] * 3, []

    def until() -> bool:
        meanwhile()
        if is_alarmed() or robot.now() >= start + seconds:
            ended.append(robot.now())
        if noticer.surprise != surprises[-1]:
            surprises.append(noticer.surprise)
        return bool(ended)

    velocity = tuple(10.0 * each for each in DIRECTIONS[gait.direction])
    fault = walk(robot, [gait], BELIEF, lambda: velocity, until)
    lasting = np.lib.stride_tricks.sliding_window_view(surprises, 3).min(axis=1).max()
    return fault.message if fault else noticer.alarm, min(*ended, robot.now(), math.inf) - start, lasting


def sound_walk(
    belief: Belief, gait: Gait, seed: int, seconds: float, is_disturbed: bool
) -> tuple[str, float, float]:
    """A disturbed robot walks on a slope, and is nudged again and again."""
    rng = np.random.default_rng(seed)
    with simulated_robot(STARFISH, seed) as robot:
        world, due = robot.world, BETWEEN_NUDGES / 2

        def anywhere(size: float) -> list[float]:
            heading = rng.uniform(0, math.tau)
            return [size * math.cos(heading), size * math.sin(heading), 0.0]

        def nudge() -> None:
            nonlocal due
            if is_disturbed and robot.now() > due:
                due += BETWEEN_NUDGES
                linear, angular = world.velocity() + np.array([anywhere(NUDGE_SPEED), anywhere(NUDGE_TURN)])
                pybullet.resetBaseVelocity(world.robot, linear, angular, world.client)

        world.set_slope(anywhere(SLOPE * is_disturbed)[:2])
        return stroll(robot, belief, gait, seconds, nudge)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--first", type=int, default=1000, help="the first seed")
    parser.add_argument("--minutes", type=float, default=30, help="of sound walking")
    parser.add_argument("--effort", type=float, default=1.0, help="of the gait search")
    args = parser.parse_args()
    gaits = [find_gait(STARFISH, way, seed=args.first, effort=args.effort) for way in DIRECTIONS]

    seeds = iter(range(args.first, args.first + 1000))
    for name, belief, is_disturbed in (
        ("level floor", BELIEF, False),
        ("3° slope, with nudges", BELIEF, True),
        ("the same, with an identified model", identified(args.first), True),
    ):
        alarms, surprise = [], 0.0
        for gait in gaits:
            left = 60 * args.minutes / 3 / len(gaits)
            while left > 0:  # after an alarm, another robot walks the rest
                alarm, took, lasting = sound_walk(belief, gait, next(seeds), left, is_disturbed)
                left, surprise = left - max(took, 1.0), max(surprise, lasting)
                alarms += [f"{gait} after {took:.0f} s: {alarm}"] * bool(alarm)
        print(
            f"sound, {name}: at most {surprise:.0%} of the tolerance; alarms: {len(alarms)}",
            *alarms,
            sep="\n    ",
        )

    delays = defaultdict(list)
    for kind in KINDS:
        for gait in gaits:
            with simulated_robot(STARFISH, seed := next(seeds)) as robot:
                robot.damage(random_fault(np.random.default_rng(seed), STARFISH, kind, list(STARFISH.order)))
                alarm, took, _ = stroll(robot, BELIEF, gait, PATIENCE)
            delays[kind] += [took] * bool(alarm)
        print(f"{kind}: {len(delays[kind])} of {len(gaits)} noticed, median {np.median(delays[kind]):.1f} s")


if __name__ == "__main__":
    main()
