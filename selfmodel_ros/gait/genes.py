"""Vectors that an optimiser can vary freely, and the cycles that they mean, within range and speed."""

import math

import numpy as np

from selfmodel_ros.body.model import LIFTING, Body
from selfmodel_ros.body.parts import Array

POSES = 4  # three gave slower gaits, and six needed a longer search for no gain
UNIT = math.radians(70)  # the angle that a gene of 1 stands for
SPEED_SHARE = 0.98  # of a servo's top speed, which leaves the driver room to catch up
SHORTEST_LINE = 0.2  # s from pose to pose; a servo's lag would blur anything quicker
LONGEST_LINE = 3.0  # times the shortest; where every gait strays, the search would slow down without end
SHORTEST_SWING = math.radians(37)  # slow servos get the time to go this far from pose to pose


def driven_joints(body: Body) -> list[int]:
    """Indices of the joints that can push: not stuck or lost, nor on a limp branch."""
    limp = (number for number, joint in enumerate(body.joints, 1) if joint.state == "limp")
    idle = body.lost.union(*map(body.branch, limp))
    return [at for at, joint in enumerate(body.joints) if joint.state == "sound" and at + 1 not in idle]


class Genes:
    """Each driven joint's true angle in each pose, then the tempo; so a reversed servo changes nothing."""

    def __init__(self, body: Body, slowness: float = 1.0) -> None:
        self._driven = driven_joints(body)
        joints = [body.joints[at] for at in self._driven]
        self._signs = np.array([joint.direction for joint in joints])
        self._zeros = np.array([joint.zero for joint in joints])
        self._lifting = np.array([np.dot(joint.axis, LIFTING) for joint in joints])
        self._limits = body.limits[self._driven].T
        self._speeds = SPEED_SHARE * np.array([body.parts[at].speed for at in self._driven])
        self._seconds = slowness * max(SHORTEST_LINE, SHORTEST_SWING / float(np.median(self._speeds)))
        # A stuck servo is told to be where it is, so that it does not strain.
        held = [joint.direction * joint.zero * (joint.state == "stuck") for joint in body.joints]
        self._held = np.clip(held, *body.limits.T)

    def random(self, rng: np.random.Generator, count: int) -> Array:
        """Wiggles about a stance in which lifting joints tend to point down."""
        spread = 0.3 + 0.25 * np.abs(self._lifting)
        stances = rng.uniform(-1, 1, (count, 1, len(spread))) * spread - 0.25 * self._lifting
        angles = stances + rng.normal(0, 0.3, (count, POSES, len(spread)))
        return np.column_stack([angles.reshape(count, -1), np.full(count, 0.5)])

    def decode(self, vectors: Array) -> tuple[Array, Array, Array]:
        """(m, POSES, n) commands, (m,) seconds a pose, and (m,) how far each had to be cut to fit."""
        seconds = self._seconds * np.minimum(1 + np.abs(vectors[:, -1]) / 2, LONGEST_LINE)
        wanted = (vectors[:, :-1].reshape(len(vectors), POSES, -1) * UNIT - self._zeros) * self._signs
        commands = np.clip(wanted, *self._limits)
        middle = commands.mean(axis=1, keepdims=True)
        swing = np.abs(commands - np.roll(commands, 1, axis=1)).max(axis=1, keepdims=True)
        kept = np.minimum(1, self._speeds * seconds[:, None, None] / (swing + 1e-9))
        poses = np.tile(self._held, (len(vectors), POSES, 1))
        poses[..., self._driven] = np.clip(middle + (commands - middle) * kept, *self._limits)
        cut = (((wanted - commands) / UNIT) ** 2).sum(axis=(1, 2)) + ((1 - kept) ** 2).sum(axis=(1, 2))
        return poses, seconds, cut
