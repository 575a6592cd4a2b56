"""What an estimator hands to an explorer, and the two roles that every method fills."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial

METHODS = ("default", "random", "base", "i", "ii", "iii", "iv")
SAME_ACTION = 1e-4  # rad; more than a trials file's rounding


@dataclass(frozen=True)
class PartBelief:
    """How sure the estimator is of one part, as `Belief.best` has it."""

    parent: float  # probability
    face: float  # probability of both the parent and the face
    spread: float  # root-mean-square distance of the ensemble's flat centres from the best one's; m
    direction: float = 1.0  # probability
    axis: float = 1.0  # probability
    zero_spread: float = 0.0  # standard deviation; rad


@dataclass(frozen=True)
class Belief:
    """Plain data, so that it can travel on a topic and rest in `model.json`."""

    best: Body
    ensemble: tuple[Body, ...]  # equally likely bodies
    parts: tuple[PartBelief, ...]
    confidence: float  # probability that every part of `best` is on the right face of the right parent
    sure: bool  # no more actions are needed
    actions: int  # the length of the log that this answers, abandoned actions included
    fit_error: float  # mean absolute difference between predicted and measured angles; rad
    noise: float = 0.0  # inferred scatter of a reading; rad
    doubt: str = ""  # one line on why no body can be trusted (a dead sensor, a poor fit); else empty
    guard: tuple[Body, ...] = ()  # further bodies to test and judge safety by, while one may be the real one


class Estimator(Protocol):
    def update(self, trials: Sequence[Trial]) -> Belief:
        """Answer the whole log, which may be empty or have grown by any number of trials."""


class Explorer(Protocol):
    def choose(self, belief: Belief, trials: Sequence[Trial], candidates: Array | None = None) -> Array:
        """The next action: one of the rows of `candidates`, if given. It depends on the seed and the
        arguments alone, so a restarted explorer chooses the same. Raises CouldNotTell if none is left."""


def most_actions(parts: int) -> int:
    """Where a robot that never becomes sure gives up."""
    return max(40, 5 * parts)


def untried(actions: Array, trials: Sequence[Trial]) -> Array:
    """The rows that no trial has commanded."""
    for trial in trials:
        actions = actions[np.abs(actions - trial.command).max(axis=1) > SAME_ACTION]
    return actions
