"""The functional unit of Der, Steinmetz and Pasemann (1999): a controller, a predictor and one error.

    controller  u = reach · tanh(K (x, 1) / reach), at every step
    predictor   x̂ = x + W φ(x), `horizon` steps ahead (or back); φ holds products of sensors
    error       E = ½ ‖x̂ − what was really sensed‖², which both K and W descend

A unit is one NumPy record, so that compiled loops hold it by a pointer and a team of experts is an array.
"""

import math
from dataclasses import dataclass, fields
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from selfmodel_ros.body.parts import MAX_PARTS, Array
from selfmodel_ros.compiled import inner
from selfmodel_ros.errors import BadInput

Unit = Any  # a record of the type UNIT
Units = np.ndarray  # of such records

MOTORS, SENSORS, TERMS, HISTORY = MAX_PARTS, MAX_PARTS + 2, 20, 32
# The degrees of the products in φ.
PREDICTORS = {
    "unchanged": (),
    "drift": (0,),
    "proportional": (1,),
    "linear": (0, 1),
    "quadratic": (0, 1, 2),
    "cubic": (0, 1, 2, 3),
}
TINY = 1e-12


@dataclass(frozen=True)
class Design:
    """All of a unit that is not learnt."""

    sensors: int
    motors: int
    predictor: str = "linear"
    watched: tuple[int, ...] | None = None  # the sensors that it reads; all by default
    horizon: int = 1  # steps
    backward: bool = False  # reconstruct the past instead of predicting the future
    reach: float = math.inf  # the largest motor value
    controller_rate: float = 0.0
    predictor_rate: float = 0.0
    response_rate: float = 0.0
    largest_step: float = math.inf  # of a controller weight
    largest_weight: float = math.inf
    forgetting: float = 0.1  # the weight of the newest step in the running means
    fitted: bool = False  # take the predictor to follow a change of K at once, as in the paper's section 2
    motors_known: bool = False  # P is given, so the response learns only how the sensors move each other
    relative: bool = False  # the controller descends ln E, so its pace does not depend on the noise's size


_SETTINGS = [(field.name, field.type) for field in fields(Design) if field.type in (int, float, bool)]
UNIT = np.dtype(
    [
        *_SETTINGS,
        ("time", int),  # steps sensed so far
        ("terms", int),
        ("error", float),  # the latest E
        ("mean_error", float),
        ("watched", float, SENSORS),  # 1 or 0
        ("factors", np.uint8, (TERMS, 3)),  # the entries of (x, 1) whose product is each term of φ
        ("K", float, (MOTORS, SENSORS + 1)),
        ("plastic", float, (MOTORS, SENSORS + 1)),  # 1 where K learns, else 0
        ("slope", float, (MOTORS, SENSORS + 1)),  # the latest ∂E/∂K
        ("W", float, (SENSORS, TERMS)),
        # The response over one step, x⁺ ≈ P u + Q (x, 1), which carries the error back to the controller.
        ("P", float, (SENSORS, MOTORS)),
        ("Q", float, (SENSORS, SENSORS + 1)),
        ("seen", float, (HISTORY, SENSORS + 1)),  # a ring of (x, 1)
        ("sent", float, (HISTORY, MOTORS)),  # a ring of u
        ("features", float, TERMS),  # the latest φ
        ("miss", float, SENSORS),  # the latest x̂ − x
        ("surprise", float, SENSORS),  # the latest x⁺ − P u − Q (x, 1)
        ("mean_surprise", float),
        ("peak_lean", float),  # a fading maximum, kept by the cyclic rule
        ("pull", float, (2, SENSORS + 1)),  # ∂E/∂x at two neighbouring steps
    ],
    align=True,
)


