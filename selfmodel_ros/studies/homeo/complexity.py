"""Does the predictor's complexity set the kind of behaviour? One unit on the rotator, with all else equal."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import contingency

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import in_threads
from selfmodel_ros.homeokinesis.rotator import BEHAVIOURS, DESIGN, draw_kicks, live
from selfmodel_ros.homeokinesis.unit import PREDICTORS, Design
from selfmodel_ros.studies.homeo.finding import Finding, table
from selfmodel_ros.studies.plots import COLORS, new_figure

HORIZONS = (2, 4, 8, 16)  # all are counted, since the outcome depends on the horizon too
SECONDS = 400
LEARNER = replace(DESIGN, controller_rate=0.1, response_rate=0.1)
NO_LEARNING = "no learning"


def study(seeds: range) -> Finding:
    """Every row meets the same noise with the same first weights."""
    rows = {(NO_LEARNING, "none"): replace(LEARNER, controller_rate=0.0)} | {
        (name, direction): replace(LEARNER, predictor=name, backward=direction == "backward")
        for direction in ("forward", "backward")
        for name in PREDICTORS
    }
    counts = np.array(in_threads(lambda design: _count(design, seeds), list(rows.values())))
    forward, backward = np.split(counts[1:], 2)
    association = {"forward": _association(forward), "backward": _association(backward)}
    numbers = [
        {"predictor": name, "direction": direction, **dict(zip(BEHAVIOURS, row, strict=True))}
        for (name, direction), row in zip(rows, counts.tolist(), strict=True)
    ]
    text = table(("Predictor", "Direction", *BEHAVIOURS), (list(row.values()) for row in numbers))
    text += "Cramér's V between predictor and behaviour, where 0 is no link and 1 a perfect one: "
    text += ", ".join(f"{direction} {value:.2f}" for direction, value in association.items()) + ".\n"
    figure = _draw(counts[0], forward, backward)
    return Finding({"counts": numbers, "cramers_v": association}, text, {"complexity": figure})


def _count(design: Design, seeds: range) -> list[int]:
    seen = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        kicks, weights = draw_kicks(rng, 1, SECONDS), rng.uniform(-2, 2, (1, 2))
        seen += [live((replace(design, horizon=h),), kicks, weights=weights).behaviour for h in HORIZONS]
    return [seen.count(behaviour) for behaviour in BEHAVIOURS]


def _association(counts: Array) -> float:
    shown = counts[:, counts.any(axis=0)]
    return float(contingency.association(shown)) if shown.shape[1] > 1 else 0.0


def _draw(control: Array, forward: Array, backward: Array) -> Figure:
    figure = new_figure(f"What one unit does with the rotator after {SECONDS} s", 10, 4)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, counts, title in zip(panels, (forward, backward), ("Forward", "Backward"), strict=True):
        shares = 100 * np.vstack([control, counts]) / control.sum()
        starts = shares.cumsum(axis=1) - shares
        for at, behaviour in enumerate(BEHAVIOURS):
            label = behaviour if axes is panels[0] else None
            axes.barh(
                [NO_LEARNING, *PREDICTORS], shares[:, at], left=starts[:, at], color=COLORS[at], label=label
            )
        axes.set(title=f"{title} predictors", xlabel="% of the lives", xlim=(0, 100))
    panels[0].invert_yaxis()
    figure.legend(loc="outside lower center", ncols=len(BEHAVIOURS))
    return figure
