"""PyBullet's verdict on a few gaits, from robots and floors that differ as real ones do."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from selfmodel_ros.body.parts import Array, Vector
from selfmodel_ros.body.vectors import as_vector
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.gait.goal import Goal
from selfmodel_ros.gait.replay import QUICK, replay
from selfmodel_ros.physics.forecast import SAFE_LEAN
from selfmodel_ros.physics.world import World

STRIDES = 4
LONGEST_STALL = 0.3  # s at full torque; the driver gives up after 0.5
FINE: dict[str, Any] = {"time_step": 1 / 240, "iterations": 30}

# The floor's friction, the share of the stall torque, the servos' lag in s, and the solver's settings. No two
# agree on much, so a gait that lives on one simulator's habits loses.
CONDITIONS = (
    (0.9, 1.0, 0.012, QUICK),
    (0.5, 0.5, 0.04, QUICK),
    (1.2, 0.6, 0.025, QUICK),
    (0.4, 1.0, 0.012, FINE),
    (0.7, 1.0, 0.04, FINE),
)


@dataclass
class Entry:
    """A gait, and its results in the first few conditions."""

    gait: Gait
    genes: Array = field(default_factory=lambda: np.empty(0))
    slowness: float = 1.0  # its stride, as a multiple of what the genes say
    hope: float = math.inf  # the merit that it is credited with until it is tried
    velocities: list[Array] = field(default_factory=list)
    progress: list[float] = field(default_factory=list)
    harmful: bool = False

    @property
    def merit(self) -> float:
        """Halfway between its mean and its worst progress, in m/s."""
        if self.harmful or not self.progress:
            return -math.inf if self.harmful else self.hope
        return (sum(self.progress) / len(self.progress) + min(self.progress)) / 2

    @property
    def velocity(self) -> Vector:
        return as_vector(np.mean(self.velocities, axis=0))


class Jury(ExitStack):
    """Holds one world for each condition, until it is closed."""

    def __init__(self, goal: Goal, rng: np.random.Generator) -> None:
        super().__init__()
        self._goal = goal
        self._worlds = [
            self.enter_context(
                World(goal.imagine(rng, torque), friction=friction, servo_response=lag, **solver)
            )
            for friction, torque, lag, solver in CONDITIONS
        ]

    def best(self, entries: Sequence[Entry]) -> Entry | None:
        """The best entry that is harmless in all conditions.

        Only the leader of the moment is tried further, so a gait that starts badly costs a single replay.
        """
        while (leader := max(entries, key=lambda entry: entry.merit, default=None)) and not leader.harmful:
            if len(leader.progress) == len(CONDITIONS):
                return leader
            self._try_further(leader)
        return None

    def _try_further(self, entry: Entry) -> None:
        at = len(entry.progress)
        world = self._worlds[at]
        result = replay(world, entry.gait, STRIDES)
        trailing = any(joint.state == "limp" for joint in world.body.joints)  # it bumps where it will
        stalls = result.overload > LONGEST_STALL and CONDITIONS[at][1] == 1
        entry.harmful = result.lean > SAFE_LEAN or stalls or (result.touching > 0 and not trailing)
        entry.velocities.append(result.velocity)
        entry.progress.append(float(self._goal.progress(result.velocity)))
