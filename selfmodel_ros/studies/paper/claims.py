"""The paper's claims, each judged from a study's numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from selfmodel_ros.body.parts import Array
from selfmodel_ros.modeling.paper.variants import CYCLES, lowered_parts, one_or_two_down
from selfmodel_ros.physics.forecast import forecast
from selfmodel_ros.studies.paper.results import Group, Results, action_kinds, label, lowered_by
from selfmodel_ros.studies.statistics import Estimate, bootstrap, mean_of, share_of

HOLDS, OPPOSITE, NOT_SHOWN, NOT_TESTED = "reproduced", "contradicted", "not shown", "not tested"
LAST, LATE, ALL = slice(-1, None), slice(13, CYCLES), slice(None)  # cycles
FEWEST_TRIALS = 10  # fewer may agree by chance, which leaves an interval no width
TOPPLES = 2.0  # degrees
SELDOM = 0.5  # a share of the trials; the paper has 0.33 and 0.2

Finding = tuple[str, str]  # a verdict and its evidence


class _Untestable(Exception):
    """Says what the study lacks."""


@dataclass(frozen=True)
class Claim:
    text: str
    test: Callable[[Results], Finding]
    reason: Callable[[Results], str] | None = None  # what the data say about a failure

    def judge(self, results: Results) -> tuple[str, str, str]:
        """The verdict, the evidence, and the reason unless it holds."""
        try:
            verdict, evidence = self.test(results)
        except _Untestable as lack:
            return NOT_TESTED, "", str(lack)
        if results.plan.trials < FEWEST_TRIALS:
            return NOT_SHOWN, evidence, f"It takes {FEWEST_TRIALS} trials to judge."
        reasons = ["The gap is within the scatter between trials."] if verdict == NOT_SHOWN else []
        if verdict != HOLDS and self.reason:
            reasons.append(self.reason(results))
        return verdict, evidence, " ".join(reasons)


def _verdict(margins: Sequence[Estimate]) -> str:
    """A claim says that each margin is above zero."""
    if all(margin.low > 0 for margin in margins):
        return HOLDS
    return OPPOSITE if any(margin.high < 0 for margin in margins) else NOT_SHOWN


def _require(results: Results, *methods: str) -> None:
    if missing := [method for method in methods if method not in results.records]:
        raise _Untestable(f"The study leaves out {', '.join(missing)}.")
    if results.plan.trials < 2 or results.plan.actions < 2:
        raise _Untestable("It takes two trials of two cycles, at least.")


def _by_trial(results: Results, method: str, column: str, cycles: slice) -> Array:
    return mean_of(results.values(method, column)[:, cycles].T).value


def _below(results: Results, column: str, unit: str, cycles: slice, *pairs: tuple[str, str]) -> Finding:
    """In each pair of methods the first has the lower value, by the paired trials' differences."""
    methods = dict.fromkeys(method for pair in pairs for method in pair)
    _require(results, *methods)
    if cycles == LATE and results.plan.actions < CYCLES:
        raise _Untestable(f"It takes {CYCLES} cycles.")
    if results.plan.recording is not None and methods.keys() <= {"base", "i", "ii"}:
        raise _Untestable("These differ only in their candidates, which a recording replaces.")
    values = {method: _by_trial(results, method, column, cycles) for method in methods}
    margins = [mean_of(values[higher] - values[lower]) for lower, higher in pairs]
    means = ", ".join(f"{method} {mean_of(each).value:.1f}" for method, each in values.items())
    gaps = (
        f"{higher} − {lower} = {margin.text()}"
        for (lower, higher), margin in zip(pairs, margins, strict=True)
    )
    return _verdict(margins), f"{means} {unit}; {'; '.join(gaps)}"


def _groups(results: Results, kind: str) -> list[Group]:
    groups, plan = action_kinds(results.plan.truth)[kind], results.plan
    if not groups:
        raise _Untestable(f"This body has no {kind} action.")
    recorded = {lowered_by(plan.parts, trial.command) for trial in plan.recording or ()}
    if recorded and recorded != set(lowered_parts(len(plan.parts))):
        raise _Untestable("The recording is not of the paper's actions.")
    return groups


