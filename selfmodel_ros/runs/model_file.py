"""A belief as JSON: what rests in model.json and travels on the `models` topic."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from selfmodel_ros.body.body_json import body_from_json, body_to_json
from selfmodel_ros.body.catalog import load_body, read_json
from selfmodel_ros.body.model import FACES, Body
from selfmodel_ros.body.parts_file import locate
from selfmodel_ros.errors import BadInput
from selfmodel_ros.modeling.belief import Belief, PartBelief
from selfmodel_ros.runs.folder import MODEL

TRUSTED = 0.95  # probability
_PLAIN = ("confidence", "sure", "actions", "fit_error", "noise", "doubt")


def summary(belief: Belief) -> dict[str, Any]:
    """The head of model.json, and one entry of its history."""
    return {
        "parents": belief.best.parents,
        "faces": [FACES[face] for face in belief.best.faces],
        "flat_centers": belief.best.flat_centers().tolist(),
        **{name: getattr(belief, name) for name in _PLAIN},
        "parts": [asdict(part) for part in belief.parts],
    }


def belief_to_json(belief: Belief) -> dict[str, Any]:
    return {
        **summary(belief),
        "body": body_to_json(belief.best),
        "ensemble": [body_to_json(body) for body in belief.ensemble],
        "guard": [body_to_json(body) for body in belief.guard],
    }


def belief_from_json(data: dict[str, Any]) -> Belief:
    return Belief(
        best=body_from_json(data["body"]),
        ensemble=tuple(map(body_from_json, data["ensemble"])),
        guard=tuple(map(body_from_json, data["guard"])),
        parts=tuple(PartBelief(**part) for part in data["parts"]),
        **{name: data[name] for name in _PLAIN},
    )


def is_trusted(belief: Belief) -> bool:
    """Is this an answer? A run goes on until its estimator is sure, but one cut short may be near enough."""
    wiring = (min(part.direction, part.axis) for part in belief.parts)
    return not belief.doubt and (belief.sure or min(belief.confidence, *wiring) >= TRUSTED)


def certain_of(body: Body) -> Belief:
    """The belief of someone who was given the body."""
    parts = (PartBelief(parent=1.0, face=1.0, spread=0.0),) * len(body)
    return Belief(body, (body,), parts, confidence=1.0, sure=True, actions=0, fit_error=0.0)


def model_path(model: str | Path) -> Path | None:
    """The JSON file that `M` stands for; None for a built-in name or a URDF."""
    path = locate(model, "urdf", ".urdf")
    if path.is_dir():
        return path / MODEL
    return path if path.suffix.lower() == ".json" else None


def load_belief(model: str | Path) -> Belief:
    """A run's model.json with its uncertainty; a built-in name or a URDF is taken as certain."""
    if (path := model_path(model)) is None:
        return certain_of(load_body(model))
    try:
        return belief_from_json(read_json(path))
    except (KeyError, TypeError) as error:
        raise BadInput(f"{path}: a field is missing or wrong ({error}); give a run's model.json") from None
