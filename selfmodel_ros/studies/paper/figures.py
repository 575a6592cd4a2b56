"""The counterparts of the paper's Figures 3d, 4, 5, 6 and 7. Bands and bars are 95% confidence intervals."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, MaxNLocator, NullFormatter

from selfmodel_ros.modeling.paper.variants import lowered_parts
from selfmodel_ros.studies.paper.plan import ORDER
from selfmodel_ros.studies.paper.results import Results, action_kinds, label
from selfmodel_ros.studies.plots import COLORS, draw_band, new_figure
from selfmodel_ros.studies.statistics import mean_of, share_of

COLOR = dict(zip(ORDER, COLORS, strict=True))
MARKER = dict(zip(ORDER, "sDo+xv^", strict=True))  # curves may lie on each other


def figures(results: Results) -> Iterator[tuple[str, Figure]]:
    """Each file's name and figure. A figure is left out if none of its methods was run."""
    for name, draw, methods in (
        ("figure3d", _frequencies, ("ii", "iii", "iv")),
        ("figure4", _objective_error, ORDER),
        ("figure5", _disagreement, ("base", "i", "ii")),
        ("figure6", _worst_model, ("iii", "iv")),
        ("figure7", _diversity, ("iii", "iv")),
    ):
        if present := results.among(*methods):
            yield name, draw(results, present)


def _curves(axes: Axes, results: Results, methods: list[str], column: str, quantity: str) -> None:
    for method in methods:
        cycles = np.arange(1, results.plan.actions + 1)
        style = {"marker": MARKER[method], "markersize": 5, "markerfacecolor": "none", "linewidth": 1.2}
        draw_band(axes, cycles, mean_of(results.values(method, column)), method, COLOR[method], **style)
    axes.set(xlabel="Cycle", ylabel=quantity)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.legend()


def _frequencies(results: Results, methods: list[str]) -> Figure:
    kinds = action_kinds(results.plan.truth)
    named = {group for groups in kinds.values() for group in groups}
    kinds["others"] = [group for group in lowered_parts(len(results.plan.truth)) if group not in named]
    kinds = {kind: groups for kind, groups in kinds.items() if groups}
    figure = new_figure("Figure 3d: how often each action was chosen", width=13)
    widths = [len(groups) + 0.5 for groups in kinds.values()]
    panels = figure.subplots(1, len(kinds), sharey=True, width_ratios=widths, squeeze=False)[0]
    for axes, (kind, groups) in zip(panels, kinds.items(), strict=True):
        places, width = np.arange(len(groups)), 0.8 / len(methods)
        for index, method in enumerate(methods):
            share, low, high = share_of(results.chose(method, groups))
            x, bars = places + (index + 0.5) * width - 0.4, {"elinewidth": 0.6}
            axes.bar(
                x,
                share,
                width,
                yerr=(share - low, high - share),
                error_kw=bars,
                label=method,
                color=COLOR[method],
            )
        axes.set_xticks(places, map(label, groups), rotation=90)
        axes.set(title=kind, ylim=(0, 1.02), xlim=(-0.6, len(groups) - 0.4))
    panels[0].set_ylabel("Share of trials")
    figure.supxlabel("Parts turned down", fontsize="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def _objective_error(results: Results, methods: list[str]) -> Figure:
    figure = new_figure("Figure 4: how far the best model is from the robot", width=11)
    linear, logarithmic = figure.subplots(1, 2)
    for axes in (linear, logarithmic):
        _curves(axes, results, methods, "objective_error_cm", "Mean objective error, cm")
    lowest = min(results.values(method, "objective_error_cm").mean(axis=0).min() for method in methods)
    logarithmic.set_ylim(bottom=max(lowest / 2, 1e-3))
    logarithmic.set(yscale="log", ylabel="The same, on a logarithmic scale")
    logarithmic.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    logarithmic.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    logarithmic.yaxis.set_minor_formatter(NullFormatter())
    for axes in (linear, logarithmic):
        axes.get_legend().remove()
    figure.legend(*linear.get_legend_handles_labels(), loc="outside right center")
    return figure


def _disagreement(results: Results, methods: list[str]) -> Figure:
    figure = new_figure("Figure 5: how much the models disagreed about the chosen action")
    _curves(figure.subplots(), results, methods, "disagreement_deg2", "Mean variance (Eq. 2), square degrees")
    return figure


def _worst_model(results: Results, methods: list[str]) -> Figure:
    figure = new_figure("Figure 6: the worst model, without crossover (iii) and with it (iv)")
    _curves(figure.subplots(), results, methods, "worst_error_deg", "Mean subjective error (Eq. 1), degrees")
    return figure


def _diversity(results: Results, methods: list[str]) -> Figure:
    figure = new_figure("Figure 7: diversity, without crossover (iii) and with it (iv)", width=13)
    curves, *views = figure.subplots(1, len(methods) + 1)
    _curves(curves, results, methods, "diversity_cm", "Mean spread of a part among the models, cm")
    truth = results.plan.truth
    for axes, method in zip(views, methods, strict=True):
        for model in results.records[method][0]["models"]:
            _draw_tree(axes, model["parents"], model["centers"], color=COLOR[method], alpha=0.35)
        _draw_tree(axes, truth.parents, truth.flat_centers().tolist(), color="black", linestyle=":")
        axes.set(
            title=f"{method}: the last models of trial 1 (dotted: the robot)", xlabel="x, cm", ylabel="y, cm"
        )
        axes.title.set_fontsize("medium")
        axes.set_aspect("equal", adjustable="datalim")
    return figure


def _draw_tree(axes: Axes, parents: list[int], centers: list[list[float]], **style: Any) -> None:
    """From above: a dot for each part, and a line to its parent."""
    points = 100 * np.vstack([(0, 0), centers])
    axes.add_collection(LineCollection(list(np.stack([points[parents], points[1:]], axis=1)), **style))
    axes.plot(*points.T, **{**style, "linestyle": "none"}, marker="o", markersize=4)
