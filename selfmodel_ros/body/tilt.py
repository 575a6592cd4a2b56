"""Between (roll, pitch), the upward direction in the sensor's frame, and rotation matrices (REP-103)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.parts import Array, Vector

ABORT_TILT = math.radians(45)  # an action that leans the robot further than this is abandoned


def tilt_from_up(up: ArrayLike) -> Array:
    """(..., 3) upward direction of any length, as an accelerometer at rest reads it, to (..., 2)."""
    x, y, z = np.moveaxis(np.asarray(up, dtype=float), -1, 0)
    return np.stack([np.arctan2(y, z), np.arctan2(-x, np.hypot(y, z))], axis=-1)


def up_from_tilt(tilt: ArrayLike) -> Array:
    """(..., 2) roll and pitch to the (..., 3) upward unit vector."""
    roll, pitch = np.moveaxis(np.asarray(tilt, dtype=float), -1, 0)
    return np.stack([-np.sin(pitch), np.sin(roll) * np.cos(pitch), np.cos(roll) * np.cos(pitch)], axis=-1)


def lean(tilt: ArrayLike) -> Array:
    """The angle between the sensor's z axis and the vertical."""
    return np.arccos(np.clip(up_from_tilt(tilt)[..., 2], -1, 1))


def rotation_about(axis: Vector, angle: float) -> Array:
    """The matrix of a turn about a unit axis (Rodrigues)."""
    x, y, z = axis
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross


def rotation_from_rpy(rpy: Vector) -> Array:
    """The matrix of roll, pitch and yaw about fixed x, y and z, as in URDF."""
    roll, pitch, yaw = rpy
    return rotation_about((0, 0, 1), yaw) @ rotation_about((0, 1, 0), pitch) @ rotation_about((1, 0, 0), roll)
