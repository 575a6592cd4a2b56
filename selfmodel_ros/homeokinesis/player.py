"""One unit in charge of a legged robot: sensors in, motor values out, and a step of learning between."""

import math
from dataclasses import replace

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import kernel
from selfmodel_ros.errors import BadInput, SelfModelError
from selfmodel_ros.homeokinesis.rules import DEFAULT_RULE, RULES, checked_rule
from selfmodel_ros.homeokinesis.successors import WORK_SHAPE, learn_dep, learn_sox
from selfmodel_ros.homeokinesis.unit import (
    Design,
    Units,
    act,
    ago,
    check_response,
    learn,
    learn_response,
    make_units,
    sense,
)

_CYCLIC, _DEP, _SOX, _PAPER = map(RULES.index, ("cyclic", "dep", "sox", "1999"))
_BASE = Design(sensors=1, motors=1, reach=1.0, response_rate=0.1, largest_step=0.05)
DESIGNS = {
    "cyclic": replace(_BASE, controller_rate=0.1),
    "dep": replace(_BASE, controller_rate=0.1),
    "sox": replace(_BASE, controller_rate=0.02, relative=True),
    "1999": replace(_BASE, controller_rate=0.1, predictor_rate=0.2),
}
DEP_GAIN = 1.5
TURN = 0.6  # the tangent of the angle by which a cyclic pose turns in a step, before tanh flattens it
BIAS_RATE = 0.1
NOISE = 0.02  # added to each sensor, since exact rest is a fixed point of every rule
DIVERGED = 1e3  # sensors and motors stay near 1, so no sound weight comes near this


class Runaway(SelfModelError):
    """Learning cannot go on, and its motor values must not be used."""


class Player:
    """The sensors are the joints, on the same scale as their motors, and then roll and pitch."""

    def __init__(self, joints: int, rule: str = DEFAULT_RULE, seed: int = 0) -> None:
        self.rule = checked_rule(rule)
        self.units = make_units(replace(DESIGNS[self.rule], sensors=joints + 2, motors=joints))
        self.units.K[0, :joints, :joints] = self.units.P[0, :joints, :joints] = np.eye(joints)
        self.units.Q[0, :joints] *= 0.05
        self._plain = self.units.view(np.ndarray)  # Numba takes far longer to recognise a recarray
        self._code = RULES.index(self.rule)
        # An antisymmetric K of rank 2 with rows of length g has the eigenvalues ±i g √(n/2).
        self._gain = TURN / math.sqrt(joints / 2) if self.rule == "cyclic" else DEP_GAIN
        self._joints, self._work = joints, np.empty(WORK_SHAPE)
        self._rng = np.random.default_rng([seed, 1999])

    @property
    def error(self) -> float:
        """The running mean of ½ ‖surprise‖², which every rule keeps, so that they can be compared."""
        return float(self._plain["mean_surprise"][0])

    def step(self, sensors: Array) -> Array:
        """Learn from the latest sensors, and answer them with motor values between −1 and 1."""
        if sensors.shape != (self._joints + 2,):
            raise BadInput(f"expected {self._joints} joints, roll and pitch, not shape {sensors.shape}")
        noisy, motors = sensors + self._rng.normal(0, NOISE, len(sensors)), np.empty(self._joints)
        if not _step(self._plain, self._code, self._gain, noisy, self._work, motors):
            if not np.isfinite(sensors).all():
                raise Runaway(f"sensor {np.argmin(np.isfinite(sensors)) + 1} is not a finite number")
            raise Runaway(f"the weights of the {self.rule} rule diverged; try another rule or seed")
        return motors


@kernel
def _step(units: Units, rule: int, gain: float, x: Array, work: Array, motors: Array) -> bool:
    """False if a weight has diverged. A sensor that is not finite leaves the unit as it was."""
    unit = units[0]
    for value in x:
        if not abs(value) < np.inf:
            return False
    sense(unit, x)
    if unit.time > 1:
        check_response(unit)
        if rule == _PAPER:
            learn(unit)
        elif rule == _SOX:
            learn_sox(unit, work)
        else:
            learn_dep(unit, gain, BIAS_RATE, rule == _CYCLIC)
        learn_response(unit)
    act(unit)
    sound = True  # a comparison with NaN is false
    for m in range(unit.motors):
        motors[m] = unit.sent[ago(unit, 0), m]
        for j in range(unit.sensors):
            sound &= abs(unit.K[m, j]) < DIVERGED and abs(unit.P[j, m]) < DIVERGED
        sound &= abs(unit.K[m, unit.sensors]) < DIVERGED
    for i in range(unit.sensors):
        for j in range(unit.sensors + 1):
            sound &= abs(unit.Q[i, j]) < DIVERGED and abs(unit.W[i, j]) < DIVERGED
    return sound
