"""Vectors, quaternions and angles inside kernels. A component is `Lanes` or a plain number."""

import math
from typing import Any, TypeAlias

from selfmodel_ros.compiled import inner
from selfmodel_ros.physics.lanes import Lanes, Mask, larger, smaller, spread, sqrt, where

Vec: TypeAlias = Any  # (x, y, z)
Quat: TypeAlias = Any  # (w, x, y, z)
Axes: TypeAlias = Any  # a rotation's three columns


@inner
def vec(x: float, y: float, z: float) -> Vec:
    return spread(x), spread(y), spread(z)


@inner
def dot(a: Vec, b: Vec) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inner
def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inner
def plus(a: Vec, b: Vec) -> Vec:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inner
def minus(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inner
def times(a: Vec, factor: Lanes) -> Vec:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inner
def unit(a: Vec) -> Vec:
    return times(a, 1 / sqrt(dot(a, a) + 1e-30))


@inner
def pick(mask: Mask, a: Vec, b: Vec) -> Vec:
    return where(mask, a[0], b[0]), where(mask, a[1], b[1]), where(mask, a[2], b[2])


@inner
def chord_squared(a: Vec, b: Vec) -> Lanes:
    """For unit vectors that are close, the square of the angle between them."""
    gap = minus(a, b)
    return dot(gap, gap)


@inner
def compose(a: Quat, b: Quat) -> Quat:
    return (
        a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3],
        a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2],
        a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1],
        a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0],
    )


@inner
def axes_of(turn: Quat) -> Axes:
    w, x, y, z = turn
    x2, y2, z2 = x + x, y + y, z + z
    return (
        (1 - y * y2 - z * z2, x * y2 + w * z2, x * z2 - w * y2),
        (x * y2 - w * z2, 1 - x * x2 - z * z2, y * z2 + w * x2),
        (x * z2 + w * y2, y * z2 - w * x2, 1 - x * x2 - y * y2),
    )


@inner
def rotate(axes: Axes, a: Vec) -> Vec:
    x, y, z = axes
    return (
        x[0] * a[0] + y[0] * a[1] + z[0] * a[2],
        x[1] * a[0] + y[1] * a[1] + z[1] * a[2],
        x[2] * a[0] + y[2] * a[1] + z[2] * a[2],
    )


@inner
def unrotate(axes: Axes, a: Vec) -> Vec:
    return dot(axes[0], a), dot(axes[1], a), dot(axes[2], a)


@inner
def half_sin_cos(angle: Lanes) -> tuple[Lanes, Lanes]:
    """Sine and cosine of half the angle, by Taylor series: within 4e-6 up to half a turn either way."""
    x = angle * 0.5
    s = x * x
    sin = x * (1 + s * (-1 / 6 + s * (1 / 120 + s * (-1 / 5040 + s * (1 / 362880)))))
    cos = 1 + s * (-1 / 2 + s * (1 / 24 + s * (-1 / 720 + s * (1 / 40320 - s * (1 / 3628800)))))
    return sin, cos


@inner
def sin_cos(angle: Lanes) -> tuple[Lanes, Lanes]:
    sin, cos = half_sin_cos(angle)
    return 2 * sin * cos, 1 - 2 * sin * sin


@inner
def atan2(y: Lanes, x: Lanes) -> Lanes:
    """Within 1e-6: fold into the first octant, halve the angle, and sum the series."""
    ratio = smaller(abs(x), abs(y)) / (larger(abs(x), abs(y)) + 1e-30)
    t = ratio / (1 + sqrt(1 + ratio * ratio))
    s = t * t
    angle = (
        2 * t * (1 + s * (-1 / 3 + s * (1 / 5 + s * (-1 / 7 + s * (1 / 9 + s * (-1 / 11 + s * (1 / 13)))))))
    )
    angle = where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    angle = where(x < 0, math.pi - angle, angle)
    return where(y < 0, -angle, angle)
