"""How much each action's reading would tell about which of the bodies is the real one."""

import math

import numpy as np
from numpy.typing import NDArray

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import kernel
from selfmodel_ros.physics.lanes import WIDTH, Floats, into_lanes, load, out_of_lanes, spread, store

# Predictions this far apart look alike. The wider one stands for bodies that a small ensemble lacks.
_FINE, _COARSE = 1 / math.radians(1.0) ** 2, 1 / math.radians(4.0) ** 2
KIN = 0.8  # how much less it is worth to tell apart two bodies with the same tree
BROAD = 0.5  # the weight of the wider one


@kernel
def _crowding(tilts: Floats, trees: NDArray[np.int64], crowds: Floats) -> None:
    """For each body, a soft count of those that predict the same: fine, coarse, and fine with its tree."""
    bodies = len(trees)
    for block in range(len(tilts)):
        first = 2 * bodies * block
        for body in range(bodies):
            roll, pitch = load(tilts, first + 2 * body), load(tilts, first + 2 * body + 1)
            fine = coarse = kin = spread(0)
            for other in range(bodies):
                across, along = (
                    load(tilts, first + 2 * other) - roll,
                    load(tilts, first + 2 * other + 1) - pitch,
                )
                gap = across * across + along * along
                near, fairly_near = 1 / (1 + gap * _FINE), 1 / (1 + gap * _COARSE)
                fine, coarse = fine + near * near, coarse + fairly_near * fairly_near
                if trees[other] == trees[body]:
                    kin += near * near
            store(crowds, 3 * (bodies * block + body), fine)
            store(crowds, 3 * (bodies * block + body) + 1, coarse)
            store(crowds, 3 * (bodies * block + body) + 2, kin)


def information(tilts: Array, trees: NDArray[np.int64]) -> Array:
    """Nats for each action, from (bodies, actions, 2) predictions and a label of each body's tree.

    It is the entropy of the predictions, less most of what is left of it once the tree is known.
    """
    bodies, actions, _ = tilts.shape
    blocks = into_lanes(tilts.swapaxes(0, 1).reshape(actions, -1))
    crowds = np.empty((len(blocks), 3 * bodies, WIDTH), dtype=np.float32)
    _crowding(blocks, trees, crowds)
    fine, coarse, kin = out_of_lanes(np.log(crowds), actions).reshape(actions, bodies, 3).mean(axis=1).T
    within = np.log(np.bincount(trees)[trees]).mean() - kin
    return math.log(bodies) - fine - KIN * within + BROAD * (math.log(bodies) - coarse)