def _balancing(results: Results, method: str, always: bool) -> Finding:
    _require(results, method)
    groups = _groups(results, "balancing")
    shares = [share_of(column) for column in results.chose(method, groups).T]
    if always:
        verdict = HOLDS if all(share.value == 1 for share in shares) else OPPOSITE
    else:
        verdict = _verdict(
            [Estimate(SELDOM - value, SELDOM - high, SELDOM - low) for value, low, high in shares]
        )
    each = (
        f"{label(group)} in {share.times(100).text(0)}%" for group, share in zip(groups, shares, strict=True)
    )
    return verdict, f"{', '.join(each)} of trials"


def _preference(results: Results, kind: str, sign: int) -> Finding:
    """Variants ii and iii take these actions more often (sign +1) or less often (−1) than by chance."""
    _require(results, "ii", "iii")
    groups = _groups(results, kind)
    chance = results.plan.actions / len(lowered_parts(len(results.plan.parts)))
    shares = {method: results.chose(method, groups).mean(axis=1) for method in ("ii", "iii")}
    each = ", ".join(
        f"{method} {bootstrap(np.mean, 100 * share).text(0)}%" for method, share in shares.items()
    )
    margins = [bootstrap(np.mean, sign * (share - chance)) for share in shares.values()]
    return _verdict(margins), f"of these {len(groups)}, taken by {each}; by chance {chance:.0%}"


def _whole_legs_missed(results: Results) -> Finding:
    _require(results, "iii", "iv")
    groups = _groups(results, "whole-leg")
    plain, crossed = (100 * results.chose(method, groups).mean(axis=1) for method in ("iii", "iv"))
    margin = mean_of(plain - crossed)
    return _verdict(
        [margin]
    ), f"iv {crossed.mean():.0f}, iii {plain.mean():.0f}%; iii − iv = {margin.text(0)}"


def _spread_of_models(results: Results) -> str:
    of_i, of_ii = (_by_trial(results, method, "diversity_cm", LATE).mean() for method in ("i", "ii"))
    return f"A part's place still varies by {of_ii:.1f} cm among ii's models and {of_i:.1f} among i's."


def _weight_of_penalty(results: Results) -> str:
    first, second = (
        np.nanmean(results.values("iii", term)) for term in ("disagreement_deg2", "unreliability_deg")
    )
    return f"For iii's actions, Eq. 3's first term averaged {first:.1f} and its penalty {second:.1f}."


def _steadiness(results: Results) -> str:
    truth = results.plan.truth
    rows = [lowered_parts(len(truth)).index(group) for group in _groups(results, "balancing")]
    turn = np.degrees(forecast([truth], one_or_two_down(truth)[rows]).wobble.max())
    if turn > TOPPLES:
        return f"This body does balance in these poses: a nudge turns it by {turn:.1f}°."
    return f"This body stands firm in these poses: a nudge turns it by {turn:.1f}°."


ERROR = "objective_error_cm"
CLAIMS = (
    Claim(
        "ii ends closer to the robot than base and i",
        lambda r: _below(r, ERROR, "cm", LAST, ("ii", "base"), ("ii", "i")),
    ),
    Claim(
        "base causes the most disagreement",
        lambda r: _below(r, "disagreement_deg2", "deg²", ALL, ("i", "base"), ("ii", "base")),
    ),
    Claim(
        "ii causes less disagreement than i from cycle 14",
        lambda r: _below(r, "disagreement_deg2", "deg²", LATE, ("ii", "i")),
        _spread_of_models,
    ),
    Claim(
        "iii is best from cycle 14",
        lambda r: _below(r, ERROR, "cm", LATE, ("iii", "base"), ("iii", "i"), ("iii", "ii")),
        _weight_of_penalty,
    ),
    Claim("ii always picks the balancing actions", lambda r: _balancing(r, "ii", always=True), _steadiness),
    Claim(
        "iii seldom picks them",
        lambda r: _balancing(r, "iii", always=False),
        lambda r: f"{_steadiness(r)} {_weight_of_penalty(r)}",
    ),
    Claim("The whole-leg actions are favoured", lambda r: _preference(r, "whole-leg", 1)),
    Claim("The no-tilt actions are avoided", lambda r: _preference(r, "no-tilt", -1)),
    Claim(
        "Crossover improves the worst model",
        lambda r: _below(r, "worst_error_deg", "deg", LATE, ("iv", "iii")),
    ),
    Claim("Crossover lowers diversity", lambda r: _below(r, "diversity_cm", "cm", LATE, ("iv", "iii"))),
    Claim("Crossover takes fewer whole-leg actions", _whole_legs_missed),
    Claim("Crossover worsens the result", lambda r: _below(r, ERROR, "cm", LATE, ("iii", "iv"))),
)
