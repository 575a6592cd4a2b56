"""What stands between a learner and the motors: the joints' ranges, their speeds, and the forecast."""

import math

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.tilt import up_from_tilt
from selfmodel_ros.errors import BadInput
from selfmodel_ros.gait.genes import driven_joints
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.physics.forecast import ACCEPTED_RISK, SAFE_LEAN, SAFE_LURCH, forecast
from selfmodel_ros.physics.table import pack_all
from selfmodel_ros.physics.walker import without_limp_parts
from selfmodel_ros.robots.robot import Robot

SWING = math.radians(45)  # either side of flat
STRIDE = math.radians(18)  # the most that a joint needs to go in one step; slow servos get longer steps
SHORTEST_STEP = 0.1  # s
SPEED_SHARE = 0.95  # so that the driver never falls behind, which would cut corners
LOOKS = np.linspace(0, 1, 5)[:, None]  # along each line
RETREATS = (1.0, 0.8, 0.5, 0.0)  # shares of a wanted pose, tried in turn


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
        seconds = max(SHORTEST_STEP, STRIDE / speeds[self.joints].min())
        self.seconds = robot.period * math.ceil(seconds / robot.period - 1e-6)  # of one step
        self._stride = speeds * self.seconds
        self._bodies = pack_all([without_limp_parts(body) for body in belief.guard or belief.ensemble])
        self.pose = self.rest
        self.held_back = 0  # steps at which the forecast refused the wanted pose

    def sensors(self, joints: Array, tilt: Array) -> Array:
        return np.concatenate([self.as_motors(joints), tilt / SAFE_LEAN])

    def as_motors(self, poses: Array) -> Array:
        return (poses[..., self.joints] - self._middle) / self._half

    def follow(self, motors: Array) -> Array:
        """The next pose: towards the wanted one if that is safe, else nearer to flat, else where it is."""
        wanted = self.rest.copy()
        wanted[self.joints] = self._middle + self._half * np.clip(motors, -1, 1)
        for share in RETREATS:
            change = self.rest + share * (wanted - self.rest) - self.pose
            pose = self.pose + np.clip(change, -self._stride, self._stride)
            if is_safe := self.allows(pose):
                self.pose = pose
            self.held_back += share == 1 and not is_safe
            if is_safe:
                break
        return self.pose

    def allows(self, pose: Array) -> bool:
        """Whether the line to a pose is harmless, and the way back to flat from anywhere along it."""
        ahead = forecast(self._bodies, self.pose + LOOKS * (pose - self.pose))
        up = up_from_tilt(ahead.tilt)
        falls = (up[:, 1:] * up[:, :-1]).sum(axis=-1) < math.cos(SAFE_LURCH)
        return bool((ahead.harmful[:, 1:] | falls).any(axis=1).mean() <= ACCEPTED_RISK)
