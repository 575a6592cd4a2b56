"""A freely turning pendulum, driven by a team of units that compete as experts.

    β'' = sin β − 0.1 β' + u + 0.05 · white noise,  with β = 0 upright and the sensors x = (sin β, β')

No one linear model fits this world: sin β rises with β' above the axle and falls with it below. The unit
whose response has lately been least surprised takes the motor, and it alone learns.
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

SENSOR_NAMES = ("sin", "speed")
STEP, FRICTION, NOISE = 0.1, 0.1, 0.05
UPRIGHT = 0.3  # rad
DWELL = 2  # steps for which a winner keeps the motor
HANGING = (math.pi, 0.0)
# The motor is too weak to lift the pendulum: it must be swung up, and then caught.
DESIGN = Design(
    sensors=2,
    motors=1,
    reach=0.6,
    largest_step=0.2,
    largest_weight=2.0,
    forgetting=0.5,
    fitted=True,
    motors_known=True,
    relative=True,
)


@dataclass(frozen=True)
class Life:
    """Each field is indexed by episode and step."""

    angle: Array
    speed: Array
    driver: Array  # the unit that had the motor
    error: Array  # its latest E

    @property
    def upright(self) -> float:
        """The share of the time within UPRIGHT of the top: the coarse fitness, which no unit sees."""
        return float(np.mean(np.cos(self.angle) > math.cos(UPRIGHT)))


def draw_kicks(rng: np.random.Generator, episodes: int, seconds: float) -> Array:
    """(episodes, steps) changes of speed from the noise."""
    return rng.normal(0, NOISE * math.sqrt(STEP), (episodes, round(seconds / STEP)))


def live(
    team: tuple[Design, ...],
    kicks: Array,
    *,
    start: tuple[float, float] = HANGING,
    weights: Array | None = None,
    lots: Array | None = None,
) -> Life:
    """One life of new units. They keep what they learn, but each episode begins at `start`, (β, β').

    `weights` (units, 2) replaces the zeros that K is born with. `lots`, shaped as `kicks` and within [0, 1),
    picks the driver by chance instead of by competition.
    """
    units = make_units(*team)
    units.P[:, 1, 0] = STEP
    if weights is not None:
        units.K[:, 0, :2] = weights[: len(team)] * units.watched[:, :2]
    log = np.empty((4, *kicks.shape))
    _live(units, kicks, np.empty((0, 0)) if lots is None else lots, *start, np.empty(2), log)
    return Life(*log)


@kernel
def _live(
    units: Units, kicks: Array, lots: Array, angle_0: float, speed_0: float, x: Array, log: Array
) -> None:
    for episode in range(len(kicks)):
        angle, speed, driver, held = angle_0, speed_0, 0, 0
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
            log[0, episode, step], log[1, episode, step] = angle, speed
            log[2, episode, step], log[3, episode, step] = driver, unit.error
            speed += STEP * (x[0] - FRICTION * speed + torque) + kicks[episode, step]
            angle += STEP * speed
            held += 1
