"""The ask/tell object that finds what differs from a known body."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.parts import Array
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.errors import BadInput, CouldNotTell
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.modeling.diagnosis.catalogue import Catalogue
from selfmodel_ros.modeling.diagnosis.planner import Planner
from selfmodel_ros.modeling.diagnosis.posterior import Posterior
from selfmodel_ros.modeling.diagnosis.verdict import Diagnosis, judge

ENOUGH = 0.98  # the probability of the leading account at which no more actions are needed
FUTILE = 0.002  # nats; an action that promises less is not worth taking
LEAST_KNOWN = 0.6  # the mean probability of the model's parents, below which it is no basis for a diagnosis
# A physical robot may be wired in any way, so it begins with small actions.
GUARDED_REACH = tuple(map(math.radians, (25, 45)))


def require_known(belief: Belief) -> None:
    if np.mean([part.parent for part in belief.parts]) < LEAST_KNOWN:
        raise BadInput("the model is too uncertain to show a fault; identify it with more actions first")


class Diagnoser:
    """`ask` depends only on the seed and on what was told, so a restarted diagnoser carries on the same.

    `limits` (n, 2) narrow the model's own. `guarded` is for a physical robot.
    """

    def __init__(
        self, belief: Belief, seed: int = 0, guarded: bool = False, limits: Array | None = None
    ) -> None:
        require_known(belief)
        self._belief, self._seed, self._guarded = belief, seed, guarded
        self._limits = (
            belief.best.limits if limits is None else np.clip(belief.best.limits, *limits.T[..., None])
        )
        self._catalogue = Catalogue(belief.best)
        self._trials: list[Trial] = []
        self._posterior = Posterior(belief, self._catalogue, [])
        self.diagnosis: Diagnosis = judge(belief, self._posterior, 0)
        self.gain = math.inf  # nats that the last action asked for was expected to give

    @property
    def done(self) -> bool:
        """One account leads by enough, or more actions will not change that."""
        read = len(self._posterior.readings)
        most = max(12, 2 * len(self._limits))
        settled = read >= 2 and (self.diagnosis.probability >= ENOUGH or self.gain < FUTILE)
        return settled or read >= most or len(self._trials) >= 2 * most

    def ask(self, candidates: ArrayLike | None = None) -> Array:
        """The next action, in radians: one of the rows of `candidates`, if given."""
        planner = Planner(
            self._belief, self._posterior, np.random.default_rng([self._seed, len(self._trials)])
        )
        if candidates is None:
            action, self.gain = planner.search(self._allowed())
            return action
        rows = np.asarray(candidates, dtype=float)
        if not rows.size:
            raise CouldNotTell("no action is left to choose from; record more")
        if rows.ndim != 2 or rows.shape[1] != len(self._limits) or not np.isfinite(rows).all():
            raise BadInput(f"candidates must be rows of {len(self._limits)} finite angles")
        action, self.gain = planner.pick(rows, self._guarded)
        return action

    def tell(self, trial: Trial) -> Diagnosis:
        """Take an action's result. An abandoned action is evidence too."""
        count = len(self._limits)
        if len(trial.command) != count or len(trial.measured or trial.command) != count:
            raise BadInput(f"the model has {count} joints, so a trial needs {count} commands and readings")
        if not np.isfinite([*trial.command, *(trial.tilt or ())]).all() or (trial.ok and trial.tilt is None):
            raise BadInput("a trial needs finite commands, and a finite tilt unless its status says why not")
        self._trials.append(trial)
        self._posterior = Posterior(self._belief, self._catalogue, self._trials, self._posterior)
        self.diagnosis = judge(self._belief, self._posterior, len(self._trials))
        if not self.diagnosis.findings and not any(trial.ok for trial in self._trials):
            self.diagnosis = replace(self.diagnosis, sure=False, text="No action has given a reading.")
        return self.diagnosis

    def _allowed(self) -> Array:
        """The limits for the next action. A joint that may be jammed is not driven hard again."""
        limits, read = self._limits.copy(), len(self._posterior.readings)
        if self._guarded and read < len(GUARDED_REACH):
            limits = np.clip([-GUARDED_REACH[read], GUARDED_REACH[read]], *limits.T[..., None])
        for trial in self._trials:
            if trial.status.startswith("overload joint_"):
                for at in [at for at in range(len(limits)) if trial.status == f"overload joint_{at + 1}"]:
                    limits[at] = np.clip(limits[at], *np.sort([-0.5, 0.5]) * abs(trial.command[at]))
        for fault in self._posterior.faults(int(self._posterior.weights.argmax())):
            overloaded = any(trial.status == f"overload joint_{fault.part}" for trial in self._trials)
            if fault.kind == "stuck" and (overloaded or self.diagnosis.probability > 0.9):
                limits[fault.part - 1] = np.clip(fault.amount, *self._limits[fault.part - 1])
        return limits
