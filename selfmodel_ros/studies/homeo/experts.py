"""Evolved teams of competing units on the rotator, beside three controls that evolve for just as long."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from selfmodel_ros.body.parts import Array
from selfmodel_ros.compiled import in_threads
from selfmodel_ros.homeokinesis.evolution import Evolution, Team
from selfmodel_ros.homeokinesis.rotator import DESIGN, STEP, Life, draw_kicks, live
from selfmodel_ros.studies.homeo.finding import Finding, table
from selfmodel_ros.studies.plots import COLORS, new_figure
from selfmodel_ros.studies.statistics import mean_of
from selfmodel_ros.studies.workers import run_all

GENERATIONS, EPISODES, SECONDS, TEST_LIVES, MOST_UNITS = 30, 4, 75, 20, 4
GENES: dict[str, tuple[Any, ...]] = {
    "watched": ((0, 1), (0, 1), (0,), (1,)),
    "predictor": ("unchanged", "proportional", "linear", "quadratic"),
    "horizon": (2, 4, 8, 16),
    "backward": (False, True),
    "fitted": (False, True),
    "controller_rate": (0.03, 0.1, 0.3, 1.0),
    "response_rate": (0.03, 0.1, 0.3),
}


@dataclass(frozen=True)
class Condition:
    most_units: int = MOST_UNITS
    learning: bool = True
    competing: bool = True

    def lives(self, teams: list[Team], rng: np.random.Generator) -> list[Life]:
        """One life of each team, all under the same noise."""
        kicks = draw_kicks(rng, EPISODES, SECONDS)
        # Controllers are born at zero. Those that cannot learn would then never move, so they draw theirs.
        weights = None if self.learning else DESIGN.largest_weight * rng.uniform(-1, 1, (MOST_UNITS, 2))
        lots = None if self.competing else rng.random(kicks.shape)
        return [live(team, kicks, weights=weights, lots=lots) for team in teams]


EXPERTS = "evolved experts"
CONDITIONS = {
    EXPERTS: Condition(),
    "learning off": Condition(learning=False),
    "single unit": Condition(most_units=1),
    "random switching": Condition(competing=False),
}


def evolve(condition: Condition, seed: int) -> tuple[Team, float]:
    """The best team, and its mean time upright in new lives."""
    genes = GENES if condition.learning else GENES | {"controller_rate": (0.0,)}
    evolution = Evolution(DESIGN, genes, seed=seed, most_units=condition.most_units)
    rng = np.random.default_rng([seed, 1])
    for _ in range(GENERATIONS):
        evolution.tell([life.upright for life in condition.lives(evolution.ask(), rng)])
    tests = [condition.lives([evolution.best], rng)[0].upright for _ in range(TEST_LIVES)]
    return evolution.best, float(np.mean(tests))


def _evolve_all(seed: int) -> list[tuple[Team, float]]:
    return in_threads(lambda condition: evolve(condition, seed), list(CONDITIONS.values()))


def study(seeds: range) -> Finding:
    results = list(run_all(_evolve_all, seeds))
    teams = [result[0][0] for result in results]
    upright = {name: np.array([result[at][1] for result in results]) for at, name in enumerate(CONDITIONS)}
    text = table(
        ("Condition", "Upright, % of the time", "Experts' lead", "Seeds that experts win"),
        (
            (name, mean_of(100 * shares).text())
            + (("", "") if name == EXPERTS else _lead(upright[EXPERTS] - shares))
            for name, shares in upright.items()
        ),
    )
    genomes = [[{gene: getattr(unit, gene) for gene in GENES} for unit in team] for team in teams]
    text += f"The team of seed {seeds[0]}:\n\n" + table(list(GENES), (list(u.values()) for u in genomes[0]))
    life = CONDITIONS[EXPERTS].lives([teams[0]], np.random.default_rng([seeds[0], 2]))[0]
    numbers = {"seeds": list(seeds), "upright": upright, "teams": genomes}
    return Finding(numbers, text, {"experts": _draw(upright, teams[0], life)})


def _lead(differences: Array) -> tuple[str, str]:
    return mean_of(100 * differences).text(), f"{(differences > 0).sum()}/{len(differences)}"


def _draw(upright: dict[str, Array], team: Team, life: Life) -> Figure:
    figure = new_figure(
        "Competing experts swing the rotator up and balance it, with no goal to learn from", 11, 5
    )
    axes = figure.subplot_mosaic("sf;sl", width_ratios=(2, 3))
    for at, shares in enumerate(upright.values()):
        axes["s"].bar(at, 100 * shares.mean(), color="lightgray")
        axes["s"].plot(at + np.linspace(-0.3, 0.3, len(shares) + 2)[1:-1], 100 * shares, ".", color="black")
    axes["s"].set_xticks(range(len(upright)), [name.replace(" ", "\n") for name in upright])
    axes["s"].set(ylabel="% of the time upright (a dot is a seed)", ylim=(0, 100))
    time = STEP * np.arange(life.angle.shape[1])
    for panel, episode, title in (("f", 0, "The first episode of a life"), ("l", -1, "Its last episode")):
        angle = np.degrees((life.angle[episode] + np.pi) % (2 * np.pi) - np.pi)
        for at, unit in enumerate(team):
            label = f"unit {at + 1}: {unit.predictor}, {'backward' if unit.backward else 'forward'}"
            drives = life.driver[episode] == at
            axes[panel].plot(time[drives], angle[drives], ".", markersize=3, color=COLORS[at], label=label)
        axes[panel].set(title=title, ylabel="° from upright", yticks=(-180, 0, 180))
    axes["l"].set(xlabel="time")
    axes["l"].legend(markerscale=3, loc="upper right")
    return figure
