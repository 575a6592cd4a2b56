"""A study's findings as Markdown."""

from collections.abc import Iterable, Sequence

import numpy as np

from selfmodel_ros.body.trial import OK
from selfmodel_ros.studies.paper.claims import CLAIMS, ERROR
from selfmodel_ros.studies.paper.results import Results
from selfmodel_ros.studies.statistics import mean_of

ALIKE = " The recording replaces their candidate actions, so base, i and ii are one algorithm here."


def to_markdown(results: Results) -> str:
    plan = results.plan
    heads = (
        "Method",
        "Mean error, cm",
        "Median, cm",
        "Parents right",
        "Faces too",
        "Mean confidence",
        "Actions lost",
    )
    return "\n\n".join(
        [
            f"## After {plan.actions} actions",
            f"{plan.trials} trials of each method, from seed {plan.seed}. Brackets hold 95% intervals."
            + (ALIKE if plan.recording is not None and len(results.among("base", "i", "ii")) > 1 else ""),
            _table(heads, (_outcome(results, method) for method in plan.methods)),
            "## The paper's claims",
            _table(("Claim", "Verdict", "Evidence", "Why not"), ((c.text, *c.judge(results)) for c in CLAIMS))
            + "\n",
        ]
    )


def _outcome(results: Results, method: str) -> tuple[str, ...]:
    errors, parents, right, confidence = (
        results.values(method, column)[:, -1] for column in (ERROR, "parents_right", "right", "confidence")
    )
    lost = np.mean([row["status"] != OK for record in results.records[method] for row in record["cycles"]])
    shares = (f"{share.mean():.0%}" for share in (parents, right, confidence))
    return method, mean_of(errors).text(2), f"{np.median(errors):.2f}", *shares, f"{lost:.1%}"


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))
