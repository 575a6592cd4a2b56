"""From the `exploration` node's parameters to its run. It is free of ROS."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from selfmodel_ros.body.body_json import body_hash
from selfmodel_ros.body.catalog import load_body, read_json
from selfmodel_ros.body.parts import PartSet
from selfmodel_ros.body.parts_file import load_parts
from selfmodel_ros.errors import BadInput
from selfmodel_ros.gait.cycle import Gait
from selfmodel_ros.homeokinesis.rules import check_duration
from selfmodel_ros.modeling.belief import Belief
from selfmodel_ros.nodes.arguments import EXPLORATION
from selfmodel_ros.robots.calibration import Calibration, translate
from selfmodel_ros.robots.config import load_config
from selfmodel_ros.runs.folder import MODEL, RUN, RunFolder, in_full, require_unused
from selfmodel_ros.runs.gait_file import GAIT, gaits_to_json, load_gaits, require_fit
from selfmodel_ros.runs.known_model import known_model
from selfmodel_ros.runs.model_file import load_belief

COMMAND = "exploration"
FIXED = ("method", "physics", "seed")  # for the whole of a run
REMEMBERED = ("mode", "effort", "rule", "seconds", "confirm", "lose", "damage")  # a resume may change these


class RunRequest:
    """Making one finds whatever is wrong with the parameters, and writes nothing."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given, self.physical = given, bool(given["config"])
        self._calibration: Calibration = None
        self._check_mode()
        # With the same `out` and `resume`, one command line begins a run and carries on after a restart.
        either_way = bool(given["out"]) and Path(given["out"]) == Path(given["resume"])
        if given["resume"] and not either_way and (given["out"] or given["model"]):
            raise BadInput("resume:= carries on in the run's own folder; leave out out:= and model:=")
        self.is_restart = either_way and RunFolder(given["out"]).has(RUN)
        self.resumes = self.is_restart if either_way else bool(given["resume"])

        parts, model = self._load_parts(), given["model"]
        self.has_model = bool(model)
        self.known: Belief | None = None
        if self.resumes:
            run = RunFolder.of(given["resume"], COMMAND)
            self._check_resume(run, parts)
            parts, model = run.parts, run.settings["model"]
            self.has_model = bool(model) or run.has(MODEL)
            if model and run.has(MODEL):
                self.known = load_belief(run.path)
        elif given["out"]:
            require_unused(Path(given["out"]))
        if parts is None:
            raise BadInput("the parts are unknown; give config:=FILE, or for a simulator parts:=NAME_OR_FILE")
        self.parts: PartSet = parts
        if model:
            self.known = self.known or known_model(model, parts, self._calibration)
        elif given["mode"] == "diagnose":
            raise BadInput("mode:=diagnose compares the robot with a known body; begin a run with model:=M")
        self._gaits = self._load_gaits() if given["gait"] and not self.is_restart else []

    def open_folder(self) -> RunFolder:
        given = self._given
        if self.resumes:
            folder = RunFolder.resume(given["resume"], COMMAND)
            folder.extend(given["actions"] or None)
            return folder
        folder = RunFolder.create(
            given["out"] or None,
            COMMAND,
            self.parts,
            **{name: given[name] for name in (*FIXED, *REMEMBERED)},
            **{name: in_full(given[name] or None) for name in ("robot", "model")},
            actions=given["actions"] or None,
            guarded=self.physical,
            calibration=self._calibration,
        )
        if self._gaits:
            folder.write_json(GAIT, {**gaits_to_json(self._gaits), "calibration": self._calibration})
        return folder

    def _check_mode(self) -> None:
        given = self._given
        if self.physical and given["mode"] == "story":
            raise BadInput("mode:=story harms a simulated robot; give a physical one mode:=walk")
        if given["mode"] == "play":
            check_duration(given["seconds"], self.physical)
        if not given["effort"]:
            raise BadInput("effort:=0 leaves no time for the gait search; give a number above 0")

    def _load_parts(self) -> PartSet | None:
        given = self._given
        if self.physical:
            config = load_config(given["config"])
            self._calibration = config.calibration
            return config.parts
        if given["parts"]:
            return load_parts(given["parts"])
        return load_body(given["robot"]).part_set() if given["robot"] else None

    def _check_resume(self, run: RunFolder, parts: PartSet | None) -> None:
        given, stored, where = self._given, run.settings, run.path / RUN
        for name, default in ((each.name, each.default) for each in EXPLORATION if each.name in FIXED):
            if given[name] not in (default, stored[name]):
                raise BadInput(
                    f"{where}: the run has {name} {stored[name]}, not {given[name]}; leave out {name}:="
                )
        if stored["guarded"] != self.physical:
            raise BadInput(f"{where}: a simulated and a physical robot cannot share a run; begin a new one")
        stated = self.physical or given["parts"]
        if stored["calibration"] != self._calibration or (stated and parts != run.parts):
            fix = f"give model:={run.path} instead" if run.has(MODEL) else "begin a new run"
            raise BadInput(f"{where}: the robot's parts or calibration have changed since; {fix}")

    def _load_gaits(self) -> list[Gait]:
        """In terms of today's commands."""
        path, model = Path(self._given["gait"]), self._given["model"]
        if self.known is None or not model:
            raise BadInput("gait:= needs the body that it was made for; begin a run with model:=M")
        body, stored = self.known.best, load_gaits(path, load_belief(model).best)
        made_under = read_json(path / GAIT if path.is_dir() else path).get("calibration")
        gaits = [
            replace(
                gait, poses=translate(gait.poses, made_under, self._calibration), body_hash=body_hash(body)
            )
            for gait in stored
        ]
        require_fit(gaits, body, body.limits, str(path))
        return gaits
