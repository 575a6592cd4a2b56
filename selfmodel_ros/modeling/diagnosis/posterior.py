"""The probability of each hypothesis, given a log."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from selfmodel_ros.body.damage import Damage
from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.modeling.diagnosis.catalogue import MOST_FAULTS, Catalogue, Hypotheses
from selfmodel_ros.modeling.diagnosis.evidence import Evidence
from selfmodel_ros.modeling.diagnosis.response import LENGTH, ZERO
from selfmodel_ros.modeling.diagnosis.servos import readings_of, servo_evidence
from selfmodel_ros.modeling.diagnosis.wiring import Wiring
from selfmodel_ros.modeling.diagnosis.workmanship import log_priors

INCOMPLETE = 0.01  # the prior that something is wrong which the catalogue lacks
WORK = 200_000  # hypotheses × trials × parts that are carried from one action to the next
FEWEST = 300  # hypotheses that are carried, however long the log
# A ruler's errors are ordinary. These lie below the smallest faults that must be found, 20% and 10°.
SLIGHT_CUT, SLIGHT_OFFSET = 0.15, math.radians(7.5)
HOPELESS = 25  # nats behind the leader at which a hypothesis leaves
LEADERS = 4  # hypotheses whose neighbours join the pool


class Posterior:
    """Over a pool of hypotheses: every single fault, and the likeliest of those with more.

    The pool begins with all pairs. As the log grows the worst leave, and the leaders' neighbours join, so a
    pair can return and a third or fourth fault can be found.
    """

    def __init__(
        self,
        belief: Belief,
        catalogue: Catalogue,
        trials: Sequence[Trial],
        wiring: Wiring,
        before: "Posterior | None" = None,
    ) -> None:
        """The faults are those that are left once `wiring` is undone."""
        self.body, self.catalogue, self.wiring = belief.best, catalogue, wiring
        trials = [wiring.undone(trial) for trial in trials]
        self.readings = readings_of([trial for trial in trials if trial.ok], len(self.body))
        self.evidence = Evidence(belief, catalogue, trials)
        self.servos = servo_evidence(self.body, catalogue, trials)
        self.pool = self._next_pool(before, len(trials))
        self.fit = self.evidence.fit(self.pool)
        logs = self.fit.log_likelihood + np.log([1 - INCOMPLETE, INCOMPLETE])
        commands = np.reshape([trial.command for trial in trials if trial.ok], self.readings.shape)
        logs += log_priors(self.readings - commands)[:, None]
        logs += (catalogue.log_prior(self.pool) + self.servos[self.pool].sum(axis=1))[:, None, None]
        self._logs = np.logaddexp.reduce(logs.reshape(len(logs), -1), axis=1)
        overall = np.logaddexp.reduce(self._logs)
        self.log_evidence = float(overall) + wiring.log_prior()
        self.joint = np.exp(logs - overall)  # indexed as Fit.log_likelihood
        self.unexplained = float(self.joint[..., 1].sum())
        self.weights = self.joint.sum(axis=(1, 2))
        self._amounts, is_slight = self._refined()
        self.named = np.where(is_slight, 0, self.pool)  # the pool, less the faults that proved ordinary

    def leading_faults(self) -> list[Damage]:
        return self.faults(int(self.weights.argmax()))

    def faults(self, row: int) -> list[Damage]:
        """One row of `named`, with its amounts refined by the readings."""
        entries = zip(self.named[row], self._amounts[row].tolist(), strict=True)
        return [replace(self.catalogue.faults[index], amount=amount) for index, amount in entries if index]

    def _refined(self) -> tuple[Array, NDArray[np.bool_]]:
        """For each fault in the pool: its amount, and whether that is too slight to count."""
        faults, pool = self.catalogue.faults, self.pool
        shares = self.joint.sum(axis=2) + 1e-300
        errors = np.einsum("hw,hwe->he", shares / shares.sum(axis=1, keepdims=True), self.fit.errors)
        at = np.array([fault.part - 1 for fault in faults])[pool]
        listed = np.array([fault.amount for fault in faults])[pool]
        is_cut, is_stuck, is_offset = (
            self.catalogue.having[kind].any(axis=1)[pool] for kind in ("shortened", "stuck", "offset")
        )
        directions = [joint.direction for joint in self.body.joints]
        cuts = np.clip(listed - np.take_along_axis(errors[:, LENGTH], at, axis=1), 0.01, 0.99)
        angles = listed + np.take_along_axis(errors[:, ZERO] * directions, at, axis=1)
        read = (
            np.ma.median(np.ma.masked_invalid(self.readings), axis=0).filled(np.nan)[at]
            if len(self.readings)
            else np.nan
        )
        amounts = np.select(
            [is_cut, is_stuck & np.isfinite(read), is_stuck | is_offset], [cuts, read, angles]
        )
        return amounts, (is_cut & (cuts < SLIGHT_CUT)) | (is_offset & (np.abs(angles) < SLIGHT_OFFSET))

    def _next_pool(self, before: "Posterior | None", count: int) -> Hypotheses:
        catalogue, singles = self.catalogue, self.catalogue.singles()
        if before is None or not len(before.readings):
            pool = catalogue.extended(singles) if len(self.readings) else singles
            pool = pool[catalogue.groups(pool)[0]]
            scores, joining = catalogue.log_prior(pool) + self.servos[pool].sum(axis=1), singles
        else:
            pool = before.pool
            scores = before._logs + (self.servos - before.servos)[pool].sum(axis=1)
            is_searching = count < 24 or count % 8 == 0
            joining = np.concatenate([singles, before._neighbours()]) if is_searching else singles
        room = max(FEWEST, WORK // (max(count, 1) * len(self.body)))
        kept = np.argsort(-scores, kind="stable")[:room]
        pool = np.concatenate([joining, pool[kept[scores[kept] > scores.max() - HOPELESS]]])
        return pool[catalogue.groups(pool)[0]]  # sorted, so "nothing wrong" is first

    def _neighbours(self) -> Hypotheses:
        """The leaders, with one fault added or exchanged."""
        leaders = self.pool[np.argsort(-self._logs)[:LEADERS]]
        fewer = np.sort(leaders[:, None] * (1 - np.eye(MOST_FAULTS, dtype=int)), axis=2)
        seeds = np.concatenate([leaders, *fewer])
        return self.catalogue.extended(seeds[self.catalogue.groups(seeds)[0]])
