"""Bodies as coloured, labelled boxes on a floor: what the picture and the report's viewer both draw."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from selfmodel_ros.body.model import FACES, Body
from selfmodel_ros.body.parts import Array, Vector
from selfmodel_ros.body.tilt import rotation_from_rpy
from selfmodel_ros.runs.words import UNSURE, percent

COLORS = {"trunk": "#66748a", "sure": "#3d8fd9", "unsure": "#f2a93b", "faulty": "#dc4f45"}


@dataclass(frozen=True)
class Box:
    number: int
    center: Array
    axes: Array  # as columns
    size: Sequence[float]
    kind: str  # a key of COLORS

    @property
    def label(self) -> str:
        """A question mark says what the colour does, for those who cannot see it."""
        return f"{self.number or ''}{'?' * (self.kind == 'unsure')}{'!' * (self.kind == 'faulty')}"

    @property
    def corners(self) -> Array:
        signs = np.indices((2, 2, 2)).reshape(3, 8).T - 0.5
        return self.center + (signs * self.size) @ self.axes.T


def boxes_of(
    body: Body,
    sureness: Sequence[float] = (),
    commands: ArrayLike | None = None,
    faulty: Collection[int] = (),
) -> list[Box]:
    """In the trunk's frame. `sureness` is each part's probability of being in its place."""
    kinds = ["trunk", *("sure" if sure >= UNSURE else "unsure" for sure in sureness or [1] * len(body))]
    lost = body.lost
    return [
        Box(number, center, axes, part.size, "faulty" if number in faulty else kinds[number])
        for number, (center, axes, part) in enumerate(zip(*body.frames(commands), body.boxes, strict=True))
        if number not in lost
    ]


def earlier_boxes(body: Body, entry: Mapping[str, Any]) -> list[Box]:
    """The flat body that an entry of a model's history describes; `body` lends the sizes."""

    def heading(number: int) -> float:
        own = FACES.index(entry["faces"][number - 1]) * math.pi / 2
        return own + heading(entry["parents"][number - 1]) if number else 0.0

    centers = [(0.0, 0.0), *entry["flat_centers"]]
    return [
        replace(
            box, center=np.append(centers[box.number], 0), axes=rotation_from_rpy((0, 0, heading(box.number)))
        )
        for box in boxes_of(body, [part["face"] for part in entry["parts"]])
    ]


def moment(actions: int, confidence: float) -> str:
    """The caption of a guess."""
    return f"after {actions} action{'s' * (actions != 1)}: {percent(confidence)} sure"


def moved(boxes: Sequence[Box], position: Array | Vector, rotation: Array) -> list[Box]:
    return [replace(box, center=rotation @ box.center + position, axes=rotation @ box.axes) for box in boxes]


def on_floor(boxes: Sequence[Box]) -> list[Box]:
    """Raised until the lowest corner is at height 0."""
    return moved(boxes, (0, 0, -min(box.corners[:, 2].min() for box in boxes)), np.eye(3))