def make_units(*designs: Design) -> np.recarray:
    """New units, with K = W = P = 0 and Q = I: they do nothing, and expect nothing to change."""
    units = np.zeros(len(designs), UNIT)
    for unit, design in zip(units, designs, strict=True):
        if design.predictor not in PREDICTORS:
            raise BadInput(f"there is no predictor {design.predictor!r}; choose from {', '.join(PREDICTORS)}")
        one = design.sensors  # where (x, 1) keeps its 1
        watched = list(range(one) if design.watched is None else design.watched)
        terms = [
            product + (one,) * (3 - degree)
            for degree in PREDICTORS[design.predictor]
            for product in combinations_with_replacement(watched, degree)
        ]
        for name, size, least, most in (
            ("sensors", design.sensors, 1, SENSORS),
            ("motors", design.motors, 1, MOTORS),
            ("steps of horizon", design.horizon, 1, HISTORY - 1),
            ("predictor terms", len(terms), 0, TERMS),
        ):
            if not least <= size <= most:
                raise BadInput(f"a unit takes {least} to {most} {name}, not {size}")
        for name, _ in _SETTINGS:
            unit[name] = getattr(design, name)
        unit["terms"] = len(terms)
        unit["factors"][: len(terms)] = np.reshape(terms, (-1, 3))
        unit["watched"][watched] = unit["plastic"][:, [*watched, one]] = unit["seen"][:, one] = 1
        unit["Q"][:one, :one] = np.eye(one)
    return units.view(np.recarray)


@inner
def ago(unit: Unit, steps: int) -> int:
    """The row of `seen` and `sent` from so many steps before the latest."""
    return (unit.time - 1 - steps) & (HISTORY - 1)


@inner
def clip(value: float, limit: float) -> float:
    """Unlike min and max, this lets NaN through, to be noticed."""
    return limit if value > limit else -limit if value < -limit else value


@inner
def sense(unit: Unit, x: Array) -> None:
    unit.time += 1
    now = ago(unit, 0)
    for i in range(unit.sensors):
        unit.seen[now, i] = x[i]


@inner
def act(unit: Unit) -> float:
    """Put the motor values for the latest sensors in `sent`, and return the first."""
    now = ago(unit, 0)
    for m in range(unit.motors):
        drive = 0.0
        for j in range(unit.sensors + 1):
            drive += unit.K[m, j] * unit.seen[now, j]
        unit.sent[now, m] = drive if math.isinf(unit.reach) else unit.reach * math.tanh(drive / unit.reach)
    return unit.sent[now, 0]


@inner
def learn(unit: Unit) -> None:
    """The 1999 rule: one step down E for the controller, and one for the predictor."""
    if unit.time <= unit.horizon:
        return
    _find_miss(unit)
    _find_slope(unit)
    descend(unit)
    size = 1.0  # dividing by 1 + ‖φ‖² keeps the step stable however large the sensors grow
    for t in range(unit.terms):
        size += unit.features[t] * unit.features[t]
    for i in range(unit.sensors):
        for t in range(unit.terms):
            unit.W[i, t] -= unit.predictor_rate / size * unit.miss[i] * unit.features[t]


@inner
def descend(unit: Unit) -> None:
    """Move K against `slope`, which belongs to the latest `error`."""
    unit.mean_error += unit.forgetting * (unit.error - unit.mean_error)
    scale = 1 / (unit.mean_error + TINY) if unit.relative else 1.0
    for m in range(unit.motors):
        for j in range(unit.sensors + 1):
            step = unit.controller_rate * scale * unit.plastic[m, j] * unit.slope[m, j]
            unit.K[m, j] = clip(unit.K[m, j] - clip(step, unit.largest_step), unit.largest_weight)


