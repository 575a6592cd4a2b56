"""The default explorer: the most informative action that the models expect to be safe and repeatable."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from selfmodel_ros.body.parts import Array, PartSet
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import CouldNotTell
from selfmodel_ros.modeling.belief import Belief, untried
from selfmodel_ros.modeling.default.credit import is_numb
from selfmodel_ros.modeling.default.information import information
from selfmodel_ros.physics.forecast import GENTLE, Forecast, forecast, passing
from selfmodel_ros.physics.table import pack_all

FIRST_REACH, DOUBTING_REACH, WIDEST_REACH = GENTLE, math.radians(45), math.radians(52)
GROWTH = math.radians(4)  # of the reach with each reading
SHAKY = math.radians(2)  # a pose that a nudge turns by more than this balances on an edge
CAUTION = 10  # an action loses this share of its worth for each share of the models that it harms
_SHUNNED = math.radians(10)  # an action this close to an abandoned one on every joint would fail as well
_DRAWN, _ELITE, _CHILDREN = 192, 8, 64
_UNSAFE = -1.0  # an unsafe action's worth is below this, and a safe one's is not


class InformedExplorer:
    rounds = 5  # of evolving the action

    def __init__(self, parts: PartSet, seed: int = 0, guarded: bool = False) -> None:
        """Its own actions are always checked for safety; `guarded` extends that to given candidates."""
        self._limits, self._seed, self._guarded = parts.limits, seed, guarded

    def choose(self, belief: Belief, trials: Sequence[Trial], candidates: Array | None = None) -> Array:
        # A dead sensor cannot end an action that tips the robot, so stop early.
        if belief.doubt and is_numb(trials):
            raise CouldNotTell(f"could not tell: {belief.doubt}")
        rng = np.random.default_rng([self._seed, 1, len(trials)])
        bodies = belief.ensemble + belief.guard
        designs = [[(j.parent, j.rotation[2], j.gain, *j.axis) for j in body.joints] for body in bodies]
        trees = np.unique(designs, axis=0, return_inverse=True)[1].ravel()
        tables = pack_all(bodies)
        abandoned = [trial for trial in trials if not trial.ok]

        def worth(actions: Array) -> Array:
            outcome = forecast(tables, actions)
            risk = outcome.harmful.mean(axis=0)
            value = np.maximum(self._value(outcome, trees, rng), 0)
            if candidates is not None and not self._guarded:
                return value * (1 - risk)
            allowed = passing(outcome, actions)
            for trial in abandoned:
                allowed &= np.abs(actions - trial.command).max(axis=1) >= _SHUNNED
            return np.where(allowed, value * np.exp(-CAUTION * risk), _UNSAFE - risk)

        if candidates is None:
            for shrinking in (1, 0.5, 0.25):
                actions, values = self._propose(worth, reach_of(belief, trials) * shrinking, rng)
                if values.max() > _UNSAFE:
                    return actions[values.argmax()]
        else:
            actions = fresh if len(fresh := untried(candidates, trials)) else untried(candidates, abandoned)
            if len(actions) and (values := worth(actions)).max() > _UNSAFE:
                return actions[values.argmax()].copy()
        raise CouldNotTell("no action is left that is expected to be safe")

    def _value(self, outcome: Forecast, trees: np.ndarray, rng: Generator) -> Array:
        return information(outcome.tilt, trees) * (outcome.wobble <= SHAKY).mean(axis=0)

    def _propose(self, worth: Callable[[Array], Array], reach: float, rng: Generator) -> tuple[Array, Array]:
        """Random actions, most with some joints at full reach, and then mutants of the best."""
        low, high = self._limits.clip(-reach, reach).T
        sizes = reach * rng.uniform(0.4, 1.3, (_DRAWN, 1)).clip(0, 1)
        actions = rng.uniform(-1.5, 1.5, (_DRAWN, len(low))).clip(-1, 1) * sizes
        moved = rng.random(actions.shape) < rng.uniform(0.3, 2, (_DRAWN, 1))  # a cramped body can move few
        actions = (actions * moved).clip(low, high)
        values = worth(actions)
        for _ in range(self.rounds):
            children = actions[np.argsort(-values)[rng.integers(_ELITE, size=_CHILDREN)]]
            children += (rng.random(children.shape) < 0.3) * rng.normal(0, 0.6 * reach, children.shape)
            children = (children * (rng.random(children.shape) > 0.05)).clip(low, high)
            actions, values = np.vstack([actions, children]), np.append(values, worth(children))
        return actions, values


class RandomExplorer(InformedExplorer):
    """The control: any action that is as large and as safe."""

    rounds = 0

    def _value(self, outcome: Forecast, trees: np.ndarray, rng: Generator) -> Array:
        return rng.random((outcome.lean.shape[1],))


def reach_of(belief: Belief, trials: Sequence[Trial]) -> float:
    """The largest angle to command. It widens as the models agree, and narrows after an abandoned action."""
    agreement = float(np.mean([part.face for part in belief.parts]))
    earned = FIRST_REACH + GROWTH * sum(trial.ok for trial in trials) * (1 + agreement)
    allowed = DOUBTING_REACH + (WIDEST_REACH - DOUBTING_REACH) * agreement
    return min(earned, allowed) * 0.75 ** sum(not trial.ok for trial in trials[-4:])
