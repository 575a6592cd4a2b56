"""From a method's name to its estimator and its explorer."""

from collections.abc import Sequence
from dataclasses import replace

from selfmodel_ros.body.parts import Array, PartSet
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import BadInput, CouldNotTell
from selfmodel_ros.modeling.belief import METHODS, Belief, Estimator, Explorer, untried
from selfmodel_ros.modeling.default.estimator import TemperedEstimator
from selfmodel_ros.modeling.default.explorer import InformedExplorer, RandomExplorer
from selfmodel_ros.modeling.paper.estimator import PaperEstimator
from selfmodel_ros.modeling.paper.explorer import PaperExplorer
from selfmodel_ros.physics.forecast import safe

_OWN_EXPLORERS = {"default": InformedExplorer, "random": RandomExplorer}


def make_estimator(
    parts: PartSet, method: str = "default", seed: int = 0, physics: str = "statics", guarded: bool = False
) -> Estimator:
    """With `guarded`, beliefs carry what a guarded explorer needs."""
    _check(method, seed)
    if method in _OWN_EXPLORERS:
        return TemperedEstimator(parts, seed, physics)
    paper = PaperEstimator(parts, method, seed, physics)
    return _GuardedEstimator(paper, TemperedEstimator(parts, seed)) if guarded else paper


def make_explorer(
    parts: PartSet, method: str = "default", seed: int = 0, physics: str = "statics", guarded: bool = False
) -> Explorer:
    """With `guarded`, every action passes the check for tipping and collisions, whoever proposed it."""
    _check(method, seed)
    if method in _OWN_EXPLORERS:
        return _OWN_EXPLORERS[method](parts, seed, guarded)
    paper = PaperExplorer(parts, method, seed, physics)
    return _GuardedExplorer(paper) if guarded else paper


def _check(method: str, seed: int) -> None:
    if method not in METHODS:
        raise BadInput(f"unknown method {method!r}; choose one of {', '.join(METHODS)}")
    if seed < 0:
        raise BadInput(f"the seed must be 0 or more, not {seed}")


class _GuardedEstimator:
    """The paper's 15 models are too few and too rough to judge safety by, so ours run beside them."""

    def __init__(self, paper: Estimator, guardian: Estimator) -> None:
        self._paper, self._guardian = paper, guardian

    def update(self, trials: Sequence[Trial]) -> Belief:
        ours = self._guardian.update(trials)
        return replace(self._paper.update(trials), guard=ours.ensemble + ours.guard)


class _GuardedExplorer:
    """Offers the paper's explorer only safe actions. If none is safe at full size, it offers them smaller."""

    def __init__(self, paper: PaperExplorer) -> None:
        self._paper = paper

    def choose(self, belief: Belief, trials: Sequence[Trial], candidates: Array | None = None) -> Array:
        offers = (
            [self._paper.actions * size for size in (1, 0.7, 0.4)] if candidates is None else [candidates]
        )
        for offer in offers:
            actions = untried(offer, trials)
            if len(actions) and len(allowed := actions[safe(belief.guard or belief.ensemble, actions)]):
                return self._paper.choose(belief, trials, allowed)
        raise CouldNotTell("no untried action is expected to be safe")
