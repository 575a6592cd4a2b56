"""Noticing that a walking robot does not move as its model says.

A brisk gait is seldom at rest, but it nearly always has two points on the floor. So the model takes the pose
and the tilt that were read, and pivots on its lowest corner until a second one touches. That turn is small
for a sound robot. It is large when the lowest corner belongs to a foot that the robot no longer has.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import kernel
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.physics.geometry import chord_squared
from selfmodel_ros.physics.lanes import WIDTH, Floats, into_lanes, load, scratch, spread, store
from selfmodel_ros.physics.statics import down_of, load_commands, rest_near
from selfmodel_ros.physics.table import MAX_BOXES, pack

# Root-mean-square misses that a sound robot stays below. A real IMU takes a gait's jolts for tilt.
TOLERANCE, PHYSICAL_TOLERANCE = math.radians(0.9), math.radians(4.5)
TURNING_TOLERANCE = math.radians(1.8)  # a turning gait may swing round on one foot
JOINT_TOLERANCE = math.radians(10)
EXCUSED = 1.3  # the tolerance after a false alarm, as a multiple of what raised it
SHORTEST, LONGEST = 2.0, 10.0  # s in a window, which between these lasts for one stride
IN_A_ROW = 3  # surprising windows for an alarm; a nudge spoils two at most
LONGEST_GAP = 1.0  # s without a reading, after which a window begins anew
SAMPLES = 48  # of a window; whole blocks of lanes
LARGEST_MISS = math.radians(10)
LAGS = np.arange(-2, 5) * 0.015  # s by which the tilt may be older than it says
_GRID = np.mgrid[-3:4, -3:4].reshape(2, -1).T
SLOPES = np.radians(1.25) * _GRID[np.hypot(*_GRID.T) < 3.3]  # roll and pitch of the floor, up to 4°
TURNS = np.radians([80, -80, 160, -160, 240, -240])  # of the robot in a window
_TIME, _TILT_TIME, _TILT, _JOINTS = 0, 1, slice(2, 4), slice(4, None)  # the columns of a window


@kernel
def _pivots(table: Floats, poses: Floats, tilts: Floats, turns: Floats) -> None:
    """The square of each turn. `tilts` go through the blocks of `poses` any number of times."""
    commands = scratch(MAX_BOXES, spread(0))
    for block in range(len(tilts)):
        load_commands(poses, block % len(poses), 1.0, commands)
        down = down_of(table, load(tilts, 2 * block), load(tilts, 2 * block + 1))
        store(turns, block, chord_squared(rest_near(table, commands, down, 1), down))


class Noticer:
    """`tell` it the readings, ten or more a second, until `alarm` holds a text.

    `cycles` are the poses of the gaits that the robot may play. With them, a joint that leaves its gait is
    noticed too: the tilt cannot show that, since the model is posed by the joints' own readings.
    `turning` says which of them turn on the spot.
    """

    def __init__(
        self,
        belief: Belief,
        cycles: Sequence[Array] = (),
        physical: bool = False,
        turning: Sequence[bool] = (),
    ) -> None:
        body = belief.best
        self.alarm = ""
        self.surprise = 0.0  # the last window's miss, as a multiple of its tolerance
        self._table = pack(body)
        self._driven = np.array(
            [j.state == "sound" and n not in body.lost for n, j in enumerate(body.joints, 1)]
        )
        least = PHYSICAL_TOLERANCE if physical else TOLERANCE
        self._tolerances = np.array([max(least, 2 * belief.fit_error), JOINT_TOLERANCE])
        self._lines = _lines_of(cycles, np.clip(0.0, *body.limits.T)) * self._driven
        lines_turn = [[turns] * 2 * len(poses) for turns, poses in zip(turning, cycles, strict=False)]
        self._turning_lines = np.flatnonzero([turns for lines in lines_turn for turns in lines])
        strides = (np.abs(poses - np.roll(poses, 1, axis=0)).max(axis=1).sum() for poses in cycles)
        self._stride = max(strides, default=0.0)  # rad, of whichever joint moves most on each line
        self._window: list[Array] = []
        self._travel = 0.0
        self._surprising: list[Array] = []  # the misses of the latest windows, while they are too large
        self._tilt_miss(np.zeros((1, 4 + len(body))))  # compile now: a pause in mid-walk would stop the robot

    def tell(self, time: float, joints: ArrayLike, tilt: ArrayLike | None, tilt_age: float = 0.0) -> None:
        """Seconds and radians. A reading that was already told, or has no tilt, is passed over."""
        if self.alarm or tilt is None or (self._window and time == self._window[-1][_TIME]):
            return
        row = np.nan_to_num(np.concatenate([[time, time - tilt_age], tilt, joints]))
        if self._window and 0 < time - self._window[-1][_TIME] <= LONGEST_GAP:
            self._travel += np.abs(row - self._window[-1])[_JOINTS].max()
        else:
            self._window, self._travel = [], 0.0
        self._window.append(row)
        if time - self._window[0][_TIME] >= (SHORTEST if self._travel >= self._stride else LONGEST):
            self._judge(np.array(self._window))
            self._window = []

    def excuse(self) -> None:
        """A diagnosis has found nothing wrong, so what raised the alarm is usual for this robot."""
        if self.alarm:
            self._tolerances = np.maximum(self._tolerances, EXCUSED * np.median(self._surprising, axis=0))
        self.alarm, self.surprise, self._surprising, self._window = "", 0.0, [], []

    def _judge(self, window: Array) -> None:
        strays, lines = self._strays(window[:, _JOINTS] * self._driven)
        tolerances = self._tolerances
        if np.isin(lines, self._turning_lines).sum() > len(window) / 2:
            tolerances = np.maximum(tolerances, [TURNING_TOLERANCE, 0])
        misses = np.array([self._tilt_miss(window), strays.max()])
        for turn in TURNS:  # dearer, and so tried only when it matters
            if misses[0] > tolerances[0]:
                misses[0] = min(misses[0], self._tilt_miss(window, turn))
        shares = misses / tolerances
        self.surprise = float(shares.max())
        self._surprising = [*self._surprising, misses] if self.surprise > 1 else []
        if len(self._surprising) >= IN_A_ROW:
            tilt, joint = np.degrees(misses)
            self.alarm = (
                f"the robot keeps tilting {tilt:.1f}° away from what its model predicts"
                if shares[0] > shares[1]
                else f"joint_{strays.argmax() + 1} keeps straying {joint:.0f}° from the gait"
            )

    def _tilt_miss(self, window: Array, turn: float = 0.0) -> float:
        """The root-mean-square pivot, with the slope and the lag that suit the window best.

        The slope goes round by `turn` during the window, as it does for a robot that turns on it.
        """
        samples = window[np.linspace(0, len(window) - 1, SAMPLES).round().astype(int)]
        # Joints move in straight lines and the tilt does not, so it is the joints that are interpolated.
        times = samples[:, _TILT_TIME] - LAGS[:, None]
        poses = np.column_stack([np.interp(times.ravel(), window[:, _TIME], j) for j in window[:, _JOINTS].T])
        circling = (SLOPES @ [1, 1j])[:, None] * np.exp(1j * turn * np.linspace(-0.5, 0.5, SAMPLES))
        level = samples[:, _TILT] - np.stack([circling.real, circling.imag], axis=-1)
        tilts = into_lanes(np.tile(level, (1, len(LAGS), 1)).reshape(-1, 2))
        turns = np.empty((len(tilts), WIDTH), dtype=np.float32)
        _pivots(self._table, into_lanes(poses), tilts, turns)
        squares = np.minimum(turns.reshape(len(SLOPES), len(LAGS), SAMPLES), LARGEST_MISS**2)
        covered = (window[0, _TIME] <= times) & (times <= window[-1, _TIME])
        return math.sqrt(((squares * covered).sum(axis=2) / np.maximum(covered.sum(axis=1), 1)).min())

    def _strays(self, joints: Array) -> tuple[Array, Array]:
        """Each joint's root-mean-square distance from the gaits' lines, and each reading's nearest line."""
        if not len(self._lines):
            return np.zeros(joints.shape[1]), np.zeros(0)
        offsets, along = joints[:, None] - self._lines[:, 0], self._lines[:, 1] - self._lines[:, 0]
        shares = np.clip((offsets * along).sum(axis=2) / ((along**2).sum(axis=1) + 1e-12), 0, 1)
        squares = (offsets - shares[..., None] * along) ** 2
        nearest = squares.sum(axis=2).argmin(axis=1)
        return np.sqrt(squares[np.arange(len(joints)), nearest].mean(axis=0)), nearest


def _lines_of(cycles: Sequence[Array], flat: Array) -> Array:
    """(lines, 2, n): the ends of each line of each gait, and of the ways between its poses and flat."""
    lines = [
        (pose, end)
        for poses in cycles
        for pose, before in zip(poses, np.roll(poses, 1, axis=0), strict=True)
        for end in (before, flat)
    ]
    return np.reshape(lines, (-1, 2, len(flat)))
