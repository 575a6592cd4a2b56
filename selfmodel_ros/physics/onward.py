"""How far a body that is already under way will lean.

`forecast` starts from flat. A body that came to the same pose by another path may rest on another face.
"""

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import kernel
from selfmodel_ros.physics.geometry import vec
from selfmodel_ros.physics.lanes import (
    WIDTH,
    Floats,
    into_lanes,
    larger,
    load,
    out_of_lanes,
    scratch,
    spread,
    store,
)
from selfmodel_ros.physics.statics import MAX_CORNERS, PATH_STEPS, action_blocks, settle, trunk_frame
from selfmodel_ros.physics.table import MAX_BOXES

_LINE_STEPS = 3


@kernel
def _lean(tables: Floats, pose: Floats, ends: Floats, downs: Floats, results: Floats) -> None:
    commands, frames = scratch(MAX_BOXES, spread(0)), scratch(MAX_BOXES, trunk_frame())
    corners, joints = scratch(MAX_CORNERS, vec(0, 0, -1)), len(pose)
    for body in range(len(tables)):
        for block in range(len(ends)):
            down = load(downs, 3 * block), load(downs, 3 * block + 1), load(downs, 3 * block + 2)
            highest = spread(-1)
            for step in range(1, _LINE_STEPS + PATH_STEPS + 1):
                there, left = min(step / _LINE_STEPS, 1), 1 - max(step - _LINE_STEPS, 0) / PATH_STEPS
                for joint in range(joints):
                    end = load(ends, block * joints + joint)
                    commands[joint] = (end * there + pose[joint] * (1 - there)) * left
                down = settle(tables[body], commands, down, frames, corners)[0]
                highest = larger(highest, down[2])
            store(results, body * len(ends) + block, highest)


def onward_lean(tables: Floats, pose: Array, ends: Array, downs: Array) -> Array:
    """(bodies, m) the trunk's largest angle from level, on a short line from `pose` and then back to flat.

    The lines lead to (m, n) `ends`, and begin with (m, 3) `downs` as the downward direction in the trunk.
    """
    blocks = action_blocks(tables, ends)
    results = np.empty((len(tables), len(blocks), 1, WIDTH), dtype=np.float32)
    _lean(tables, pose.astype(np.float32), blocks, into_lanes(downs), results)
    return np.arccos(np.clip(-out_of_lanes(results, len(ends))[..., 0], -1, 1))
