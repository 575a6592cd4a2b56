"""Made-up studies whose verdicts are known."""

import numpy as np
import pytest

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.modeling.paper.variants import one_or_two_down
from selfmodel_ros.physics.statics import Statics
from selfmodel_ros.studies.paper.claims import CLAIMS
from selfmodel_ros.studies.paper.plan import Plan
from selfmodel_ros.studies.paper.results import Results, action_kinds, label, lowered_by

STARFISH = load_body("starfish")
KINDS = action_kinds(STARFISH)
COLUMNS = ("objective_error_cm", "disagreement_deg2", "worst_error_deg", "diversity_cm", "unreliability_deg")
AS_THE_PAPER = {
    "base": ((12, 90, 5, 9, 1), []),
    "i": ((10, 40, 4, 9, 1), []),
    "ii": ((6, 30, 3, 8, 1), KINDS["balancing"] + KINDS["whole-leg"]),
    "iii": ((4, 30, 3, 8, 1), KINDS["whole-leg"]),
    "iv": ((7, 10, 1, 2, 1), []),
}


def verdicts(methods, scatter=0.3, trials=30):
    rng, records = np.random.default_rng(0), {}
    for method, (levels, groups) in methods.items():
        records[method] = []
        for _ in range(trials):
            values = dict(zip(COLUMNS, levels + rng.normal(0, scatter, 5), strict=True))
            records[method].append(
                {"cycles": [values | {"lowered": label(g)} for g in (groups + [()] * 16)[:16]]}
            )
    results = Results(Plan(STARFISH, STARFISH.part_set(), tuple(methods), trials), records)
    return [claim.judge(results) for claim in CLAIMS]


def test_the_starfish_has_the_kinds_of_action_that_the_paper_counts():
    assert KINDS["balancing"] == [(1, 3), (2, 4)]
    assert KINDS["whole-leg"] == [(1, 5), (2, 6), (3, 7), (4, 8)]
    actions = one_or_two_down(STARFISH)
    level = actions[np.abs(Statics().tilts([STARFISH], actions)[0]).max(axis=1) < 1e-3]
    assert {lowered_by(STARFISH, action) for action in level} == {*KINDS["no-tilt"], *KINDS["balancing"]}
    assert len(KINDS["no-tilt"]) == 10


def test_numbers_like_the_paper_s_reproduce_every_claim():
    assert {(verdict, reason) for verdict, _, reason in verdicts(AS_THE_PAPER)} == {("reproduced", "")}


def test_a_few_trials_that_agree_prove_nothing():
    assert {verdict for verdict, *_ in verdicts(AS_THE_PAPER, scatter=0, trials=3)} == {"not shown"}


def test_the_reverse_contradicts_every_claim():
    reverse = {method: (-np.array(levels), KINDS["no-tilt"]) for method, (levels, _) in AS_THE_PAPER.items()}
    reverse["iii"] = reverse["iii"][0], KINDS["no-tilt"] + KINDS["balancing"]
    reverse["iv"] = reverse["iv"][0], KINDS["whole-leg"]
    assert {verdict for verdict, *_ in verdicts(reverse)} == {"contradicted"}


@pytest.mark.parametrize(
    ("methods", "scatter", "verdict", "why"),
    [
        (AS_THE_PAPER, 100, "not shown", "scatter"),
        ({"iii": AS_THE_PAPER["iii"]}, 0.3, "not tested", "leaves out iv"),
    ],
)
def test_weak_or_missing_evidence_gives_no_verdict(methods, scatter, verdict, why):
    judged, _, reason = verdicts(methods, scatter)[-1]
    assert judged == verdict and why in reason
