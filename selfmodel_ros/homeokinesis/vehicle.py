"""The paper's second example: a Braitenberg vehicle behind a light that keeps its distance s.

    y' = sin φ,  φ' = s (w s_l − s_r),  s_l,r = (1 + (2R/s) cos(ψ ± α)) / s²,  ψ = φ + arctan(y/s)

The coupling w is the one weight that learns, and the predictor expects the sensors not to change.
"""

import math

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import kernel
from selfmodel_ros.homeokinesis.unit import Design, Units, act, learn, make_units, sense

DISTANCE, RADIUS, ALPHA = 10.0, 0.1, math.pi / 4
STEP = 0.5  # also the predictor's τ
PACE = 1e9  # τ²/θ at s = 10, with which w relaxes in about 2.4 time units
SAMPLES = 1000


def drive(
    w: float,
    y: float,
    phi: float,
    *,
    learning: bool,
    duration: float = 10_000.0,
    distance: float = DISTANCE,
) -> Array:
    """SAMPLES rows of time, x, y, φ and w."""
    # ∂²E/∂w² falls as s⁻⁸, so θ must fall with it for learning to stay as fast.
    rate = PACE * (distance / DISTANCE) ** 8 / STEP if learning else 0.0
    units = make_units(Design(sensors=2, motors=1, predictor="unchanged", controller_rate=rate))
    units.K[0, 0, :2] = w, -1
    units.plastic[0, 0, 1:] = 0
    log = np.empty((SAMPLES, 5))
    _drive(
        units.view(np.ndarray),
        float(y),
        float(phi),
        float(distance),
        round(duration / STEP / SAMPLES),
        np.empty(2),
        log,
    )
    return log


def follows(log: Array) -> bool:
    """Whether, over the last tenth of a drive, the vehicle keeps to a line that runs with the light."""
    last = log[-len(log) // 10 :]
    return bool(np.ptp(last[:, 2]) < 0.1 and np.cos(last[:, 3]).min() > 0.99)


@kernel
def _drive(units: Units, y: float, phi: float, s: float, stride: int, light: Array, log: Array) -> None:
    unit, x, contrast = units[0], 0.0, 2 * RADIUS / s**3
    for row in range(len(log)):
        log[row, 0], log[row, 1], log[row, 2], log[row, 3] = row * stride * STEP, x, y, phi
        log[row, 4] = unit.K[0, 0]
        for _ in range(stride):
            bearing = phi + math.atan(y / s)
            cos, sin = math.cos(bearing), math.sin(bearing)
            for i, angle in enumerate((ALPHA, -ALPHA)):
                light[i] = 1 / s**2 + contrast * (cos * math.cos(angle) - sin * math.sin(angle))
                unit.P[i, 0] = -STEP * s * contrast * (sin * math.cos(angle) + cos * math.sin(angle))
            sense(unit, light)
            if unit.controller_rate:
                learn(unit)
            turn = STEP * s * act(unit)
            x += STEP * math.cos(phi + turn / 2)
            y += STEP * math.sin(phi + turn / 2)
            phi += turn
