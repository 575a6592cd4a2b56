"""From NumPy's arrays to the plain tuples that a body holds."""

import math

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.parts import Array, Vector
from selfmodel_ros.body.tilt import rotation_from_rpy, tilt_from_up


def as_vector(values: ArrayLike) -> Vector:
    """Three floats, rid of rounding dust: −6e-17 and −0.0 become 0."""
    x, y, z = (0.0 if abs(value) < 1e-13 else value for value in np.asarray(values, dtype=float).tolist())
    return x, y, z


def rpy_from_rotation(matrix: Array) -> Vector:
    """The inverse of `rotation_from_rpy`."""
    roll, pitch = tilt_from_up(matrix[2]).tolist()
    # Yaw comes from what is left, so that it makes up for the arbitrary roll at a pitch of ±90°.
    cosine, sine, _ = as_vector((matrix @ rotation_from_rpy((roll, pitch, 0.0)).T)[:, 0])
    return as_vector((roll, pitch, math.atan2(sine, cosine)))
