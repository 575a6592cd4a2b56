"""The trials hidden in continuous readings: the stretches in which joints and tilt both stand still."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.tilt import ABORT_TILT, lean
from selfmodel_ros.body.trial import Trial

SHORTEST_HOLD = 0.4  # s
_LONGEST_GAP = 1.0  # s between two readings of one hold
_STILL = math.radians(1.2)  # a joint stays this near to its mean, and the tilt drifts less than this
_SAME_POSE = math.radians(2)
_REACHED = math.radians(6)  # a pose this near to the last command is that command's


@dataclass(frozen=True)
class Stream:
    times: Array  # s, rising
    values: Array  # a row for each time

    def between(self, start: float, end: float) -> Array:
        return self.values[
            np.searchsorted(self.times, start) : np.searchsorted(self.times, end, side="right")
        ]


def held_poses(joints: Stream, tilts: Stream, goals: Stream | None = None) -> list[Trial]:
    """One trial for each hold. The flat pose, to which a robot returns between actions, counts once."""
    trials: list[Trial] = []
    for start, end in _still_spans(joints):
        # The body may rock in the first half, and the tilt may already show the next move at the very end.
        start, end = (start + end) / 2, end - min(0.1 * (end - start), 0.1)
        readings, angles = tilts.between(start, end), joints.between(start, end)
        if not len(readings) or not len(angles) or _drifts(readings):
            continue
        pose, (roll, pitch) = np.median(angles, axis=0), np.median(readings, axis=0).tolist()
        trial = Trial(tuple(_command(goals, start, pose).tolist()), (roll, pitch), tuple(pose.tolist()))
        if lean((roll, pitch)) > ABORT_TILT:
            trial = replace(trial, tilt=None, status="tilt")
        if trials and np.abs(pose - np.array(trials[-1].measured)).max() < _SAME_POSE:
            trials.pop()  # one hold, broken by a glitch or a knock
        trials.append(trial)
    flat = [row for row, trial in enumerate(trials) if np.abs(trial.command).max() < _SAME_POSE]
    # The middle one by lean, so that it is not the one in which somebody carried the robot in.
    by_lean = sorted(flat, key=lambda row: lean(trials[row].tilt or (math.pi, 0)))
    repeats = set(flat) - set(by_lean[(len(flat) - 1) // 2 :][:1])
    return [trial for row, trial in enumerate(trials) if row not in repeats]


def _still_spans(joints: Stream) -> Iterator[tuple[float, float]]:
    times, values = joints.times, joints.values.copy()
    values[1:-1] = np.median([values[:-2], values[1:-1], values[2:]], axis=0)  # a lone glitch ends no hold
    first, total = 0, values[0].copy()
    for at in range(1, len(times) + 1):
        if (
            at < len(times)
            and times[at] - times[at - 1] <= _LONGEST_GAP
            and np.abs(values[at] - total / (at - first)).max() <= _STILL
        ):
            total += values[at]
            continue
        if times[at - 1] - times[first] >= SHORTEST_HOLD:
            yield times[first], times[at - 1]
        first, total = at, values[at : at + 1].sum(axis=0)


def _drifts(readings: Array) -> bool:
    """Whether the thirds of a stretch disagree, as they do while the body still rocks or topples."""
    thirds = [np.median(third, axis=0) for third in np.array_split(readings, min(len(readings), 3))]
    return bool(np.ptp(thirds, axis=0).max() > _STILL)


def _command(goals: Stream | None, time: float, pose: Array) -> Array:
    """The last command, if the joints have reached it; else the joints' own readings stand in for it."""
    earlier = np.empty(0) if goals is None else goals.between(-math.inf, time)
    return earlier[-1] if len(earlier) and np.abs(earlier[-1] - pose).max() < _REACHED else pose
