"""A freely turning pendulum, driven by a team of units that compete as experts.

    β'' = sin β − 0.1 β' + u + 0.05 · white noise,  with β = 0 upright and the sensors x = (sin β, β')

No one linear model fits this world: sin β rises with β' above the axle and falls with it below. The unit
whose response was least surprised by the last step takes the motor, and it alone learns.
"""

import math
from dataclasses import dataclass

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import kernel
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

STEP, FRICTION, NOISE = 0.1, 0.1, 0.05
UPRIGHT = 0.3  # rad
SWINGING = 1.0  # rad from end to end; the noise alone gives about half of this
BEHAVIOURS = ("hanging", "swinging", "spinning", "balancing")
DWELL = 2  # steps for which a winner keeps the motor
# The motor is too weak to lift the pendulum: it must be swung up, and then caught.
DESIGN = Design(
    sensors=2,
    motors=1,
    reach=0.6,
    predictor_rate=0.2,
    largest_step=0.2,
    largest_weight=4.0,
    forgetting=1.0,
    motors_known=True,
    relative=True,
)


@dataclass(frozen=True)
class Life:
    """Each field is indexed by episode and step."""

    angle: Array
    driver: Array  # the unit that had the motor

    @property
    def upright(self) -> float:
        """The share of the time within UPRIGHT of the top: the coarse fitness, which no unit sees."""
        return float(np.mean(np.cos(self.angle) > math.cos(UPRIGHT)))

    @property
    def behaviour(self) -> str:
        """Which of BEHAVIOURS the last quarter of the last episode shows."""
        angle = self.angle[-1, -self.angle.shape[1] // 4 :]
        if np.ptp(angle) > math.tau:
            return "spinning"
        if np.ptp(angle) > SWINGING:
            return "swinging"
        return "balancing" if np.cos(angle).mean() > 0 else "hanging"


def draw_kicks(rng: np.random.Generator, episodes: int, seconds: float) -> Array:
    """(episodes, steps) changes of speed from the noise."""
    return rng.normal(0, NOISE * math.sqrt(STEP), (episodes, round(seconds / STEP)))


def live(
    team: tuple[Design, ...],
    kicks: Array,
    *,
    weights: Array | None = None,
    lots: Array | None = None,
) -> Life:
    """One life of new units. They keep what they learn, but each episode begins hanging at rest.

    `weights` (units, 2) replaces the zeros that K is born with. `lots`, shaped as `kicks` and within [0, 1),
    picks the driver by chance instead of by competition.
    """
    units = make_units(*team)
    units.P[:, 1, 0] = STEP
    units.plastic[:, 0, 2] = 0  # the controller has no constant term
    if weights is not None:
        units.K[:, 0, :2] = weights[: len(team)] * units.watched[:, :2]
    log = np.empty((2, *kicks.shape))
    _live(units.view(np.ndarray), kicks, np.empty((0, 0)) if lots is None else lots, np.empty(2), log)
    return Life(*log)


@kernel
def _live(units: Units, kicks: Array, lots: Array, x: Array, log: Array) -> None:
    for episode in range(len(kicks)):
        angle, speed, driver, held = math.pi, 0.0, 0, 0
        for k in range(len(units)):
            units[k].time = 0  # no prediction spans two episodes
        for step in range(kicks.shape[1]):
            x[0], x[1] = math.sin(angle), speed
            best = 0
            for k in range(len(units)):
                sense(units[k], x)
                check_response(units[k])
                if units[k].mean_surprise < units[best].mean_surprise:
                    best = k
            unit = units[driver]
            if held >= unit.horizon:  # it answers only for stretches that it drove
                learn(unit)
            if held > 0:
                learn_response(unit)
            if len(lots):
                best = int(lots[episode, step] * len(units))
            if held >= DWELL and best != driver:
                driver, held = best, 0
            torque = act(units[driver])
            for k in range(len(units)):
                units[k].sent[ago(units[k], 0), 0] = torque
            log[0, episode, step], log[1, episode, step] = angle, driver
            speed += STEP * (x[0] - FRICTION * speed + torque) + kicks[episode, step]
            angle += STEP * speed
            held += 1
