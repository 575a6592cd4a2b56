"""A body from an earlier run or a URDF, for the robot as it is configured today."""

from dataclasses import replace
from pathlib import Path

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
    return RunFolder(path.parent).settings["calibration"] if path and path.with_name(RUN).exists() else None


def known_model(model: str | Path, parts: PartSet, calibration: Calibration) -> Belief:
    """The model in terms of today's commands, and within the limits of today's servos."""
    belief, made_under = load_belief(model), calibration_of(model)
    if len(belief.best) != len(parts):
        raise BadInput(f"{model}: has {len(belief.best)} parts, but the robot has {len(parts)}; give its own")
    if not is_trusted(belief):
        raise BadInput(f"{model}: is only a guess; resume its run with more actions")

    def today(body: Body) -> Body:
        body = translate_body(body, made_under, calibration)
        limited = (
            replace(part, limits=servo.limits, speed=servo.speed, torque=servo.torque)
            for part, servo in zip(body.parts, parts.parts, strict=True)
        )
        return replace(body, parts=tuple(limited))

    ensemble, guard = tuple(map(today, belief.ensemble)), tuple(map(today, belief.guard))
    return replace(belief, best=today(belief.best), ensemble=ensemble, guard=guard)
