"""The paper's first example: dx = −(κ₀ + κ_c) x dt + σ dW, with the predictor x̂ = a x."""

import math
from dataclasses import replace

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import kernel
from selfmodel_ros.homeokinesis.unit import Design, Units, act, learn, make_units, sense

SIGMA, TAU, SUBSTEPS = 1.0, 0.1, 10
STEP = TAU / SUBSTEPS
DESIGN = Design(
    sensors=1,
    motors=1,
    predictor="proportional",
    horizon=SUBSTEPS,
    controller_rate=5.0,
    predictor_rate=0.2,
    largest_step=1.0,
    largest_weight=10.0,  # E falls for ever as κ grows, so something must end the descent
    fitted=True,
)


def expected_error(kappa: float) -> float:
    """E under the best predictor: σ² (1 − exp(−2κτ)) / 4κ. The paper's Eq. 4 is this divided by τ."""
    return SIGMA**2 * _fading(2 * kappa, TAU) / 2


def measured_error(kappa: float, rng: np.random.Generator, predictions: int = 50_000) -> float:
    """The mean E of a unit whose predictor alone learns. Each prediction starts anew, as x may run away."""
    design = replace(DESIGN, controller_rate=0.0, predictor_rate=0.005)
    return float(simulate(design, kappa, rng, predictions, restart=True)[predictions // 10 :, 3].mean())


def learning_run(kappa_0: float, rng: np.random.Generator, predictions: int = 2000) -> Array:
    """Rows of x, κ, a and E, one for each τ, from x = a = 1 and κ_c = 0."""
    return simulate(DESIGN, kappa_0, rng, predictions, restart=False)


def _fading(rate: float, time: float) -> float:
    """∫ exp(−rate · t) dt from 0 to `time`."""
    return -math.expm1(-rate * time) / rate if rate else time


def simulate(design: Design, kappa_0: float, rng: np.random.Generator, count: int, restart: bool) -> Array:
    """`count` rows of x, κ, a and E. With `restart`, each prediction begins at x = 1."""
    units = make_units(design)
    units.P[0, 0, 0] = STEP  # it knows which way its force pushes, and nothing of κ₀
    units.plastic[0, 0, 1] = 0  # the paper's controller has no constant term
    # These three make each step exact, for a force that is held over it.
    decay, gain = math.exp(-kappa_0 * STEP), _fading(kappa_0, STEP)
    kicks = rng.normal(0, SIGMA * math.sqrt(_fading(2 * kappa_0, STEP)), (count, SUBSTEPS))
    log = np.empty((count, 4))
    _wander(units.view(np.ndarray), decay, gain, kicks, restart, np.ones(1), log)
    log[:, 1] += kappa_0
    return log


@kernel
def _wander(
    units: Units, decay: float, gain: float, kicks: Array, restart: bool, x: Array, log: Array
) -> None:
    unit = units[0]
    for row in range(len(kicks)):
        for step in range(SUBSTEPS + 1):
            if step > 0:
                x[0] = decay * x[0] + gain * act(unit) + kicks[row, step - 1]
            elif restart or row == 0:
                x[0] = 1.0
            else:
                continue
            sense(unit, x)
        learn(unit)
        log[row, 0], log[row, 1], log[row, 2], log[row, 3] = x[0], -unit.K[0, 0], 1 + unit.W[0, 0], unit.error
