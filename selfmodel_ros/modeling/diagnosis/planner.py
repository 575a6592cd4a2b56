"""Choosing the action whose reading best tells the faults apart."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from selfmodel_ros.body.damage import damaged
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.errors import CouldNotTell
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.modeling.diagnosis.catalogue import UNEXPLAINED
from selfmodel_ros.modeling.diagnosis.information import expected_gains
from selfmodel_ros.modeling.diagnosis.posterior import Posterior
from selfmodel_ros.modeling.diagnosis.workmanship import WORKMANSHIPS
from selfmodel_ros.physics.forecast import forecast, safe
from selfmodel_ros.physics.lanes import Floats
from selfmodel_ros.physics.table import MASS, MASS_CENTER, pack_all
from selfmodel_ros.physics.walker import without_limp_parts

# What a nat is worth: of the faults' parts and kinds, and of whether there is any. Without the second, the
# actions would go on telling apart unlikely faults while a whole leg is still untried.
QUESTIONS = np.array([0.25, 0.75])
SAMPLES = 128  # hypotheses that an action is scored on
GUARDS = 40  # bodies that its safety is judged on
FIRST_ROUND, LATER_ROUND, ROUNDS = 128, 48, 3  # actions scored: at random, then near the best
MOST_CANDIDATES = 256
PLAIN = math.radians(3)  # a difference in tilt that shows a fault
WOBBLE = math.radians(3)  # a pose that a small shift of weight turns further than this reads unreliably
# A pose may balance on two narrow feet in the model and topple in life, so the weight is shifted when safety
# is judged: by this share of the body's reach, in NUDGES directions.
UNBALANCE, NUDGES = 0.07, 8
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))  # any number of its multiples lie evenly round a circle
REACHES = (1.0, 0.6, 0.3, 0.1)  # shares of the range that are tried, until some action is safe


def _systematic(shares: Array, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """`count` evenly spaced draws."""
    ends = np.cumsum(shares)
    return np.minimum(
        np.searchsorted(ends, (np.arange(count) + rng.random()) / count * ends[-1]), len(ends) - 1
    )


def _thinned(weights: Array, rng: np.random.Generator) -> tuple[NDArray[np.intp], Array]:
    """About SAMPLES distinct rows with unbiased weights: the heavy ones, and a draw of the light ones."""
    least = 1 / SAMPLES
    for _ in range(20):
        least = max(np.minimum(weights, least).sum() / SAMPLES, 1e-7)
    rows = np.unique(_systematic(np.minimum(weights, least), SAMPLES, rng))
    kept = np.maximum(weights[rows], least)
    return rows, kept / kept.sum()


def _unbalanced(bodies: Sequence[Body], shift: float) -> Floats:
    """Tables in which each body's weight is `shift` metres from its place, each in another direction."""
    tables = pack_all(bodies)
    headings = GOLDEN_ANGLE * np.arange(len(tables))
    leverage = tables[:, :, MASS].sum(axis=1) / tables[:, 0, MASS]
    tables[:, 0, MASS_CENTER : MASS_CENTER + 2] += (shift * leverage * [np.cos(headings), np.sin(headings)]).T
    return tables


class Planner:
    """Serves for one action."""

    def __init__(self, belief: Belief, posterior: Posterior, rng: np.random.Generator) -> None:
        self._posterior, self._rng = posterior, rng
        rows, self._weights = _thinned(posterior.weights, rng)
        self._sample = posterior.pool[rows]
        names = posterior.catalogue.names[posterior.named[rows]]
        self._answers = np.stack([posterior.catalogue.groups(names)[1], names.any(axis=1)], dtype=np.intp)
        # Before the readings have told, an action is chosen to work on a usual robot.
        made = posterior.joint.sum(axis=(0, 2))
        self._workmanship = WORKMANSHIPS[0 if made[0] > 0.6 else 1 + int(made[1:].argmax())]

        members = belief.guard or belief.ensemble or (belief.best,)
        bodies = []
        for row in _systematic(posterior.weights, GUARDS, rng):
            faults = [fault for fault in posterior.faults(row) if fault.kind != UNEXPLAINED]
            bodies.append(without_limp_parts(damaged(members[rng.integers(len(members))], *faults)))
        shift = UNBALANCE * np.linalg.norm(belief.best.flat_centers(), axis=1).max()
        self._guards = _unbalanced(bodies, shift)
        self._nudged = _unbalanced([max(bodies, key=bodies.count)] * NUDGES, shift)

    def gains(self, actions: Array, are_all: bool = False) -> Array:
        """For each action, about how many nats its reading would tell.

        If these `are_all` the actions that can be had, a fault that few of them show counts for more: the
        others will come to light anyway.
        """
        expected = self._posterior.evidence.predict(self._sample, actions, self._workmanship)
        weights, leader = self._weights, self._weights.argmax()
        if are_all:
            shown = (np.abs(expected[..., :2] - expected[leader, :, :2]).max(axis=2) > PLAIN).sum(axis=1)
            weights = weights / np.sqrt(np.maximum(shown, 1))
            weights /= weights.sum()
        gains = np.empty((len(QUESTIONS), len(actions)))
        expected_gains(np.ascontiguousarray(expected.swapaxes(0, 1)), weights, self._answers, gains)
        tilts = forecast(self._nudged, actions).tilt
        steady = (np.abs(tilts - np.median(tilts, axis=0)).max(axis=2) < WOBBLE).mean(axis=0)
        return QUESTIONS @ gains * (0.25 + 0.75 * steady)

    def _safe(self, actions: Array) -> Array:
        """Those that harm no nudged copy of the likeliest body, and hardly any other body."""
        actions = actions[safe(self._nudged, actions)]
        return actions[safe(self._guards, actions)] if len(actions) else actions

    def pick(self, candidates: Array, guarded: bool) -> tuple[Array, float]:
        """The best of the given actions, and its gain."""
        if guarded:
            candidates = self._safe(candidates)
            if not len(candidates):
                raise CouldNotTell("none of the actions on offer is safe; offer smaller ones")
        candidates = self._rng.permutation(candidates)[:MOST_CANDIDATES]
        gains = self.gains(candidates, are_all=True)
        return candidates[gains.argmax()], float(gains.max())

    def search(self, limits: Array) -> tuple[Array, float]:
        """The best safe action within (n, 2) limits that a short search finds, and its gain."""
        rng, (low, high) = self._rng, limits.T
        flat = np.clip(0.0, low, high)
        for reach in REACHES:
            actions = flat + reach * (rng.uniform(low, high, (2 * FIRST_ROUND, len(low))) - flat)
            if len(actions := self._safe(actions)[:FIRST_ROUND]):
                break
        else:
            raise CouldNotTell(
                "no action is safe for this body; check that its parts are clear of each other"
            )
        gains = self.gains(actions)
        for _ in range(ROUNDS):
            parents = actions[rng.choice(np.argsort(-gains)[:4], 2 * LATER_ROUND)]
            steps = rng.normal(0, 0.2, parents.shape) * (high - low) * (rng.random(parents.shape) < 0.4)
            tried = np.clip(parents + steps, low, high)
            if len(tried := self._safe(tried)[:LATER_ROUND]):
                actions, gains = np.concatenate([actions, tried]), np.append(gains, self.gains(tried))
        return actions[gains.argmax()], float(gains.max())
