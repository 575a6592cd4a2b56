"""A body from an earlier run or a URDF, for the robot as it is configured today."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.errors import BadInput
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.robots.calibration import Calibration, translate_body
from selfmodel_ros.runs.folder import RUN, RunFolder
from selfmodel_ros.runs.model_file import is_trusted, load_belief, model_path


def calibration_of(model: str | Path) -> Calibration:
    """What the model's commands meant: that of its run, if it has one."""
    path = model_path(model)
    return None if path is None else calibration_beside(path)


def calibration_beside(path: Path) -> Calibration:
    return RunFolder(path.parent).settings["calibration"] if (path.parent / RUN).exists() else None


def known_model(model: str | Path, parts: PartSet, calibration: Calibration) -> Belief:
    """The model in terms of today's commands, and within the limits of today's servos."""
    belief = translated(model, calibration)
    if len(belief.best) != len(parts):
        raise BadInput(f"{model}: has {len(belief.best)} parts, but the robot has {len(parts)}; give its own")
    if not is_trusted(belief):
        raise BadInput(f"{model}: is only a guess; resume its run with more actions")

    def limited(body: Body) -> Body:
        servos = (
            replace(
                part,
                limits=tuple(np.clip(part.limits, *servo.limits).tolist()),
                speed=servo.speed,
                torque=servo.torque,
            )
            for part, servo in zip(body.parts, parts.parts, strict=True)
        )
        return replace(body, parts=tuple(servos))

    return _changed(belief, limited)


def translated(model: str | Path, calibration: Calibration) -> Belief:
    """The model in terms of the commands of this calibration."""
    belief, made_under = load_belief(model), calibration_of(model)
    return _changed(belief, lambda body: translate_body(body, made_under, calibration))


def _changed(belief: Belief, change: Callable[[Body], Body]) -> Belief:
    ensemble, guard = tuple(map(change, belief.ensemble)), tuple(map(change, belief.guard))
    return replace(belief, best=change(belief.best), ensemble=ensemble, guard=guard)
