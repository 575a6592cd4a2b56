"""A body as kernels read it: one row of float32 for each part, the trunk first."""

import math
from collections.abc import Sequence

import numpy as np

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import MAX_PARTS, Vector
from selfmodel_ros.physics.lanes import Floats

# Columns. A part's turn in its parent's frame is the quaternion REST·cos(angle/2) + TURNED·sin(angle/2).
ORDER = 0  # row k ≥ 1: the k-th part to place, parents first; row 0: how many there are, lost ones left out
PARENT = 1
GAIN = 2  # angle = GAIN·command + ZERO; row 0: the tilt gain
ZERO = 3
MASS = 4
HALF = 5  # 3: half the box's size
MASS_CENTER = 8  # 3
PLACE = 11  # 3
ANCHOR = 14  # 3
REST = 17  # 4; row 0: the IMU's rotation
TURNED = 21  # 4: REST·(0, axis)
COLUMNS = 25

MAX_BOXES = MAX_PARTS + 1


def _quaternion(rpy: Vector) -> tuple[float, float, float, float]:
    (sr, cr), (sp, cp), (sy, cy) = ((math.sin(angle / 2), math.cos(angle / 2)) for angle in rpy)
    return (
        cr * cp * cy + sr * sp * sy,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
    )


def pack(body: Body) -> Floats:
    """(n + 1, COLUMNS). A limp joint counts as sound: pass its own reading as its command."""
    lost = body.lost
    order = [number for number in body.order if number not in lost]
    table = np.zeros((len(body) + 1, COLUMNS), dtype=np.float32)
    table[: len(order) + 1, ORDER] = [len(order), *order]
    table[:, MASS:PLACE] = [
        (box.mass, *(side / 2 for side in box.size), *box.mass_center) for box in body.boxes
    ]
    table[0, GAIN], table[0, REST:TURNED] = body.tilt_gain, _quaternion(body.imu_rotation)
    for row, joint in zip(table[1:], body.joints, strict=True):
        (w, x, y, z), (a, b, c) = _quaternion(joint.rotation), joint.axis
        turned = (-x * a - y * b - z * c, w * a + y * c - z * b, w * b + z * a - x * c, w * c + x * b - y * a)
        row[PARENT:MASS] = joint.parent, joint.gain, joint.zero
        row[PLACE:] = (*joint.place, *joint.anchor, w, x, y, z, *turned)
    return table


def pack_all(bodies: Sequence[Body]) -> Floats:
    """(bodies, n + 1, COLUMNS)."""
    return np.stack([pack(body) for body in bodies])
