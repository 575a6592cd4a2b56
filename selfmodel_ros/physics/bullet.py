"""The PyBullet back end: each pose is played out in time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.physics.world import World

TICK = 1 / 40  # s between two commands
# The share of the action at each tick of 0.75 s. It slows to a stop, since a jolt can throw the body past
# the nearest way to rest.
EASED = np.sin(np.linspace(0, np.pi / 2, 31)[1:])
STILL = (0.003, 0.01)  # m/s and rad/s
LONGEST_WAIT = 3.0  # s
_AMPLE = 20.0  # N m; a back end says how a pose rests, not whether a servo is strong enough to reach it


class Bullet:
    """Ramps from flat to each action, then steps only until the trunk is still."""

    def __init__(self, ramp: Array = EASED, self_collision: bool = True) -> None:
        self._ramp, self._self_collision = ramp, self_collision
        self._world: World | None = None

    def tilts(self, bodies: Sequence[Body], actions: Array) -> Array:
        tilts = np.empty((len(bodies), len(actions), 2))
        for body, row in zip(bodies, tilts, strict=True):
            world = self._load(body)
            for index, action in enumerate(np.asarray(actions, dtype=float)):
                world.reset()
                self._settle(world)
                for share in self._ramp:
                    world.set_targets(share * action)
                    world.advance(TICK)
                self._settle(world)
                row[index] = world.tilt()
        return tilts

    def _load(self, body: Body) -> World:
        body = replace(
            body, parts=tuple(replace(part, torque=max(part.torque, _AMPLE)) for part in body.parts)
        )
        if self._world is None:
            self._world = World(body, time_step=TICK / 3, self_collision=self._self_collision)
        else:
            self._world.load(body)
        return self._world

    @staticmethod
    def _settle(world: World) -> None:
        """Still twice running, since a rocking body is also still at each turning point."""
        deadline, calm = world.time + LONGEST_WAIT, 0
        while calm < 2 and world.time < deadline:
            world.step(4)
            calm = calm + 1 if (np.linalg.norm(world.velocity(), axis=1) < STILL).all() else 0
