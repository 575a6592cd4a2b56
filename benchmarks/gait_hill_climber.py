"""The original gait search, a baseline for gaits.py: 15 hill climbers, 200 generations, all in PyBullet.

As in the original, only the distance counts: the robot may lean as far as it likes, and parts may collide.
"""

import math

import numpy as np

from selfmodel_ros.body.model import Body
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.gait.replay import QUICK, play
from selfmodel_ros.physics.world import World

CLIMBERS, GENERATIONS = 15, 200
POSES, SECONDS_PER_POSE, STRIDES = 4, 0.75, 3
RANGE = math.radians(70)
MUTATION = RANGE / 2  # standard deviation; each angle is tried only six times, so steps must be large


def forward_speed(world: World, gait: Gait) -> float:
    places = [world.pose()[0][0] for done in play(world, gait, STRIDES) if done >= 0]
    return float(places[-1] - places[0]) / (STRIDES * gait.stride)


def climb(body: Body, seed: int, climber: int) -> Gait:
    """One climber. A child differs from its parent in one angle, and replaces it if it gets further."""
    rng = np.random.default_rng([seed, climber])
    child = rng.uniform(-RANGE, RANGE, (POSES, len(body)))
    parent, record = child, -math.inf
    with World(body, **QUICK) as world:
        for _ in range(GENERATIONS):
            speed = forward_speed(world, Gait(child, SECONDS_PER_POSE))
            if speed > record:
                parent, record = child, speed
            child, place = parent.copy(), rng.integers(parent.size)
            child.flat[place] = np.clip(child.flat[place] + rng.normal(0, MUTATION), -RANGE, RANGE)
    return Gait(parent, SECONDS_PER_POSE, velocity=(record, 0.0, 0.0))
