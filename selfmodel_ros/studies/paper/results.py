"""A finished study's numbers, by method, trial and cycle."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import Array, PartSet
from selfmodel_ros.modeling.belief import SAME_ACTION
from selfmodel_ros.modeling.paper.variants import lowered_parts, one_or_two_down
from selfmodel_ros.studies.paper.plan import Plan

Group = tuple[int, ...]  # the parts that an action lowers


def label(group: Group) -> str:
    return "+".join(map(str, group))


def lowered_by(parts: PartSet, command: Sequence[float]) -> Group:
    """Empty unless the command is one of the paper's one-or-two-down actions."""
    matches = np.flatnonzero(np.abs(one_or_two_down(parts) - command).max(axis=1) <= SAME_ACTION)
    return lowered_parts(len(parts))[matches[0]] if len(matches) else ()


def action_kinds(body: Body) -> dict[str, list[Group]]:
    """The paper's three kinds of one-or-two-down action. The starfish has 2, 4 and 10 of them."""
    groups, structure = lowered_parts(len(body)), dict(enumerate(body.structure, 1))
    on_trunk = {part: face for part, (parent, face) in structure.items() if parent == 0}
    pairs = [group for group in groups if len(group) == 2]
    return {
        "balancing": [
            (a, b) for a, b in pairs if {a, b} <= on_trunk.keys() and abs(on_trunk[a] - on_trunk[b]) == 2
        ],
        "whole-leg": [(a, b) for a, b in pairs if structure[a][0] == b or structure[b][0] == a],
        "no-tilt": [group for group in groups if on_trunk.keys().isdisjoint(group)],
    }


@dataclass(frozen=True)
class Results:
    plan: Plan
    records: dict[str, list[dict[str, Any]]]  # `run_trial`'s, by method and in the order of the trials

    def among(self, *methods: str) -> list[str]:
        """Those of these methods that were run."""
        return [method for method in methods if method in self.records]

    def values(self, method: str, column: str) -> Array:
        """(trials, cycles); NaN where there is no value."""
        return np.array(
            [[row[column] for row in each["cycles"]] for each in self.records[method]], dtype=float
        )

    def chose(self, method: str, groups: Sequence[Group]) -> NDArray[np.bool_]:
        """(trials, groups): whether the trial ever took the action that lowers these parts."""
        taken = [{row["lowered"] for row in record["cycles"]} for record in self.records[method]]
        return np.array([[label(group) in labels for group in groups] for labels in taken], dtype=bool)

    def to_csv(self) -> str:
        """A row for each cycle of each trial."""
        rows = [
            {key: record[key] for key in ("method", "trial", "seed")} | {"cycle": cycle} | row
            for records in self.records.values()
            for record in records
            for cycle, row in enumerate(record["cycles"], 1)
        ]
        text = io.StringIO()
        columns = dict.fromkeys(key for row in rows for key in row)
        writer = csv.DictWriter(text, list(columns), lineterminator="\n")
        writer.writeheader()
        writer.writerows(
            {k: f"{v:.6g}" if isinstance(v, float) else v for k, v in row.items()} for row in rows
        )
        return text.getvalue()
