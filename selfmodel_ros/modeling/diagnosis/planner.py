"""Choosing the action whose reading best tells the faults apart."""

import math

import numpy as np
from numpy.typing import NDArray

from selfmodel_ros.body.damage import damaged
from selfmodel_ros.body.parts import Array
from selfmodel_ros.errors import CouldNotTell
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.modeling.diagnosis.catalogue import UNEXPLAINED
from selfmodel_ros.modeling.diagnosis.information import expected_gains
from selfmodel_ros.modeling.diagnosis.posterior import Posterior
from selfmodel_ros.modeling.diagnosis.workmanship import WORKMANSHIPS
from selfmodel_ros.physics.forecast import forecast, safe
from selfmodel_ros.physics.table import pack_all

SAMPLES = 128  # hypotheses that an action is scored on
GUARDS = 40  # bodies that its safety is judged on
FIRST_ROUND, LATER_ROUND, ROUNDS = 128, 48, 3  # actions scored: at random, then near the best
MOST_CANDIDATES = 256
WOBBLE = math.radians(3)  # a pose that a small shift of weight turns further than this reads unreliably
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


class Planner:
    """Serves for one action."""

    def __init__(self, belief: Belief, posterior: Posterior, rng: np.random.Generator) -> None:
        self._posterior, self._rng = posterior, rng
        rows, self._weights = _thinned(posterior.weights, rng)
        self._sample = posterior.pool[rows]
        self._names = posterior.catalogue.groups(posterior.catalogue.names[self._sample])[1]
        # Before the readings have told, an action is chosen to work on a usual robot.
        made = posterior.joint.sum(axis=(0, 2))
        self._workmanship = WORKMANSHIPS[0 if made[0] > 0.6 else 1 + int(made[1:].argmax())]

        members = belief.guard or belief.ensemble or (belief.best,)
        bodies = []
        for row in _systematic(posterior.weights, GUARDS, rng):
            faults = [fault for fault in posterior.faults(row) if fault.kind != UNEXPLAINED]
            bodies.append(damaged(members[rng.integers(len(members))], *faults))
        self._guards = pack_all(bodies)

    def gains(self, actions: Array) -> Array:
        """For each action, about how many nats its reading would tell of the faults' parts and kinds."""
        expected = self._posterior.evidence.predict(self._sample, actions, self._workmanship)
        gains = np.empty(len(actions))
        expected_gains(np.ascontiguousarray(expected.swapaxes(0, 1)), self._weights, self._names, gains)
        steady = (forecast(self._guards, actions).wobble < WOBBLE).mean(axis=0)
        return gains * (0.5 + 0.5 * steady)

    def pick(self, candidates: Array, guarded: bool) -> tuple[Array, float]:
        """The best of the given actions, and its gain."""
        if guarded:
            candidates = candidates[safe(self._guards, candidates)]
            if not len(candidates):
                raise CouldNotTell("none of the actions on offer is safe; offer smaller ones")
        candidates = self._rng.permutation(candidates)[:MOST_CANDIDATES]
        gains = self.gains(candidates)
        return candidates[gains.argmax()], float(gains.max())

    def search(self, limits: Array) -> tuple[Array, float]:
        """The best safe action within (n, 2) limits that a short search finds, and its gain."""
        rng, (low, high) = self._rng, limits.T
        flat = np.clip(0.0, low, high)
        for reach in REACHES:
            actions = flat + reach * (rng.uniform(low, high, (2 * FIRST_ROUND, len(low))) - flat)
            if len(actions := actions[safe(self._guards, actions)][:FIRST_ROUND]):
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
            if len(tried := tried[safe(self._guards, tried)][:LATER_ROUND]):
                actions, gains = np.concatenate([actions, tried]), np.append(gains, self.gains(tried))
        return actions[gains.argmax()], float(gains.max())
