"""The vehicle: the paper's Figure 2, and how often it follows the light with and without learning."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import in_threads
from selfmodel_ros.homeokinesis.vehicle import DISTANCE, drive, follows
from selfmodel_ros.studies.homeo.finding import Finding, table
from selfmodel_ros.studies.plots import COLORS, new_figure

ASYMMETRIC = 1.03  # just past 1 + 4R sin α / s, beyond which no bearing balances the wheels


@dataclass(frozen=True)
class Case:
    w: float
    learning: bool
    distance: float = DISTANCE
    wide: bool = False  # start at |y| ≤ 20 with any heading, not at |y| ≤ 5 and |φ| ≤ 0.5
    duration: float = 10_000.0
    every: int = 1  # a slow case uses only every so many of the seeds

    def drive(self, seed: int) -> Array:
        y, phi = np.random.default_rng(seed).uniform(-1, 1, 2) * ((20, math.pi) if self.wide else (5, 0.5))
        return drive(self.w, y, phi, learning=self.learning, duration=self.duration, distance=self.distance)


COUPLINGS = (1.0, 1.005, ASYMMETRIC, 1.2, 0.8)
CASES = (
    *(Case(w, learning) for learning in (False, True) for w in COUPLINGS),
    Case(1.005, False, distance=70, duration=50_000, every=10),
    Case(1.005, True, distance=70, duration=50_000, every=10),
    Case(1.0, False, wide=True, duration=200_000, every=10),
    Case(ASYMMETRIC, True, wide=True),
)


def study(seeds: range) -> Finding:
    cases = in_threads(lambda case: _measure(case, seeds[:: case.every]), CASES)
    text = table(
        ("First w", "Learning", "s", "Starts", "Follow", "Their final y"),
        (
            (
                f"{case['w']:g}",
                "on" if case["learning"] else "off",
                f"{case['distance']:g}",
                "wide" if case["wide"] else "near",
                f"{case['follow']}/{case['seeds']}",
                "{:z.2f} to {:z.2f}".format(*case["final_y"]) if case["follow"] else "",
            )
            for case in cases
        ),
    )
    figures = {"vehicle": _draw_figure_2(seeds[:6]), "couplings": _draw_couplings()}
    return Finding({"cases": cases}, text, figures)


def _measure(case: Case, seeds: range) -> dict[str, Any]:
    ends = [log[-1, 2] for log in map(case.drive, seeds) if follows(log)]
    final_y = (min(ends), max(ends)) if ends else None
    return {**asdict(case), "seeds": len(seeds), "follow": len(ends), "final_y": final_y}


def _draw_figure_2(seeds: range) -> Figure:
    figure = new_figure(f"A Braitenberg vehicle with w = {ASYMMETRIC}, behind a light on the x axis", 11, 5)
    axes = figure.subplot_mosaic("aw;ay;ap")
    log = drive(ASYMMETRIC, 0, 0, learning=False, duration=40_000)
    axes["a"].plot(log[:, 1], log[:, 2], color=COLORS[4])
    axes["a"].axhline(0, color="gray", linestyle="--", label="the light's path")
    axes["a"].set(title="a) Without learning", xlabel="x", ylabel="y")
    axes["a"].legend()
    for seed, color in zip(seeds, COLORS, strict=False):
        log = Case(ASYMMETRIC, True, duration=500).drive(seed)[:160]
        for panel, column in (("w", 4), ("y", 2), ("p", 3)):
            axes[panel].plot(log[:, 0], log[:, column], color=color)
    axes["w"].set(title="b) With learning, from several starts", ylabel="w")
    axes["y"].set(ylabel="y")
    axes["p"].set(ylabel="φ (rad)", xlabel="time")
    return figure


def _draw_couplings() -> Figure:
    figure = new_figure("The distance from the light's path, from y = 1 and φ = 0", 11, 4)
    for axes, learning in zip(figure.subplots(1, 2, sharey=True), (False, True), strict=True):
        for w, color in zip(COUPLINGS, COLORS, strict=False):
            log = drive(w, 1, 0, learning=learning, duration=3000)
            axes.plot(log[:, 0], log[:, 2], color=color, label=f"w = {w:g} at first")
        title = "With learning" if learning else "Without learning"
        axes.set(title=title, xlabel="time", ylabel="y", ylim=(-6, 8))
    axes.legend()
    return figure