@inner
def _find_miss(unit: Unit) -> None:
    """Score the prediction that spans the last `horizon` steps."""
    now, then = ago(unit, 0), ago(unit, unit.horizon)
    source, target = (now, then) if unit.backward else (then, now)
    for t in range(unit.terms):
        a, b, c = unit.factors[t, 0], unit.factors[t, 1], unit.factors[t, 2]
        unit.features[t] = unit.seen[source, a] * unit.seen[source, b] * unit.seen[source, c]
    unit.error = 0.0
    for i in range(unit.sensors):
        miss = unit.watched[i] * (unit.seen[source, i] - unit.seen[target, i])
        for t in range(unit.terms):
            miss += unit.W[i, t] * unit.features[t]
        unit.miss[i] = miss
        unit.error += miss * miss / 2


@inner
def _find_slope(unit: Unit) -> None:
    """∂E/∂K by the chain rule, back through every step of the horizon, with its first state held."""
    count, now, then = unit.sensors, ago(unit, 0), ago(unit, unit.horizon)
    for i in range(count):
        unit.pull[0, i] = unit.miss[i] if unit.backward else -unit.miss[i]
    if unit.backward:  # the latest sensors are the predictor's input
        for t in range(unit.terms):
            weight = 0.0
            for i in range(count):
                weight += unit.miss[i] * unit.W[i, t]
            a, b, c = unit.factors[t, 0], unit.factors[t, 1], unit.factors[t, 2]
            unit.pull[0, a] += weight * unit.seen[now, b] * unit.seen[now, c]
            unit.pull[0, b] += weight * unit.seen[now, a] * unit.seen[now, c]
            unit.pull[0, c] += weight * unit.seen[now, a] * unit.seen[now, b]
    for back in range(1, unit.horizon + 1):
        row, later, earlier = ago(unit, back), (back - 1) & 1, back & 1
        share = back / unit.horizon
        for j in range(count):
            total = 0.0
            for i in range(count):
                total += unit.pull[later, i] * unit.Q[i, j]
            unit.pull[earlier, j] = total
        for m in range(unit.motors):
            push = 0.0
            for i in range(count):
                push += unit.pull[later, i] * unit.P[i, m]
            push *= 1 - (unit.sent[row, m] / unit.reach) ** 2
            for j in range(count + 1):
                cause = unit.seen[row, j]
                if unit.fitted:
                    # A fitted predictor's miss is uncorrelated with the path that it expects, so that
                    # part of the slope is only noise, and the noise grows with x. Leave it out.
                    cause -= share * unit.seen[then, j] + (1 - share) * unit.seen[now, j]
                    cause -= (share if unit.backward else 1 - share) * (unit.miss[j] if j < count else 0.0)
                unit.slope[m, j] = push * cause + (unit.slope[m, j] if back > 1 else 0.0)
                unit.pull[earlier, j] += push * unit.K[m, j]


@inner
def check_response(unit: Unit) -> None:
    """Compare the latest step with P and Q."""
    if unit.time < 2:
        return
    now, last, total = ago(unit, 0), ago(unit, 1), 0.0
    for i in range(unit.sensors):
        surprise = unit.seen[now, i]
        for m in range(unit.motors):
            surprise -= unit.P[i, m] * unit.sent[last, m]
        for j in range(unit.sensors + 1):
            surprise -= unit.Q[i, j] * unit.seen[last, j]
        unit.surprise[i] = surprise
        total += surprise * surprise / 2
    unit.mean_surprise += unit.forgetting * (total - unit.mean_surprise)


@inner
def learn_response(unit: Unit) -> None:
    """Move P and Q one step down ½ ‖surprise‖², scaled as the predictor's steps are."""
    last, size = ago(unit, 1), 0.0
    for m in range(unit.motors):
        size += unit.sent[last, m] ** 2
    for j in range(unit.sensors + 1):
        size += unit.seen[last, j] ** 2
    for i in range(unit.sensors):
        step = unit.response_rate / size * unit.surprise[i]
        for j in range(unit.sensors):
            unit.Q[i, j] += step * unit.seen[last, j]
        if not unit.motors_known:
            unit.Q[i, unit.sensors] += step
            for m in range(unit.motors):
                unit.P[i, m] += step * unit.sent[last, m]
