"""What every physics back end offers."""

from collections.abc import Sequence
from typing import Protocol

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.errors import BadInput

BACKENDS = ("statics", "pybullet")


class Backend(Protocol):
    def tilts(self, bodies: Sequence[Body], actions: Array) -> Array:
        """(bodies, actions, 2): what each body's IMU reads at rest after moving from flat to each action."""


def open_backend(name: str) -> Backend:
    """Import a back end only when it is asked for: each takes a while to load, and PyBullet is optional."""
    if name == "statics":
        from selfmodel_ros.physics.statics import Statics

        return Statics()
    if name == "pybullet":
        from selfmodel_ros.physics.bullet import Bullet

        return Bullet()
    raise BadInput(f"unknown physics {name!r}; choose one of {', '.join(BACKENDS)}")
