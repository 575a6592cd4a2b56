"""The ask/tell object that finds what differs from a known body."""

import math
from dataclasses import replace
from itertools import product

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
from selfmodel_ros.modeling.diagnosis.wiring import Wiring, likeliest_wiring

ENOUGH = 0.98  # the probability of the leading account at which no more actions are needed
FUTILE = 0.004  # nats; an action that promises less is not worth taking
STOP_MARGIN = 0.06  # of a joint's range, at each end
PATIENCE = 3  # readings that add nothing to a sure account before it stands
PUZZLED = 0.2  # the probability of something unexplained at which other wirings are considered
FEWEST_FOR_WIRING, LAST_SEARCH = 4, 48  # actions between which they are searched for
LEAST_KNOWN = 0.6  # the mean probability of the model's parents, below which it is no basis for a diagnosis
# A physical robot may be wired in any way, so it begins with small actions.
GUARDED_REACH = tuple(map(math.radians, (25, 45)))
FEWEST = {False: 2, True: 5}  # readings, by whether the first were small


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
        self._limits = _within(belief.best.limits, belief.best.limits if limits is None else limits)
        self._catalogue = Catalogue(belief.best)
        self._trials: list[Trial] = []
        self._as_modelled = Posterior(belief, self._catalogue, [], Wiring.as_modelled(len(belief.best)))
        self._rewired: Posterior | None = None
        self._posterior = self._as_modelled  # whichever of the two leads
        self.diagnosis: Diagnosis = judge(belief, self._posterior, 0)
        self._history = [self.diagnosis]  # at first, and after each reading
        self.gain = math.inf  # nats that the last action asked for was expected to give

    @property
    def done(self) -> bool:
        """One account leads by enough, or more actions will not change that."""
        read, most = len(self._posterior.readings), max(12, 2 * len(self._limits))
        settled = self.diagnosis.probability >= ENOUGH or self.gain < FUTILE or self._has_stalled()
        # It takes many readings to find a wiring that is thoroughly wrong.
        least = most if self._posterior.unexplained > PUZZLED else FEWEST[self._guarded]
        return (settled and read >= least) or read >= most or len(self._trials) >= 2 * most

    def ask(self, candidates: ArrayLike | None = None) -> Array:
        """The next action, in radians: one of the rows of `candidates`, if given."""
        planner, wiring = Planner(self._belief, self._posterior, self._rng()), self._posterior.wiring
        if candidates is None:
            limits = np.sort(wiring.to_parts(self._allowed().T).T)
            action, self.gain = planner.search(_within(_clear_of_stops(self._belief.best.limits), limits))
            return wiring.to_servos(action)
        rows = np.asarray(candidates, dtype=float)
        if not rows.size:
            raise CouldNotTell("no action is left to choose from; record more")
        if rows.ndim != 2 or rows.shape[1] != len(self._limits) or not np.isfinite(rows).all():
            raise BadInput(f"candidates must be rows of {len(self._limits)} finite angles")
        action, self.gain = planner.pick(wiring.to_parts(rows), self._guarded)
        return wiring.to_servos(action)

    def tell(self, trial: Trial) -> Diagnosis:
        """Take an action's result. An abandoned action is evidence too."""
        count = len(self._limits)
        if len(trial.command) != count or len(trial.measured or trial.command) != count:
            raise BadInput(f"the model has {count} joints, so a trial needs {count} commands and readings")
        if not np.isfinite([*trial.command, *(trial.tilt or ())]).all() or (trial.ok and trial.tilt is None):
            raise BadInput("a trial needs finite commands, and a finite tilt unless its status says why not")
        self._trials.append(trial)
        self._as_modelled = self._posterior = self._given(self._as_modelled.wiring, self._as_modelled)
        self.diagnosis = judge(self._belief, self._posterior, len(self._trials))
        self._consider_rewiring()
        if not self.diagnosis.findings and not any(trial.ok for trial in self._trials):
            self.diagnosis = replace(self.diagnosis, sure=False, text="No action has given a reading.")
        self._history += [self.diagnosis] * trial.ok
        return self.diagnosis

    def _has_stalled(self) -> bool:
        """Some doubts never lift, such as whether a part beyond a limp joint is whole."""
        first, *later = latest = self._history[-PATIENCE - 1 :]
        is_steady = len(later) == PATIENCE and all(d.sure and _named(d) == _named(first) for d in latest)
        return is_steady and latest[-1].probability < first.probability + 1 - ENOUGH

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng([self._seed, len(self._trials)])

    def _given(self, wiring: Wiring, before: Posterior | None) -> Posterior:
        before = before if before and before.wiring == wiring else None
        return Posterior(self._belief, self._catalogue, self._trials, wiring, before)

    def _consider_rewiring(self) -> None:
        """If a few faults cannot explain the readings, look for another wiring and believe it if it leads."""
        plain, rewired = self._as_modelled, self._rewired
        is_strained = plain.unexplained > PUZZLED or len(plain.leading_faults()) > 2
        if not is_strained or len(plain.readings) < FEWEST_FOR_WIRING:
            return
        wiring = (rewired or plain).wiring
        if not rewired or (rewired.unexplained > 1 - ENOUGH and len(self._trials) <= LAST_SEARCH):
            wiring = likeliest_wiring(self._belief.best, self._trials, wiring, self._rng())
        rewired = self._given(wiring, rewired)
        if (mended := wiring.including(rewired.leading_faults())) != wiring:
            rewired = self._given(mended, None)
        self._rewired, lead = rewired, rewired.log_evidence - plain.log_evidence
        if lead > 0 and rewired.unexplained < 0.5:
            found = judge(self._belief, rewired, len(self._trials), 1 / (1 + math.exp(-lead)))
            if _named(found) != _named(self.diagnosis) or found.probability > self.diagnosis.probability:
                self._posterior, self.diagnosis = rewired, found

    def _allowed(self) -> Array:
        """The servos' limits for the next action. A joint that may be jammed is not driven hard again."""
        posterior, limits = self._posterior, self._limits.copy()
        stage = min(len(posterior.readings), 1 if posterior.unexplained > PUZZLED else len(GUARDED_REACH))
        if self._guarded and stage < len(GUARDED_REACH):
            limits = _within(np.multiply([-1, 1], GUARDED_REACH[stage]), limits)
        overloaded = set()
        for trial, at in product(self._trials, range(len(limits))):
            if trial.status == f"overload joint_{at + 1}":
                overloaded.add(at)
                limits[at] = _within(np.multiply([-0.5, 0.5], abs(trial.command[at])), limits[at])
        for fault in posterior.leading_faults():
            at, sign = posterior.wiring.servos[fault.part - 1], posterior.wiring.signs[fault.part - 1]
            if fault.kind == "stuck" and (at in overloaded or self.diagnosis.probability > 0.9):
                limits[at] = np.clip(sign * fault.amount, *self._limits[at])
        return limits


def _within(wanted: Array, limits: Array) -> Array:
    """Both are (..., 2) lowest and highest commands. The result never leaves `limits`."""
    return np.clip(wanted, limits[..., :1], limits[..., 1:])


def _clear_of_stops(limits: Array) -> Array:
    """A limp joint that falls against a stop would seem to obey a command to go there."""
    return limits + STOP_MARGIN * np.diff(limits) * [1, -1]


def _named(diagnosis: Diagnosis) -> set[tuple[int, str, int | None]]:
    return {(finding.part, finding.kind, finding.other) for finding in diagnosis.findings}
