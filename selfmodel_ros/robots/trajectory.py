"""Straight lines through poses, checked against the joints' ranges and slowed to their speeds."""

from bisect import bisect_right

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.parts import Array
from selfmodel_ros.errors import BadInput

ROUNDING = 1e-4  # rad; a limit that went through a file in degrees is still the limit


def checked(times: ArrayLike, poses: ArrayLike, limits: Array) -> tuple[Array, Array]:
    """(k,) seconds and (k, n) poses as arrays, or BadInput for the whole trajectory."""
    seconds, angles = np.asarray(times, dtype=float), np.asarray(poses, dtype=float)
    if seconds.ndim != 1 or not len(seconds) or angles.shape != (len(seconds), len(limits)):
        raise BadInput(f"a trajectory needs a time and {len(limits)} angles for each of one or more points")
    if not (np.isfinite(seconds).all() and seconds[0] >= 0 and (seconds[1:] > seconds[:-1]).all()):
        raise BadInput("a trajectory's times must start at 0 or later, and increase")
    inside = (angles >= limits[:, 0] - ROUNDING) & (angles <= limits[:, 1] + ROUNDING)  # False for a NaN
    if not inside.all():
        point, joint = np.argwhere(~inside)[0]
        low, high = np.degrees(limits[joint])
        raise BadInput(
            f"point {point + 1} asks joint_{joint + 1} for {np.degrees(angles[point, joint]):.1f}°;"
            f" keep it between {low:.1f}° and {high:.1f}°"
        )
    return seconds, angles


class Trajectory:
    """A line that is too fast is slowed for all joints alike, so the path that was judged safe is kept."""

    def __init__(self, start: float, origin: Array, times: Array, poses: Array, speeds: Array) -> None:
        self._poses = np.concatenate([origin[None], poses])
        self._steps = self._poses[1:] - self._poses[:-1]
        self._times, self._last = [start], self._poses[-1]
        earlier = 0.0
        for time, least in zip(
            times.tolist(), (np.abs(self._steps) / speeds).max(axis=1).tolist(), strict=True
        ):
            self._times.append(self._times[-1] + max(time - earlier, least))
            earlier = time

    @property
    def end(self) -> float:
        return self._times[-1]

    def at(self, time: float) -> Array:
        if time >= self.end:
            return self._last
        line = max(bisect_right(self._times, time) - 1, 0)
        share = (time - self._times[line]) / (self._times[line + 1] - self._times[line])
        return self._poses[line] + share * self._steps[line]
