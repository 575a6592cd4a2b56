"""A gait played in PyBullet."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.tilt import ABORT_TILT
from selfmodel_ros.gait.cycle import Gait, entry_seconds
from selfmodel_ros.physics.world import World

PERIOD = 1 / 60  # s between two commands, at about the driver's rate
QUICK: dict[str, Any] = {"time_step": 1 / 120, "iterations": 20}  # for searches: a third of the default cost


@dataclass(frozen=True)
class Replay:
    """What came of whole strides, counted from the first pose."""

    track: Array  # (strides + 1, 3) the trunk's x, y and unwrapped heading whenever a stride begins
    seconds: float
    lean: float  # the trunk's largest angle from level, the way in from flat included
    touching: float  # the share of the time for which parts press on each other
    overload: float  # s; the longest that any servo stays at its full torque

    @property
    def fell(self) -> bool:
        return self.lean > ABORT_TILT

    @property
    def velocity(self) -> Array:
        """From start to end as the crow flies: along the floor's x and y in m/s, and the turn in rad/s."""
        return (self.track[-1] - self.track[0]) / self.seconds


def play(world: World, gait: Gait, strides: int) -> Iterator[int]:
    """Play from flat, pausing after each command. Yields the strides done as each one begins, else −1."""
    ticks = max(round(gait.stride / PERIOD), len(gait.poses))
    flat = np.clip(0.0, *world.body.limits.T)
    entry = math.ceil(entry_seconds(gait, flat) / PERIOD)
    world.reset(flat)
    for tick, pose in enumerate(np.linspace(flat, gait.poses[0], entry + 1)[1:], 1):
        world.set_targets(pose)
        world.advance(PERIOD)
        yield 0 if tick == entry else -1
    times = np.arange(ticks * strides + 1) * gait.stride / ticks
    steps = np.diff(np.round(times / world.time_step)).astype(int).tolist()
    for tick, (pose, count) in enumerate(zip(gait.at(times[1:]), steps, strict=True), 1):
        world.set_targets(pose)
        world.step(count)
        yield -1 if tick % ticks else tick // ticks


def replay(world: World, gait: Gait, strides: int, abort: bool = True) -> Replay:
    """With `abort`, a fall ends the walk where it happens."""
    stalling = 0.95 * np.array([part.torque for part in world.body.parts])
    places: list[Array] = []
    headings, marks, touches, stalls, upright = [], [], [], [], 1.0
    for tick, done in enumerate(play(world, gait, strides)):
        if tick % 3 and done < 0:  # looking costs as much as a step
            continue
        position, rotation = world.pose()
        if done >= 0:
            marks.append(len(places))
        places.append(position[:2])
        headings.append(math.atan2(rotation[1, 0] - rotation[0, 1], rotation[0, 0] + rotation[1, 1]))
        touches.append(world.self_contact()[1] > 0)
        stalls.append(np.abs(world.joints()[2]) >= stalling)
        upright = min(upright, rotation[2, 2])
        if abort and upright < math.cos(ABORT_TILT):
            marks += [len(places) - 1] * (strides + 1 - len(marks))
            break
    track = np.column_stack([places, np.unwrap(headings)])[marks]
    looks = np.arange(len(stalls))[:, None]
    overload = (looks - np.maximum.accumulate(np.where(stalls, -1, looks))).max() * 3 * PERIOD
    return Replay(track, strides * gait.stride, math.acos(upright), float(np.mean(touches)), float(overload))


def film(body: Body, gait: Gait, strides: int = 2, rate: float = 25) -> tuple[Array, Array, Array, Array]:
    """Frames from flat onward: times, the trunk's centres and xyzw quaternions, and the joints' angles."""
    frames: list[tuple[float, Array, Array, Array]] = []
    with World(body) as world:
        for _ in play(world, gait, strides):
            if world.time * rate >= len(frames):
                frames.append((world.time, *world.pose(), np.nan_to_num(world.positions())))
    times, positions, rotations, angles = map(np.array, zip(*frames, strict=True))
    return times, positions, Rotation.from_matrix(rotations).as_quat(), angles
