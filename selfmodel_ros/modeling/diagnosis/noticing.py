"""Noticing that the robot does not tilt as its model says."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.tilt import up_from_tilt
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.compiled import kernel
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.physics.geometry import vec
from selfmodel_ros.physics.lanes import WIDTH, Floats, into_lanes, load, out_of_lanes, scratch, spread, store
from selfmodel_ros.physics.statics import down_of, load_commands, rest_near, tilt_of
from selfmodel_ros.physics.table import MAX_BOXES, pack


@kernel
def _falls(table: Floats, poses: Floats, tilts: Floats, pivots: int, rests: Floats) -> None:
    commands = scratch(MAX_BOXES, spread(0))
    for block in range(len(poses)):
        load_commands(poses, block, 1.0, commands)
        down = down_of(table, load(tilts, 2 * block), load(tilts, 2 * block + 1))
        roll, pitch = tilt_of(table, rest_near(table, commands, down, pivots))
        store(rests, 2 * block, roll)
        store(rests, 2 * block + 1, pitch)


class Noticer:
    def __init__(self, belief: Belief, cycles: Any = ()) -> None:
        self.alarm, self.surprise = "", 0.0

    def tell(self, time: float, joints: ArrayLike, tilt: ArrayLike | None) -> None:
        pass
