"""Trials and beliefs as people read them, in a terminal or a node's log."""

import math
from collections.abc import Iterable, Iterator

from selfmodel_ros.body.model import FACES
from selfmodel_ros.body.trial import Trial
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.runs.model_file import TRUSTED, is_trusted

UNSURE = 0.95  # a part below this probability is marked


def percent(probability: float) -> str:
    """Rounded down, so that 94.6% never reads as the 95% that it is not."""
    return f"{math.floor(100 * probability + 1e-9)}%"


def pose_text(command: Iterable[float]) -> str:
    return " ".join(f"{round(math.degrees(angle)):3d}" for angle in command) + "°"


def trial_text(number: int, trial: Trial) -> str:
    result = f"abandoned: {trial.status}"
    if trial.tilt is not None:
        result = "roll {:5.1f}°  pitch {:5.1f}°".format(*map(math.degrees, trial.tilt))
    return f"action {number:2d}  {pose_text(trial.command)}  {result}"


def progress_text(belief: Belief) -> str:
    settled = sum(part.face >= UNSURE for part in belief.parts)
    return f"{settled}/{len(belief.parts)} parts placed, confidence {percent(belief.confidence)}"


def verdict_text(belief: Belief) -> str:
    figures = (
        f"after {belief.actions} action{'s' * (belief.actions != 1)}:"
        f" confidence {percent(belief.confidence)}, mean tilt error {math.degrees(belief.fit_error):.2f}°."
    )
    if belief.doubt:
        return f"Could not tell {figures} {belief.doubt[0].upper()}{belief.doubt[1:].rstrip('.')}."
    if is_trusted(belief):
        return f"Sure {figures}"
    open_question = "The body" if belief.confidence < TRUSTED else "Each joint's direction and axis"
    return f"Could not tell {figures} {open_question} is only the best guess; more actions may settle it."


def body_text(belief: Belief) -> str:
    """The tree, with how sure each part's parent, and its face of that parent, are."""
    body, centers = belief.best, belief.best.flat_centers() * 100
    labels = dict(_branches(belief, 0, ""))
    width = max(map(len, labels.values()))
    lines = [f"{'trunk':{width}}  on face  centre x, y in cm   parent   face"]
    for number, label in labels.items():
        part, (x, y) = belief.parts[number - 1], centers[number - 1]
        lines.append(
            f"{label:{width}}  {FACES[body.faces[number - 1]]:7}  {x:z5.1f} {y:z5.1f}"
            f" ±{100 * part.spread:4.1f}   {percent(part.parent):>6} {percent(part.face):>6}"
            + "  ?"
            * (part.face < UNSURE)
        )
    return "\n".join([*lines, f"parents: {body.parents}"])


def _branches(belief: Belief, parent: int, indent: str) -> Iterator[tuple[int, str]]:
    children = [number for number, above in enumerate(belief.best.parents, 1) if above == parent]
    for number in children:
        fork, stem = ("└─ ", "   ") if number == children[-1] else ("├─ ", "│  ")
        yield number, f"{indent}{fork}{number} {belief.best.boxes[number].name}".rstrip()
        yield from _branches(belief, number, indent + stem)
