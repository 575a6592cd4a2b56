"""What stands between a learner and the motors: the joints' ranges, their speeds, and the forecast."""

import math
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.tilt import rotation_from_rpy, up_from_tilt
from selfmodel_ros.body.vectors import as_vector
from selfmodel_ros.errors import BadInput
from selfmodel_ros.gait.genes import driven_joints
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.physics.forecast import ACCEPTED_RISK, SAFE_LEAN, forecast
from selfmodel_ros.physics.onward import onward_lean
from selfmodel_ros.physics.table import pack_all
from selfmodel_ros.physics.walker import without_limp_parts
from selfmodel_ros.robots.robot import Robot

SWING = math.radians(45)  # either side of flat
STRIDE = math.radians(18)  # the most that a joint needs to go in one step; slow servos get longer steps
SHORTEST_STEP = 0.18  # s; quicker legs throw the trunk about, which statics cannot foresee
SPEED_SHARE = 0.95  # so that the driver never falls behind, which would cut corners
LOOKS = np.linspace(0.25, 1, 4)[:, None]  # along each line
RETREATS = np.array([[1.0], [0.8], [0.6], [0.3], [0.0]])  # shares of a wanted pose, tried in turn
MOMENTUM = 0.15  # s for which a rocking trunk is taken to keep its rate
# A physical robot cannot be set upright for nothing, so it gives up ground for a wider margin.
PHYSICAL_STEP = 0.3  # s
IMBALANCES = 0.15 * np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])  # shares of the trunk's size


def _unbalanced(bodies: list[Body]) -> list[Body]:
    """The bodies with the trunk's weight moved each way in turn, to show poses that only just balance."""
    moved = []
    for body, shift in islice(zip(cycle(bodies), cycle(IMBALANCES)), max(len(bodies), len(IMBALANCES))):
        center = as_vector(body.trunk.mass_center + shift * body.trunk.size)
        moved.append(replace(body, trunk=replace(body.trunk, mass_center=center)))
    return moved


class Leash:
    """Turns motor values into poses. It starts at `rest`, and takes each of its answers to be carried out."""

    def __init__(self, robot: Robot, belief: Belief) -> None:
        if len(belief.best) != len(robot.limits):
            raise BadInput(f"the model has {len(belief.best)} joints, but the robot has {len(robot.limits)}")
        low, high = np.clip(robot.flat + np.array([[-SWING], [SWING]]), *robot.limits.T)
        self.joints = [at for at in driven_joints(belief.best) if high[at] > low[at]]
        if not self.joints:
            raise BadInput("this body cannot play: none of its joints can be driven; repair one")
        self._middle, self._half = (high + low)[self.joints] / 2, (high - low)[self.joints] / 2
        # A stuck servo is told to be where it is, so that it does not strain.
        self.rest = np.clip(np.nan_to_num(robot.read().joints), *robot.limits.T)
        self.rest[self.joints] = robot.flat[self.joints]
        speeds = SPEED_SHARE * robot.speeds
        seconds = max(PHYSICAL_STEP if robot.physical else SHORTEST_STEP, STRIDE / speeds[self.joints].min())
        self.seconds = robot.period * math.ceil(seconds / robot.period - 1e-6)  # of one step
        self._stride = speeds * self.seconds
        bodies = [without_limp_parts(body) for body in belief.guard or belief.ensemble]
        self._bodies = pack_all(_unbalanced(bodies) if robot.physical else bodies)
        self._sensor, self._tilt_gain = rotation_from_rpy(belief.best.imu_rotation), belief.best.tilt_gain
        self._tilt: Array | None = None
        self.pose = self.rest
        self.held_back = 0  # steps at which the forecast refused the wanted pose

    def sensors(self, joints: Array, tilt: Array) -> Array:
        return np.concatenate([self.as_motors(joints), tilt / SAFE_LEAN])

    def as_motors(self, poses: Array) -> Array:
        return (poses[..., self.joints] - self._middle) / self._half

    def follow(self, motors: Array, tilt: Array) -> Array:
        """The next pose: towards the wanted one if that is safe, else nearer to flat, else where it is."""
        wanted = self.rest.copy()
        wanted[self.joints] = self._middle + self._half * np.clip(motors, -1, 1)
        changes = self.rest + RETREATS * (wanted - self.rest) - self.pose
        poses = np.vstack([self.pose + np.clip(changes, -self._stride, self._stride), self.pose])
        # A body that has begun to topple is past saving; it then gets the pose with which it leans least.
        danger = np.maximum(self._leans(poses, tilt), SAFE_LEAN)
        order = np.argsort(danger.round(2), kind="stable")
        chosen = next(at for at in order if at == len(RETREATS) or self._allows(poses[at]))
        self.held_back += int(chosen > 0)
        self.pose = poses[chosen]
        return self.pose

    def restart(self) -> None:
        """The robot has been brought to `rest`."""
        self.pose, self._tilt = self.rest, None

    def _leans(self, poses: Array, tilt: Array) -> Array:
        """For each pose, the lean that few bodies pass, from this tilt or from where it is swinging to."""
        swing = 0.0 if self._tilt is None else (tilt - self._tilt) * MOMENTUM / self.seconds
        self._tilt = tilt
        downs = -up_from_tilt(np.array([tilt, tilt + swing]) / self._tilt_gain) @ self._sensor.T
        leans = onward_lean(self._bodies, self.pose, np.tile(poses, (2, 1)), downs.repeat(len(poses), axis=0))
        worst = np.sort(leans.reshape(-1, 2, len(poses)).max(axis=1), axis=0)
        return worst[-1 - int(ACCEPTED_RISK * len(worst))]

    def _allows(self, pose: Array) -> bool:
        """Whether every part of the line to a pose passes the check that any other action has to."""
        ahead = forecast(self._bodies, self.pose + LOOKS * (pose - self.pose))
        return bool(ahead.harmful.any(axis=1).mean() <= ACCEPTED_RISK)
