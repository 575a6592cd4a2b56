"""The last test of a chosen gait. The fastest of many is often near to toppling, and passed only by luck."""

import math

import numpy as np

from selfmodel_ros.body.tilt import ABORT_TILT
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.gait.goal import Goal
from selfmodel_ros.gait.jury import FINE
from selfmodel_ros.gait.replay import QUICK, replay
from selfmodel_ros.physics.walker import Walker
from selfmodel_ros.physics.world import World

AWKWARD_BODIES, STRIDES = 90, 6
SUSPICION = 3  # times as many robots try a gait that topples an awkward body on the walker
# The floor's friction and the solver's settings. A foot that grips throws the body furthest.
FLOORS = ((0.9, QUICK), (1.3, QUICK), (0.8, FINE), (1.1, QUICK), (0.7, QUICK), (1.1, FINE))


class Ordeal:
    """Does a gait topple none of many robots that the search has not met?"""

    def __init__(self, goal: Goal, rng: np.random.Generator) -> None:
        bearings = np.linspace(0, math.tau, AWKWARD_BODIES, endpoint=False)
        self._walker = Walker([goal.awkward(rng, bearing) for bearing in bearings])
        self._robots = [goal.imagine(rng) for _ in range(SUSPICION * len(FLOORS))]

    def __call__(self, gait: Gait) -> bool:
        is_suspect = (self._walker.strides(gait.poses[None]).lean > ABORT_TILT).any()
        for robot, (friction, solver) in zip(
            self._robots, FLOORS * (SUSPICION if is_suspect else 1), strict=False
        ):
            with World(robot, friction=friction, **solver) as world:
                if replay(world, gait, STRIDES).fell:
                    return False
        return True
