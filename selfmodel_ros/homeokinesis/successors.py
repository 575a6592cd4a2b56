"""Two later rules for the same unit. Unlike the 1999 rule, neither is content with standing still.

Both take the unit's reach to be 1, so that u = tanh(K x + h), with h in the last column of K.
"""

import math

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import inner
from selfmodel_ros.homeokinesis.unit import SENSORS, TINY, Unit, ago, clip, descend

RIDGE = 1e-3  # λ, which keeps the time-loop error finite when a sensor does not respond at all
WORK_SHAPE = (2 * SENSORS + 2, SENSORS)
BIAS_STEP, BIAS_DECAY = 0.05, 0.999
MOST_VIGOUR, LEAN_DECAY = 1.25, 0.99


@inner
def _solve(matrix: Array, vector: Array, size: int) -> None:
    """Overwrite `vector` with matrix⁻¹ vector. A positive definite matrix needs no pivoting."""
    for k in range(size):
        for i in range(k + 1, size):
            factor = matrix[i, k] / matrix[k, k]
            vector[i] -= factor * vector[k]
            for j in range(k + 1, size):
                matrix[i, j] -= factor * matrix[k, j]
    for k in range(size - 1, -1, -1):
        for j in range(k + 1, size):
            vector[k] -= matrix[k, j] * vector[j]
        vector[k] /= matrix[k, k]


@inner
def learn_sox(unit: Unit, work: Array) -> None:
    """Sox (Der and Martius, 2012): descend the surprise e as it looks from the previous step's sensors.

        J = P D K + Q,  D = diag(1 − u²),  χ = (J Jᵀ + λ)⁻¹ e,  v = Jᵀχ,  E = ½ eᵀχ ≈ ½ ‖v‖²
        ∂E/∂K = r (x, 1)ᵀ − m (v, 0)ᵀ,  m = D Pᵀχ,  r = 2 m ∘ K v ∘ u

    E falls as J grows, so the loop becomes sensitive and leaves rest.
    """
    count, last = unit.sensors, ago(unit, 1)
    jacobian, gram, chi, v = work[:SENSORS], work[SENSORS:], work[-2], work[-1]
    for i in range(count):
        chi[i] = unit.surprise[i]
        for j in range(count):
            jacobian[i, j] = unit.Q[i, j]
        for m in range(unit.motors):
            gain = unit.P[i, m] * (1 - unit.sent[last, m] ** 2)
            for j in range(count):
                jacobian[i, j] += gain * unit.K[m, j]
        for k in range(i + 1):
            total = RIDGE if k == i else 0.0
            for j in range(count):
                total += jacobian[i, j] * jacobian[k, j]
            gram[i, k] = gram[k, i] = total
    _solve(gram, chi, count)
    unit.error = 0.0
    for j in range(count):
        unit.error += unit.surprise[j] * chi[j] / 2
        v[j] = 0.0
        for i in range(count):
            v[j] += jacobian[i, j] * chi[i]
    for m in range(unit.motors):
        push = echo = 0.0
        for i in range(count):
            push += unit.P[i, m] * chi[i]
            echo += unit.K[m, i] * v[i]
        push *= 1 - unit.sent[last, m] ** 2
        brake = 2 * push * echo * unit.sent[last, m]
        for j in range(count):
            unit.slope[m, j] = brake * unit.seen[last, j] - push * v[j]
        unit.slope[m, count] = brake
    descend(unit)


@inner
def _vigour(unit: Unit) -> float:
    """A factor on K. A cycle that hardly rocks the trunk also hardly travels, and can safely be larger.

    The last two sensors are the tilt, as a share of the safe lean.
    """
    now = ago(unit, 0)
    lean = math.hypot(unit.seen[now, unit.sensors - 2], unit.seen[now, unit.sensors - 1])
    unit.peak_lean = max(lean, LEAN_DECAY * unit.peak_lean)
    return min(max(2 - unit.peak_lean, 1.0), MOST_VIGOUR)


@inner
def learn_dep(unit: Unit, gain: float, bias_rate: float, cyclic: bool) -> None:
    """Differential extrinsic plasticity (Der and Martius, 2015), where motor m moves sensor m. With
    δ(t) = x(t) − x(t − 1) and d the unit's horizon:

        W ← W + ρ (δ(t) δ(t − d)ᵀ − W),  K = W with each row's joint weights scaled to the length `gain`

    It descends nothing: it strengthens whatever the body has just done. h pushes against a held pose.

    Joints that only go to and fro together undo each stroke. So `cyclic` keeps just the antisymmetric part
    of the product, which is the area that two sensors sweep out, and adds I to K: the pose then turns.
    Its whole rows are scaled, since a row's joint weights may then all be zero.
    """
    if unit.time < unit.horizon + 2:
        return
    now, last = ago(unit, 0), ago(unit, 1)
    then, before = ago(unit, unit.horizon), ago(unit, unit.horizon + 1)
    count, vigour = unit.sensors, _vigour(unit) if cyclic else 1.0
    for m in range(unit.motors):
        change, length = unit.seen[now, m] - unit.seen[last, m], 0.0
        earlier = unit.seen[then, m] - unit.seen[before, m]
        for j in range(count):
            product = change * (unit.seen[then, j] - unit.seen[before, j])
            if cyclic:
                product -= earlier * (unit.seen[now, j] - unit.seen[last, j])
            unit.W[m, j] += unit.controller_rate * (product - unit.W[m, j])
            if cyclic or j < unit.motors:
                length += unit.W[m, j] ** 2
        scale = vigour * gain / (math.sqrt(length) + TINY)
        for j in range(count):
            unit.K[m, j] = scale * unit.W[m, j]
        if cyclic:  # a lone joint has nothing to turn with, so it must overshoot and swing against h
            unit.K[m, m] = vigour if unit.motors > 1 else 1.5
        unit.K[m, count] = BIAS_DECAY * unit.K[m, count] - clip(bias_rate * unit.sent[last, m], BIAS_STEP)
