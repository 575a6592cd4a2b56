"""What the servos themselves say: their readings, overloads and silence."""

import math
from collections.abc import Sequence

import numpy as np

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.modeling.diagnosis.catalogue import UNEXPLAINED, Catalogue

SENSOR_ERROR = math.radians(2.5)  # of a sound joint's reading from its command
ASTRAY = math.radians(6)  # a reading further than this from the command is believed instead of it
REPEAT = math.radians(0.5)  # between two readings of a joint that has not moved
ANYWHERE = -math.log(math.radians(160))  # log density of a reading that could be any angle
AT_STOP = 0.3  # the chance that a limp joint rests at an end of its range
# The chance that a servo is silent, and that an action overloads it, if it is:
SILENT = {"sound": 1e-5, "stuck": 0.01, "limp": 0.05, "lost": 0.5, "beyond": 0.7, UNEXPLAINED: 0.3}
OVERLOAD = {"sound": 0.003, "stuck": 0.5, "limp": 1e-4, "lost": 0.001, "beyond": 0.001, UNEXPLAINED: 0.1}


def readings_of(trials: Sequence[Trial], count: int) -> Array:
    """(trials, n), with NaN where there is none."""
    return np.array([trial.measured or (math.nan,) * count for trial in trials]).reshape(len(trials), count)


def held_angles(commands: Array, readings: Array) -> Array:
    """Where the joints were. Their sensors are often worse than their control, so small gaps are ignored."""
    return np.where(np.abs(readings - commands) > ASTRAY, readings, commands)


def _normal(miss: Array, deviation: float) -> Array:
    return -0.5 * (miss / deviation) ** 2 - math.log(deviation * math.sqrt(math.tau))


def _mostly(log_density: Array, share: float) -> Array:
    return np.logaddexp(log_density + math.log(share), ANYWHERE + math.log1p(-share))


def _repeats(steps: Array) -> Array:
    """The log density of the difference between two readings of one angle."""
    return np.logaddexp(_normal(steps, REPEAT) + math.log(0.8), _normal(steps, SENSOR_ERROR) + math.log(0.2))


def _joint_evidence(
    commands: Array, readings: Array, limits: Array, overloads: int, silent: bool
) -> dict[str, float]:
    """The log likelihood of one joint's record, for each state that it may be in."""
    known = np.isfinite(readings)
    order = np.argsort(commands[known], kind="stable")
    gaps, seen = (readings - commands)[known][order], readings[known][order]
    first = ANYWHERE if len(seen) else 0.0
    still = _repeats(np.diff(seen))
    # A sensor's error belongs to the angle, so a command that is given again says nothing new of it.
    again = np.diff(seen - gaps) < REPEAT
    fresh = np.append(gaps[:1], gaps[1:][~again])
    near = np.logaddexp(
        _normal(fresh, SENSOR_ERROR) + math.log(0.95), _normal(fresh, ASTRAY) + math.log(0.05)
    )
    rough = _mostly(near, 0.995).sum() + _mostly(still[again], 0.99).sum()
    # A good sensor has much the same error at every angle, which must not look like a fault.
    steps = _repeats(np.diff(gaps))
    fine = _mostly(near[:1], 0.995).sum() + _mostly(steps, 0.995).sum()
    follows = np.logaddexp(rough, fine) - math.log(2)
    # A limp joint often falls against a stop, and so seems to obey a command to go there.
    from_stop = np.abs(seen[:, None] - limits).min(axis=1)
    stopped = math.log(AT_STOP / 2) + _normal(from_stop, REPEAT)
    hangs = np.logaddexp(
        np.append(ANYWHERE, _mostly(still, 0.15))[: len(seen)] + math.log(1 - AT_STOP), stopped
    ).sum()
    wedged = first + _mostly(still, 0.99).sum()
    # The servo of a lost part has no load: it follows its commands or stays put, unless its sensor is torn.
    lost = np.logaddexp.reduce(np.add(np.log([0.9, 0.08, 0.02]), [follows, wedged, hangs]))
    read = {
        "sound": follows,
        "stuck": wedged,
        "limp": hangs,
        "lost": lost,
        "beyond": lost,
        UNEXPLAINED: first + _mostly(steps, 0.8).sum(),
    }
    evidence = {}
    for state, value in read.items():
        evidence[state] = value + math.log(SILENT[state] if silent else 1 - SILENT[state])
        evidence[state] += overloads * math.log(OVERLOAD[state])
    if not overloads:  # once only: a slipping gear or a low torque limit never trips the driver
        evidence["stuck"] += math.log(1 - OVERLOAD["stuck"])
    return evidence


def servo_evidence(body: Body, catalogue: Catalogue, trials: Sequence[Trial]) -> Array:
    """For each fault, the log likelihood of the servos' record, less that of a sound robot."""
    readings = readings_of(trials, len(body))
    commands = np.array([trial.command for trial in trials]).reshape(readings.shape)
    reported = [np.isfinite(row).any() for row in readings]
    readings[[not trial.ok for trial in trials]] = math.nan  # taken on the way
    states = {state: catalogue.having[state] for state in ("stuck", "limp", "lost", UNEXPLAINED)}
    states["beyond"] = catalogue.gone & ~states["lost"]
    total = np.zeros(len(catalogue))
    for at in np.subtract(sorted(set(body.order) - body.lost), 1):
        silent = False  # the last word counts, so one lost packet is forgotten
        for trial, has_readings in zip(trials, reported, strict=True):
            if trial.status == f"silent joint_{at + 1}":
                silent = True
            elif has_readings and trial.measured:
                silent = math.isnan(trial.measured[at])
        overloads = sum(trial.status == f"overload joint_{at + 1}" for trial in trials)
        evidence = _joint_evidence(commands[:, at], readings[:, at], body.limits[at], overloads, silent)
        if body.joints[at].state != "sound":
            continue  # the model already has it stuck or limp
        for state, faults in states.items():
            total += faults[:, at] * (evidence[state] - evidence["sound"])
        if len(seen := readings[np.isfinite(readings[:, at]), at]):
            total += _nearest_only(catalogue, at, float(np.median(seen)))
    return total


def _nearest_only(catalogue: Catalogue, at: int, angle: float) -> Array:
    """The reading tells where a joint is stuck, so one of its faults takes the prior of them all."""
    stuck = catalogue.having["stuck"][:, at]
    change = np.where(stuck, -1e3, 0.0)
    nearest = np.where(stuck, np.abs(catalogue.amounts["stuck"][:, at] - angle), np.inf).argmin()
    change[nearest] = np.logaddexp.reduce(catalogue.log_priors[stuck]) - catalogue.log_priors[nearest]
    return change
