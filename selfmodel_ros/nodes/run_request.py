"""From the `exploration` node's parameters to its run. It is free of ROS."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from selfmodel_ros.body.catalog import load_body
from selfmodel_ros.body.model import Body
from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.parts_file import load_parts
from selfmodel_ros.errors import BadInput
from selfmodel_ros.homeokinesis.rules import check_duration
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.nodes.arguments import EXPLORATION
from selfmodel_ros.robots.calibration import translate_body
from selfmodel_ros.robots.config import load_config
from selfmodel_ros.runs.folder import MODEL, RUN, RunFolder, in_full, require_unused
from selfmodel_ros.runs.model_file import is_trusted, load_belief, model_path

COMMAND = "exploration"
FIXED = ("method", "physics", "seed")  # for the whole of a run


class RunRequest:
    """Making one finds whatever is wrong with the parameters, while there is no folder yet."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given, self.physical = given, bool(given["config"])
        self._calibration = None
        parts = None
        if self.physical:
            if given["mode"] == "story":
                raise BadInput("mode:=story harms a simulated robot; give a physical one mode:=walk")
            config = load_config(given["config"])
            parts, self._calibration = config.parts, config.calibration
        elif given["parts"]:
            parts = load_parts(given["parts"])
        elif given["robot"]:
            parts = load_body(given["robot"]).part_set()
        if given["mode"] == "play":
            check_duration(given["seconds"], self.physical)
        # With the same `out` and `resume`, one command line begins a run and carries on after a restart.
        either_way = bool(given["out"]) and Path(given["out"]) == Path(given["resume"])
        if given["resume"] and not either_way and (given["out"] or given["model"]):
            raise BadInput("resume:= carries on in the run's own folder; leave out out:= and model:=")
        self.is_restart = either_way and RunFolder(given["out"]).has(RUN)
        self._folder = (
            self._resume(parts) if self.is_restart or (given["resume"] and not either_way) else None
        )
        if self._folder is not None:
            parts = self._folder.parts
        elif parts is None:
            raise BadInput("the parts are unknown; give config:=FILE, or for a simulator parts:=NAME_OR_FILE")
        elif given["out"]:
            require_unused(Path(given["out"]))
        self.parts: PartSet = parts
        model = self._folder.settings["model"] if self._folder else given["model"]
        if given["mode"] == "diagnose" and not (model or self._folder):
            raise BadInput("mode:=diagnose compares the robot with a known body; give it as model:=M")
        self.known = self._load_known(model) if model else None

    @property
    def has_model(self) -> bool:
        return self.known is not None or (self._folder is not None and self._folder.has(MODEL))

    def open_folder(self) -> RunFolder:
        given = self._given
        return self._folder or RunFolder.create(
            given["out"] or None,
            COMMAND,
            self.parts,
            **{name: given[name] for name in FIXED},
            **{name: in_full(given[name] or None) for name in ("robot", "model")},
            actions=given["actions"] or None,
            guarded=self.physical,
            calibration=self._calibration,
        )

    def _resume(self, parts: PartSet | None) -> RunFolder:
        given = self._given
        folder = RunFolder.resume(given["resume"], COMMAND)
        stored, where = folder.settings, folder.path / RUN
        for name, default in ((each.name, each.default) for each in EXPLORATION if each.name in FIXED):
            if given[name] not in (default, stored[name]):
                raise BadInput(
                    f"{where}: the run has {name} {stored[name]}, not {given[name]}; leave out {name}:="
                )
        if stored["guarded"] != self.physical:
            raise BadInput(f"{where}: a simulated and a physical robot cannot share a run; begin a new one")
        if stored["calibration"] != self._calibration or (parts is not None and parts != folder.parts):
            fix = f"give model:={folder.path} instead" if folder.has(MODEL) else "begin a new run"
            raise BadInput(f"{where}: the robot's parts or calibration have changed since; {fix}")
        folder.extend(given["actions"] or None)
        return folder

    def _load_known(self, model: str) -> Belief:
        """The model in terms of today's commands, and within the limits of today's servos."""
        belief, path = load_belief(model), model_path(model)
        if len(belief.best) != len(self.parts):
            raise BadInput(
                f"{model}: has {len(belief.best)} parts, but the robot has {len(self.parts)}; give its own"
            )
        if not is_trusted(belief):
            raise BadInput(
                f"{model}: is only a guess; resume its run with more actions, or leave out model:="
            )
        run = None if path is None else RunFolder(path.parent)
        made_under = run.settings["calibration"] if run and run.has(RUN) else None

        def today(body: Body) -> Body:
            body = translate_body(body, made_under, self._calibration)
            parts = (
                replace(part, limits=servo.limits, speed=servo.speed, torque=servo.torque)
                for part, servo in zip(body.parts, self.parts.parts, strict=True)
            )
            return replace(body, parts=tuple(parts))

        ensemble, guard = tuple(map(today, belief.ensemble)), tuple(map(today, belief.guard))
        return replace(belief, best=today(belief.best), ensemble=ensemble, guard=guard)
